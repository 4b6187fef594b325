import type {NatsConnection} from '@nats-io/transport-node';
import {patienceOf} from '../connection/dialled.js';
import {exchange} from '../connection/messages.js';
import {ConnectionState} from '../connection/state.js';
import {type Agent, decodeAgent} from '../protocol/agent.js';
import {Failure} from '../protocol/failure.js';
import {serviceSubject} from '../protocol/subjects.js';

export const maxInstances = 25_000;

// The quiet window starts at the first reply, so that a distant server's agents are not missed.
export const quietMs = 750;
/** How long replies may go on, beyond the wait for the first. */
export const overtimeMs = 8000;

export type SurveyOptions = {
	/** Asks this instance alone. */
	readonly instanceId?: string;
	/** Ends the wait early, without an error. */
	readonly signal?: AbortSignal;
};

/** Asks who is there, and reports each record as it arrives, with its size. Resolves once the replies stop. */
export function survey(
	nc: NatsConnection,
	onAgent: (agent: Agent, bytes: number) => void,
	{instanceId, signal}: SurveyOptions = {},
): Promise<void> {
	if (signal?.aborted) return Promise.resolve();
	return new Promise((resolve, reject) => {
		let endsAt = performance.now() + patienceOf(nc);
		const lastEndsAt = endsAt + overtimeMs;
		let timer: NodeJS.Timeout | undefined;

		const finish = (failure?: Failure): void => {
			endsAt = Number.NaN;
			clearTimeout(timer);
			stop();
			unwatch();
			signal?.removeEventListener('abort', onAbort);
			if (failure) reject(failure);
			else resolve();
		};

		// Checked after the socket has been read, so that a busy event loop is not taken for silence.
		const check = (): void => {
			const left = endsAt - performance.now();
			if (left > 0) timer = setTimeout(() => setImmediate(check), Math.min(left, quietMs / 5));
			else finish();
		};

		const stop = exchange(
			nc,
			serviceSubject('INFO', instanceId),
			{},
			message => {
				if (message.isNoResponders) return finish();
				const agent = decodeAgent(message.data);
				if (!agent) return;
				endsAt = Math.min(performance.now() + quietMs, lastEndsAt);
				onAgent(agent, message.data.length);
				if (instanceId !== undefined) finish();
			},
			finish,
		);
		const unwatch = ConnectionState.of(nc).on(({type}) => {
			if (type === 'down') finish(new Failure('unreachable', 'The connection broke during discovery. Try again.'));
		});
		const onAbort = (): void => finish();
		signal?.addEventListener('abort', onAbort);
		check();
	});
}

/** Every instance that answers discovery (§4), ordered by address. */
export async function discover(nc: NatsConnection): Promise<Agent[]> {
	const agents = new Map<string, Agent>();
	let isOverLimit = false;
	await survey(nc, agent => {
		if (agents.size < maxInstances) agents.set(agent.instanceId, agent);
		else isOverLimit = true;
	});
	if (isOverLimit) {
		throw new Failure('invalid', `More than ${maxInstances} instances answered. Divide the fleet into NATS accounts.`);
	}

	return [...agents.values()].sort((a, b) => (a.address < b.address ? -1 : Number(a.address > b.address)));
}
