import {isObject, parseObject} from '../../library/protocol/json.js';
import {
	amountIn,
	countIn,
	decodeWorkload,
	fromSeconds,
	maxStatsBytes,
	type Workload,
} from '../../library/protocol/workload.js';
import {maskSeeds} from '../text/secrets.js';

/** What an instance says of its `prompt` endpoint since it started. None of it is signed, and the text is untrusted. */
export type Stats = {
	readonly requests: number;
	readonly errors?: number;
	readonly averageMs?: number;
	readonly lastError?: string;
	/** In milliseconds since 1970, by our own clock. */
	readonly lastErrorAt?: number;
	/** In milliseconds since 1970, by the agent's own clock. */
	readonly started?: number;
	/** Only for a single instance, and only if it reports its open calls. */
	readonly workload?: Workload;
};

const maxErrorLength = 2000;

/** A seed that has been cut short no longer looks like one, so masking comes first. */
const cut = (text: string): string => maskSeeds(text).slice(0, maxErrorLength);

function timeOf(value: unknown): number | undefined {
	const isTime = typeof value === 'string' && /^\d{4}-\d\d-\d\dT/.test(value);
	// Go writes a time that was never set as the year 1.
	return isTime ? amountIn(Date.parse(value)) : undefined;
}

/** A reply to `$SRV.STATS`. Only prompts count, so that polls of `status` do not dilute the share of errors. */
export function decodeStats(payload: Uint8Array): {instanceId: string; stats: Stats} | undefined {
	const reply = payload.length <= maxStatsBytes ? parseObject(payload) : undefined;
	if (typeof reply?.id !== 'string' || !Array.isArray(reply.endpoints)) return undefined;
	const prompt = reply.endpoints.filter(isObject).find(({name}) => name === 'prompt');
	const requests = countIn(prompt?.num_requests);
	if (!prompt || requests === undefined) return undefined;
	const {num_errors, average_processing_time, last_error, data} = prompt;
	const errorAgeMs = isObject(data) ? fromSeconds(data.last_error_age_s) : undefined;
	const nanoseconds = requests > 0 && amountIn(average_processing_time);
	const stats = {
		requests,
		errors: countIn(num_errors),
		// No work takes no time, so zero means that it was not measured.
		averageMs: nanoseconds ? nanoseconds / 1e6 : undefined,
		lastError: typeof last_error === 'string' && last_error ? cut(last_error) : undefined,
		lastErrorAt: errorAgeMs === undefined ? undefined : Date.now() - errorAgeMs,
		started: timeOf(reply.started),
		workload: decodeWorkload(data),
	};
	return {instanceId: reply.id, stats};
}

/** Several instances as one. It started with the oldest, and its last error is the latest, or else that of the one with most. */
export function sumOf(all: readonly Stats[]): Stats | undefined {
	if (all.length <= 1) return all[0];
	const total = (of: readonly Stats[], pick: (stats: Stats) => number | undefined): number =>
		of.reduce((sum, stats) => sum + (pick(stats) ?? 0), 0);
	const timed = all.filter(({averageMs}) => averageMs !== undefined);
	const timedRequests = total(timed, ({requests}) => requests);
	const totalMs = total(timed, ({requests, averageMs = 0}) => requests * averageMs);
	const [lastFailed] = all
		.filter(({lastError}) => lastError)
		.sort((a, b) => (b.lastErrorAt ?? 0) - (a.lastErrorAt ?? 0) || (b.errors ?? 0) - (a.errors ?? 0));
	return {
		requests: total(all, ({requests}) => requests),
		errors: all.some(({errors}) => errors !== undefined) ? total(all, ({errors}) => errors) : undefined,
		averageMs: timedRequests > 0 ? totalMs / timedRequests : undefined,
		lastError: lastFailed?.lastError,
		lastErrorAt: lastFailed?.lastErrorAt,
		started: all.flatMap(({started}) => started ?? []).sort((a, b) => a - b)[0],
	};
}

/** From 0 to 100, or nothing while there has been no request. */
export const errorPercent = ({requests, errors}: Stats): number | undefined =>
	requests === 0 || errors === undefined ? undefined : Math.min(100, (100 * errors) / requests);
