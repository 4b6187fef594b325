import {Failure} from './failure.js';

/** The longest delay that a timer takes. Node fires one with a longer delay at once. */
export const maxTimerMs = 2 ** 31 - 1;

export const maxHeartbeatSeconds = 86_400;

/** How long people have for a decision, unless the asker says otherwise. */
export const defaultDecisionMs = 3_600_000;

const dayMs = 86_400_000;
const unitMs: Record<string, number> = {ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: 1000, m: 6e4, h: 36e5, d: dayMs};
const part = /(?<![\d.])(\d+(?:\.\d+)?|\.\d+)([nuµm]?s|[mhd])/g;

/**
 * The milliseconds in a duration that a person wrote: `500ms`, `90s` or `1h30m` as in the NATS CLI, or a bare number of
 * seconds. `source` is the flag or variable that an error blames. The default limit is what a timer can wait.
 */
export function durationOf(text: string | undefined, source: string, {mostDays = 24} = {}): number | undefined {
	if (text === undefined) return undefined;
	const withUnit = text.trim().replace(/^[\d.]+$/, '$&s');
	const parts = withUnit.replace(part, '').trim() === '' ? [...withUnit.matchAll(part)] : [];
	const ms = parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (unitMs[unit] ?? 0), 0);
	if (ms > 0 && ms <= mostDays * dayMs) return ms;
	throw new Failure('invalid', `${source} must be a duration such as 90s, 15m or 2h, of at most ${mostDays}d.`);
}
