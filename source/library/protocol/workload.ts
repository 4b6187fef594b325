// What a host is working on, in the `data` of its prompt endpoint's statistics. This is an extension to protocol 0.3.
import {isObject, type JsonObject} from './json.js';

export const maxListedCalls = 50;
/** Readers drop a larger reply to `$SRV.STATS`. */
export const maxStatsBytes = 64 * 1024;
export const defaultStuckAfterMs = 600_000;

/** In the order in which calls are listed. `waiting` is for an answer, or for a person's decision. */
export const listedStates = ['running', 'waiting', 'queued'] as const;

export type ListedState = (typeof listedStates)[number];

/** A prompt that a host has admitted and not yet ended. Its times are by the host's own clock. */
export type ListedCall = {
	/** Made up by the host, so that it gives away neither the call ID nor a subject. */
	readonly id: string;
	/** The key of its verified sender. */
	readonly from?: string;
	readonly state: ListedState;
	readonly ageMs?: number;
	/** Since it last sent anything but a keep-alive, started, or got what it waited for. */
	readonly silentMs?: number;
};

export type Workload = Readonly<Record<ListedState, number>> & {
	/** How many admitted prompts have ended in error 500 since the last that succeeded. */
	readonly failuresInARow?: number;
	/** How long a running call may be silent before it counts as stuck. */
	readonly stuckAfterMs?: number;
	/** The age of the oldest call, whether or not it is listed. */
	readonly oldestMs?: number;
	/** The longest silence of any running call, whether or not it is listed. */
	readonly longestSilentMs?: number;
	/** The open calls, of which at most `maxListedCalls` are listed. */
	readonly calls: readonly ListedCall[];
};

export const isListedId = (value: unknown): value is string =>
	typeof value === 'string' && /^[a-z\d]{4,32}$/.test(value);

export const amountIn = (value: unknown): number | undefined =>
	typeof value === 'number' && value >= 0 && value <= Number.MAX_SAFE_INTEGER ? value : undefined;

export const countIn = (value: unknown): number | undefined => (Number.isInteger(value) ? amountIn(value) : undefined);

/** No host has run for a century, and the bound keeps a time that is worked out from an age a valid date. */
const maxAgeSeconds = 100 * 365 * 86_400;

export const toSeconds = (ms: number | undefined): number | undefined =>
	ms === undefined ? undefined : Math.round(ms) / 1000;

export const fromSeconds = (value: unknown): number | undefined =>
	typeof value === 'number' && value >= 0 && value <= maxAgeSeconds ? value * 1000 : undefined;

export const encodeWorkload = (workload: Workload): JsonObject => ({
	running: workload.running,
	waiting: workload.waiting,
	queued: workload.queued,
	failures_in_a_row: workload.failuresInARow,
	stuck_after_s: toSeconds(workload.stuckAfterMs),
	oldest_s: toSeconds(workload.oldestMs),
	longest_silent_s: toSeconds(workload.longestSilentMs),
	calls: workload.calls.map(({id, from, state, ageMs, silentMs}) => ({
		id,
		from,
		state,
		age_s: toSeconds(ageMs),
		silent_s: toSeconds(silentMs),
	})),
});

function decodeCall(value: unknown): ListedCall | undefined {
	if (!isObject(value)) return undefined;
	const {id, from} = value;
	const state = listedStates.find(each => each === value.state);
	if (!state || !isListedId(id)) return undefined;
	return {
		id,
		from: typeof from === 'string' && /^U[A-Z2-7]{55}$/.test(from) ? from : undefined,
		state,
		ageMs: fromSeconds(value.age_s),
		silentMs: fromSeconds(value.silent_s),
	};
}

/** Nothing if the host does not report this. What comes back holds no free text, so all of it is safe to show. */
export function decodeWorkload(data: unknown): Workload | undefined {
	if (!isObject(data) || !Array.isArray(data.calls)) return undefined;
	const [running, waiting, queued] = listedStates.map(state => countIn(data[state]));
	if (running === undefined || waiting === undefined || queued === undefined) return undefined;
	const calls = data.calls.slice(0, maxListedCalls).flatMap(call => decodeCall(call) ?? []);
	return {
		running,
		waiting,
		queued,
		failuresInARow: countIn(data.failures_in_a_row),
		stuckAfterMs: fromSeconds(data.stuck_after_s) || undefined,
		oldestMs: fromSeconds(data.oldest_s),
		longestSilentMs: fromSeconds(data.longest_silent_s),
		calls: [...new Map(calls.map(call => [call.id, call])).values()],
	};
}
