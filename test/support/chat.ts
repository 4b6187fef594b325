import {consoleOn, send} from './console.js';
import {hostAddress, hostArgs} from './hosting-console.js';
import {type MockAgent, type MockAgentOptions, type MockRequest, mockAgent} from './mock-agent.js';
import {startServer} from './nats.js';
import type {ConsoleOptions, TestConsole} from './pty.js';

export type ChatOptions = ConsoleOptions & {isHosting?: boolean; agent?: MockAgentOptions};

/** A console with the focus in this agent's composer. */
export async function openChat(server: {url: string}, agent: MockAgent, {args = [], ...options}: ConsoleOptions = {}) {
	const ui = consoleOn(server, [...args, agent.address], options);
	await ui.waitFor(new RegExp(`${agent.address} +online`));
	return ui;
}

/** A server, an agent that the test drives, and a console with the focus in that agent's composer. */
export async function startChat({isHosting, args = [], agent: agentOptions, ...options}: ChatOptions = {}) {
	const server = await startServer();
	const agent = await mockAgent(server, agentOptions);
	const ui = await openChat(server, agent, {...options, args: [...(isHosting ? hostArgs : []), ...args]});
	await ui.waitFor('No messages yet');
	if (isHosting) await ui.waitFor(`hosting ${hostAddress}`);
	return {server, agent, ui};
}

/** Sends a prompt and gives the request as the agent sees it. */
export function ask(ui: TestConsole, agent: MockAgent, text = 'go') {
	send(ui, text);
	return agent.nextRequest();
}

/** Streams numbered lines, a chunk for each, and ends with the one before `to`. */
export function streamLines(request: MockRequest, from: number, to: number, tail = ''): void {
	for (let number = from; number < to; number++) request.text(`- line ${number}.${tail}\n`);
}
