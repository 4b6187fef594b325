import {randomUUID} from 'node:crypto';
import {connect, createInbox, headers, type Msg, type NodeConnectionOptions} from '@nats-io/transport-node';
import {afterTest} from './cleanup.js';
import {until} from './wait.js';

type Strings = Record<string, string>;

export type MockAgentOptions = {
	agent?: string;
	owner?: string;
	name?: string;
	/** The agent's token in subjects, such as `cc`. */
	subjectToken?: string;
	promptSubject?: string;
	instanceId?: string;
	description?: string;
	metadata?: Strings;
	/** `undefined` leaves a default out. */
	promptMetadata?: Partial<Strings>;
	/** More endpoints. Their requests come through `nextRequest` too. */
	endpoints?: {name: string; subject: string}[];
	intervalSeconds?: number;
	/** False leaves every heartbeat to `beat()`. */
	beats?: boolean;
	/** False acts like an account that does not export direct pings. */
	pings?: boolean;
	infoDelayMs?: number;
	/** Takes each request in place of `nextRequest`. */
	onRequest?: (request: MockRequest) => unknown;
	/** For logging in. */
	connection?: NodeConnectionOptions;
};
export type MockAgent = Awaited<ReturnType<typeof mockAgent>>;
export type MockRequest = ReturnType<typeof toRequest>;

export function toHeaders(values?: Strings) {
	if (!values) return undefined;
	const result = headers();
	for (const [name, value] of Object.entries(values)) result.set(name, value);
	return result;
}

function toRequest(nc: Awaited<ReturnType<typeof connect>>, message: Msg, allAnswers: string[]) {
	const reply = message.reply ?? '';
	const raw = (data: string | Uint8Array, values?: Strings) => nc.publish(reply, data, {headers: toHeaders(values)});
	const chunk = (type: string, data: unknown) => raw(JSON.stringify({type, data}));
	const pairs = [...(message.headers ?? [])].map(([name, values]) => [name, values.join()]);
	return {
		subject: message.subject,
		reply,
		payload: message.string(),
		headers: Object.fromEntries(pairs) as Strings,
		raw,
		chunk,
		text: (text: string) => chunk('response', text),
		status: (status: string) => chunk('status', status),
		/** `fields` overrides the chunk's. `close` stops waiting, and resolves once the server knows. */
		query(prompt: string, fields: Record<string, unknown> = {}) {
			const answers: string[] = [];
			const subject = createInbox();
			const subscription = nc.subscribe(subject, {
				callback(_error, answer) {
					for (const list of [answers, allAnswers]) list.push(answer.string());
				},
			});
			chunk('query', {id: randomUUID(), reply_subject: subject, prompt, ...fields});
			return {answers, subject, close: () => subscription.drain()};
		},
		/** Sends no terminator, which is left to `end`. */
		error: (code: number, text: string, body = '') =>
			raw(body, {'Nats-Service-Error-Code': String(code), 'Nats-Service-Error': text}),
		/** Sends the terminator, after a last text if one is given. */
		end(text?: string) {
			if (text !== undefined) chunk('response', text);
			raw('');
		},
	};
}

/** An agent that a test drives by hand, written with none of the code under test. It dies with the test. */
export async function mockAgent(server: {url: string}, options: MockAgentOptions = {}) {
	const {agent = 'mock', owner = 'alice', name = 'main', instanceId = randomUUID(), intervalSeconds = 30} = options;
	const tail = `${options.subjectToken ?? agent}.${owner}.${name}`;
	const {promptSubject = `agents.prompt.${tail}`} = options;
	const heartbeatSubject = `agents.hb.${tail}`;
	const nc = await connect({
		servers: server.url,
		maxReconnectAttempts: -1,
		reconnectTimeWait: 100,
		...options.connection,
	});
	const requests: MockRequest[] = [];
	/** The answers to all of its questions. */
	const answers: string[] = [];
	/** When each request about the service arrived, by `performance.now()`. */
	const asked = {discoveries: [] as number[], lookups: [] as number[], pings: [] as number[]};
	let taken = 0;

	const metadata = {agent, owner, protocol_version: '0.3', ...options.metadata};
	const identity = {name: 'agents', id: instanceId, version: '1.0.0', metadata};
	const promptMetadata = {max_payload: '1MB', attachments_ok: 'true', ...options.promptMetadata};
	const driven = [{name: 'prompt', subject: promptSubject, metadata: promptMetadata}, ...(options.endpoints ?? [])];
	const status = {name: 'status', subject: `agents.status.${tail}`};
	const endpoints = [...driven, status].map(endpoint => ({...endpoint, queue_group: 'agents'}));
	const info = {type: 'io.nats.micro.v1.info_response', ...identity, description: options.description ?? '', endpoints};

	const on = (subject: string, handle: (message: Msg) => unknown, queue?: string) =>
		nc.subscribe(subject, {queue, callback: (error, message) => void (error ?? handle(message))});
	const answer = (body: object, log: number[], delayMs?: number) => (message: Msg) => {
		log.push(performance.now());
		const respond = () => nc.isClosed() || message.respond(JSON.stringify(body));
		return delayMs ? setTimeout(respond, delayMs) : respond();
	};

	const beatPayload = (fields?: object) => {
		const ts = new Date().toISOString();
		return JSON.stringify({agent, owner, instance_id: instanceId, ts, interval_s: intervalSeconds, ...fields});
	};

	const beat = (payload = beatPayload(), values?: Strings) =>
		nc.publish(heartbeatSubject, payload, {headers: toHeaders(values)});
	const pong = {type: 'io.nats.micro.v1.ping_response', ...identity};
	on('$SRV.INFO.agents', answer(info, asked.discoveries, options.infoDelayMs));
	on(`$SRV.INFO.agents.${instanceId}`, answer(info, asked.lookups, options.infoDelayMs));
	on('$SRV.PING.agents', answer(pong, []));
	if (options.pings !== false) on(`$SRV.PING.agents.${instanceId}`, answer(pong, asked.pings));
	on(status.subject, message => message.respond(beatPayload()), 'agents');
	function record(message: Msg) {
		const request = toRequest(nc, message, answers);
		requests.push(request);
		options.onRequest?.(request);
	}

	const subscriptions = driven.map(({subject}) => on(subject, record, 'agents'));
	const payloads = () => requests.map(({payload}) => payload);
	const timer =
		options.beats === false ? undefined : setInterval(() => nc.isClosed() || beat(), intervalSeconds * 1000);
	const stopBeating = () => clearInterval(timer);
	/** Closes the connection, with no word to anyone. */
	async function kill() {
		stopBeating();
		await nc.close();
	}

	afterTest(kill);
	if (timer) beat();
	await nc.flush();
	return {
		nc,
		address: `${agent}/${owner}/${name}`,
		instanceId,
		promptSubject,
		heartbeatSubject,
		requests,
		payloads,
		/** The text of each request, whether or not it came in an envelope. */
		prompts: (): string[] =>
			payloads().map(payload => (payload.startsWith('{') ? JSON.parse(payload).prompt : payload)),
		answers,
		asked,
		beat,
		beatPayload,
		stopBeating,
		kill,
		/** Stays in discovery, with nobody on its endpoints. */
		stopServing: () => Promise.all(subscriptions.map(subscription => subscription.drain())),
		/** The oldest request that this has not returned yet. */
		async nextRequest(): Promise<MockRequest> {
			const index = taken++;
			return until(() => requests[index]);
		},
	};
}
