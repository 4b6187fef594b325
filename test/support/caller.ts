import type {NatsConnection} from '@nats-io/transport-node';
import {survey} from '../../source/library/caller/discover.js';
import {type PromptOptions, prompt} from '../../source/library/caller/prompt.js';
import type {PromptEvent, PromptStream} from '../../source/library/caller/prompt-stream.js';
import {Tracker, type TrackerEvent, type TrackerOptions} from '../../source/library/caller/tracker.js';
import type {Agent} from '../../source/library/protocol/agent.js';
import type {Failure} from '../../source/library/protocol/failure.js';
import {afterTest} from './cleanup.js';
import {type MockAgentOptions, mockAgent} from './mock-agent.js';
import {startServer} from './nats.js';
import {connectWith} from './secure-servers.js';
import {until} from './wait.js';

/** Waits for one agent, without discovery's wait for the others. */
function firstFound(nc: NatsConnection, isWanted: (agent: Agent) => boolean, instanceId?: string) {
	return until(async () => {
		const found = new AbortController();
		await survey(nc, agent => isWanted(agent) && found.abort(agent), {instanceId, signal: found.signal});
		return found.signal.reason;
	}) as Promise<Agent>;
}

export const lookUp = (nc: NatsConnection, instanceId?: string) => firstFound(nc, () => true, instanceId);

export const lookUpAddress = (nc: NatsConnection, address: string) =>
	firstFound(nc, agent => agent.address === address);

/** Reads a stream in the background. `ended` gives its failure, or nothing if it was complete. */
export function follow(stream: PromptStream, {answer}: {answer?: string} = {}) {
	const events: PromptEvent[] = [];
	const of = <T extends PromptEvent['type']>(type: T) =>
		events.filter(event => event.type === type) as (PromptEvent & {type: T})[];
	async function read() {
		for await (const event of stream) {
			events.push(event);
			if (event.type === 'query' && answer) await event.query.answer(answer);
		}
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

/** One whole turn. A failure is returned beside what arrived before it. */
export async function talk(nc: NatsConnection, agent: Agent, text: string, answer?: string) {
	const reply = follow(await prompt(nc, agent, text), {answer});
	const error = await reply.ended;
	return {
		error,
		responses: reply.of('response'),
		text: reply.text(),
		statuses: reply.of('status').flatMap(({status}) => (status === 'ack' ? [] : [status])),
		questions: reply.of('query').map(({query}) => query.prompt),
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
