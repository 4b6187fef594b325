import {maxTimerMs, parseDuration} from '../protocol/durations.js';
import {Failure} from '../protocol/failure.js';

const isTimeout = (ms: number): boolean => ms > 0 && ms <= maxTimerMs;

export function parseTimeout(text: string | undefined, source: string): number | undefined {
	if (!text) return undefined;
	const ms = parseDuration(text);
	if (isTimeout(ms)) return ms;
	throw new Failure('invalid', `${source} must be a duration with a unit, such as 500ms, 10s or 1m, up to 24d.`);
}

export function checkTimeout(ms: number | undefined, source: string): number | undefined {
	if (ms == null || isTimeout(ms)) return ms;
	throw new Failure('invalid', `${source} must be a number of milliseconds above 0, up to ${maxTimerMs}.`);
}
