import type {NatsConnection} from '@nats-io/transport-node';
import {newInbox} from '../../source/library/connection/messages.js';
import {
	AgentService,
	type AgentServiceOptions,
	type PromptHandler,
	type PromptOptions,
	prompt,
} from '../../source/library/index.js';
import {follow, lookUp} from './caller.js';
import {afterTest} from './cleanup.js';
import {toHeaders} from './mock-agent.js';
import {startServer} from './nats.js';
import {connectWith} from './secure-servers.js';
import {until} from './wait.js';

export const echoNames = {agent: 'echo', owner: 'me', name: 'main'};
export const promptSubject = 'agents.prompt.echo.me.main';
export const echo: PromptHandler = (envelope, stream) => stream.send(envelope.prompt);

/** A real `AgentService`, which stops with the test. */
export async function host(nc: NatsConnection, options: Partial<AgentServiceOptions> = {}, handler = echo) {
	const errors: Error[] = [];
	const service = new AgentService({nc, ...echoNames, onError: error => errors.push(error as Error), ...options});
	afterTest(() => service.stop());
	await service.onPrompt(handler).start();
	return {service, errors};
}

/** A handler that leaves each request open for the test to drive, until `finish` is called. */
export function byHand() {
	const requests: {prompt: string; stream: Parameters<PromptHandler>[1]; finish(): void}[] = [];
	const handler: PromptHandler = ({prompt}, stream) =>
		new Promise<void>(finish => requests.push({prompt, stream, finish}));
	return {requests, handler, at: (index = 0) => until(() => requests[index])};
}

/** Sends bytes as they are. Each message of the reply becomes a line: `ack`, `response hi`, `400 why` or `end`. */
export function rawPrompt(
	nc: NatsConnection,
	payload: string,
	headers?: Record<string, string>,
	subject = promptSubject,
) {
	const lines: string[] = [];
	const responses: string[] = [];
	const reply = newInbox(nc);
	nc.subscribe(reply, {
		callback(_error, message) {
			const {type = 'end', data = ''} = message.data.length > 0 ? JSON.parse(message.string()) : {};
			if (type === 'response') responses.push(data.text ?? data);
			const error = ['Nats-Service-Error-Code', 'Nats-Service-Error'].map(name => message.headers?.get(name));
			lines.push(message.headers ? error.join(' ') : `${type} ${data}`.trim().replace('status ack', 'ack'));
		},
	});
	nc.publish(subject, payload, {reply, headers: toHeaders(headers)});
	return {lines, responses, done: () => until(() => lines.includes('end') && lines)};
}

/** A server with one hosted agent, and a caller that has found it. */
export async function withHost(options?: Partial<AgentServiceOptions>, handler?: PromptHandler, config?: string) {
	const server = await startServer(config);
	const [hostNc, nc] = [await connectWith({server: server.url}), await connectWith({server: server.url})];
	const {service, errors} = await host(hostNc, options, handler);
	const agent = await lookUp(nc, service.instanceId);
	const send = async (text = 'hi', promptOptions?: PromptOptions) =>
		follow(await prompt(nc, agent, text, promptOptions));
	return {server, hostNc, nc, service, errors, agent, send, raw: (payload = 'hi') => rawPrompt(nc, payload)};
}
