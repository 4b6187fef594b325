import {createInbox} from '@nats-io/transport-node';
import {vi} from 'vitest';
import {send} from '../../journeys/support.js';
import {type MockAgent, type MockAgentOptions, mockAgent} from '../../support/mock-agent.js';
import {startServer} from '../../support/nats.js';
import {type ConsoleOptions, startConsole, type TestConsole} from '../../support/pty.js';

export type StageOptions = Omit<ConsoleOptions, 'args'> & {
	isHosting?: boolean;
	flags?: string[];
	agent?: MockAgentOptions;
};

const hostArgs = ['host', '--owner', 'bob', '--name', 'desk'];

/** Retries until nothing is thrown. Unlike `expect.poll`, it works in concurrent tests. */
export const eventually = <T>(check: () => T) => vi.waitFor(check, {timeout: 15_000, interval: 10});

/** A server, an agent, and a console with the focus in that agent's composer. */
export async function stage({isHosting, flags = [], agent: agentOptions, ...options}: StageOptions = {}) {
	const server = await startServer();
	const agent = await mockAgent(server, agentOptions);
	const ui = startConsole({
		...options,
		args: [...(isHosting ? hostArgs : []), ...flags, '-s', server.url, agent.address],
	});
	await ui.waitFor('No messages yet');
	if (isHosting) await ui.waitFor('hosting human/bob/desk');
	return {server, agent, ui};
}

/** Sends a prompt, and gives the agent's end of its stream. */
export async function startTurn(ui: TestConsole, agent: MockAgent, text = 'go') {
	send(ui, text);
	const request = await agent.nextRequest();
	request.status('ack');
	return request;
}

export const promptsTo = (agent: MockAgent): string[] =>
	agent.requests.map(({payload}) => (payload.startsWith('{') ? JSON.parse(payload).prompt : payload));

/** Prompts the hosting console, and collects the text that it replies with. */
export function askHost({nc}: MockAgent, prompt: string, fields = {}) {
	const answers: string[] = [];
	const reply = createInbox();
	nc.subscribe(reply, {
		callback(_error, message) {
			const {type, data} = JSON.parse(message.string() || '{}');
			if (type === 'response') answers.push(data.text ?? data);
		},
	});
	nc.publish('agents.prompt.human.bob.desk', JSON.stringify({prompt, ...fields}), {reply});
	return {answers};
}

/** Streams numbered lines, a chunk for each, and ends with the one before `to`. */
export function streamLines(request: {text(text: string): void}, from: number, to: number, tail = ''): void {
	for (let number = from; number < to; number++) request.text(`- line ${number}.${tail}\n`);
}

/** The variables that make the console do this on SIGUSR2. */
export const onSignal = (action: 'throw' | 'reject' | 'heap') => ({
	NODE_OPTIONS: `--require ${JSON.stringify(`${import.meta.dirname}/preload.cjs`)}`,
	ON_SIGUSR2: action,
});
