import {
	defaultStuckAfterMs,
	type ListedCall,
	type ListedState,
	listedStates,
	type Workload,
} from '../protocol/workload.js';
import type {AgentServiceOptions} from './options.js';
import type {Reply} from './reply.js';

/** A prompt from its admission to its end. Times are those of `performance.now()`. */
export type AdmittedCall = {
	readonly reply: Reply;
	/** The key of its verified sender. */
	readonly from?: string;
	readonly admittedAt: number;
};

const longest = (times: readonly (number | undefined)[]): number | undefined =>
	times.length > 0 ? times.reduce<number>((most, ms = 0) => Math.max(most, ms), 0) : undefined;

/** The prompts that a host has admitted and not yet ended, for its statistics and for those who may cancel them. */
export class AdmittedCalls {
	/** Oldest first. */
	readonly #calls = new Set<AdmittedCall>();
	#failuresInARow = 0;

	constructor(private readonly options: Pick<AgentServiceOptions, 'agent' | 'stuckAfterMs'>) {}

	/** Oldest first. */
	get all(): AdmittedCall[] {
		return [...this.#calls];
	}

	add(reply: Reply, from: string | undefined): void {
		const call = {reply, from, admittedAt: performance.now()};
		if (reply.ended.aborted) return;
		this.#calls.add(call);
		reply.ended.addEventListener('abort', () => {
			this.#calls.delete(call);
			// A refusal, a cancel and a decline say nothing of whether the agent works.
			if (!reply.error) this.#failuresInARow = 0;
			else if (reply.error.code === 500) this.#failuresInARow++;
		});
	}

	/** Lists those that run before those that are queued, since a long queue must not hide what holds it up. */
	workload(maxListed: number): Workload {
		const now = performance.now();
		const calls = this.all.map(call => this.#describe(call, now));
		const [running = [], waiting = [], queued = []] = listedStates.map(state =>
			calls.filter(call => call.state === state),
		);
		return {
			running: running.length,
			waiting: waiting.length,
			queued: queued.length,
			failuresInARow: this.#failuresInARow,
			stuckAfterMs: this.options.stuckAfterMs ?? defaultStuckAfterMs,
			oldestMs: calls[0]?.ageMs,
			longestSilentMs: longest(running.map(({silentMs}) => silentMs)),
			calls: [...running, ...waiting, ...queued].slice(0, maxListed),
		};
	}

	#describe({reply, from, admittedAt}: AdmittedCall, now: number): ListedCall {
		const {id, startedAt} = reply;
		const ageMs = now - admittedAt;
		if (startedAt === undefined) return {id, from, state: 'queued', ageMs};
		// Whatever is in a person's inbox waits for that person.
		const state: ListedState = reply.isWaiting || this.options.agent === 'human' ? 'waiting' : 'running';
		return {id, from, state, ageMs, silentMs: now - Math.max(startedAt, reply.activeAt)};
	}
}
