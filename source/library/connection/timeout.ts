import {maxTimerMs} from '../protocol/durations.js';
import {Failure} from '../protocol/failure.js';

const unitMs: Record<string, number> = {ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: 1000, m: 6e4, h: 36e5, d: 864e5};
const part = /(\d+(?:\.\d+)?|\.\d+)([nuµm]?s|[mhd])/g;

const isTimeout = (ms: number): boolean => ms > 0 && ms <= maxTimerMs;

/** The milliseconds in a duration as the NATS CLI takes it, such as `500ms` or `1m30s`. */
export function parseTimeout(text: string | undefined, source: string): number | undefined {
	if (!text) return undefined;
	const ms = [...text.matchAll(part)].reduce(
		(sum, [, count, unit = '']) => sum + Number(count) * (unitMs[unit] ?? 0),
		0,
	);
	if (isTimeout(ms) && text.replace(part, '').trim() === '') return ms;
	throw new Failure('invalid', `${source} must be a duration with a unit, such as 500ms, 10s or 1m, up to 24d.`);
}

export function checkTimeout(ms: number | undefined, source: string): number | undefined {
	if (ms == null || isTimeout(ms)) return ms;
	throw new Failure('invalid', `${source} must be a number of milliseconds above 0, up to ${maxTimerMs}.`);
}
