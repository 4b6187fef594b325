import {setTimeout} from 'node:timers/promises';
import type {NatsConnection} from '@nats-io/transport-node';
import {vi} from 'vitest';
import {survey} from '../../../source/library/caller/discover.js';
import {type PromptOptions, prompt} from '../../../source/library/caller/prompt.js';
import type {PromptEvent, PromptStream} from '../../../source/library/caller/prompt-stream.js';
import {Tracker, type TrackerEvent, type TrackerOptions} from '../../../source/library/caller/tracker.js';
import type {Agent} from '../../../source/library/protocol/agent.js';
import type {Failure} from '../../../source/library/protocol/failure.js';
import {afterTest} from '../../support/cleanup.js';
import {type MockAgentOptions, mockAgent} from '../../support/mock-agent.js';
import {startServer} from '../../support/nats.js';
import {connectWith} from '../../support/secure-servers.js';

export * from '../../support/cleanup.js';
export * from '../../support/mock-agent.js';
export * from '../../support/nats.js';
export * from '../../support/secure-servers.js';

export const until = <T>(condition: () => T, timeout = 15_000) => vi.waitUntil(condition, {timeout, interval: 10});

/** Only for showing that something does not happen in that time. */
export const letPass = (ms: number) => setTimeout(ms);

/** One instance's record, without discovery's wait for others. */
export async function lookUp(nc: NatsConnection, instanceId?: string): Promise<Agent> {
	let found: Agent | undefined;
	await until(async () => {
		await survey(nc, agent => (found = agent), {instanceId});
		return found;
	});
	return found as Agent;
}

/** Reads a stream in the background. `ended` gives its failure, or nothing if it was complete. */
export function follow(stream: PromptStream) {
	const events: PromptEvent[] = [];
	const of = <T extends PromptEvent['type']>(type: T) =>
		events.filter(event => event.type === type) as (PromptEvent & {type: T})[];
	async function read() {
		for await (const event of stream) events.push(event);
	}

	return {
		stream,
		events,
		of,
		ended: read().catch(error => error) as Promise<Failure | undefined>,
		text: () => of('response').reduce((text, event) => text + event.text, ''),
		query: async (index = 0) => (await until(() => of('query')[index])).query,
	};
}

export async function track(nc: NatsConnection, options?: TrackerOptions) {
	const tracker = new Tracker(nc, options);
	const events: TrackerEvent[] = [];
	tracker.on(event => events.push(event));
	afterTest(() => tracker.stop());
	await tracker.start();
	type Named = {instanceId?: string};
	const get = ({instanceId}: Named) => tracker.instances.find(({agent}) => agent.instanceId === instanceId);
	const changes = new Map<string | undefined, string[]>();
	const note = ({agent, liveness}: Tracker['instances'][0]) =>
		changes.set(agent.instanceId, [...(changes.get(agent.instanceId) ?? []), liveness]);
	tracker.on(event => event.type === 'liveness' && note(event.instance));
	return {
		tracker,
		events,
		get,
		/** Each liveness that it has taken since the first discovery. */
		changes: ({instanceId}: Named) => changes.get(instanceId) ?? [],
		problems: () => events.filter(event => event.type === 'problem'),
		becomes: (named: Named, liveness: string, timeout?: number) =>
			until(() => get(named)?.liveness === liveness, timeout),
	};
}

/** A server with one mock agent, and a caller that has found it. */
export async function withMock(options?: MockAgentOptions, config?: string) {
	const server = await startServer(config);
	const mock = await mockAgent(server, options);
	const nc = await connectWith({server: server.url});
	const agent = await lookUp(nc, mock.instanceId);
	async function send(text = 'hello', promptOptions?: PromptOptions) {
		const reply = follow(await prompt(nc, agent, text, promptOptions));
		return {reply, request: await mock.nextRequest()};
	}

	return {server, mock, nc, agent, send};
}

/** A server on which anonymous clients may do anything, and `limited` has these permissions. */
export async function startLimitedServer(permissions: string) {
	const users = `{user: free, password: p}, {user: limited, password: p, permissions: {${permissions}}}`;
	const server = await startServer(`no_auth_user: free\nauthorization {users: [${users}]}`);
	return {server, limited: () => connectWith({server: server.url, user: 'limited', password: 'p'})};
}
