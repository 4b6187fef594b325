// The figures of an agent as every table shows them. A dash is what it did not report, which is not zero.
import type {JsonObject} from '../../library/protocol/json.js';
import {safeLine} from '../text/safe.js';
import {duration, roughly} from '../text/time.js';
import {errorPercent, type Stats} from './stats.js';

export const dash = '-';

const dayMs = 86_400_000;
const multiples = ['', 'k', 'M', 'G', 'T', 'P'];

/** `9999`, `12k`, `3M`: at most five characters, and never more than the truth. */
export function compact(number: number): string {
	const step = Math.max(0, Math.min(multiples.length - 1, Math.floor((Math.log10(number) - 1) / 3)));
	return `${Math.floor(number / 1000 ** step)}${multiples[step]}`;
}

export function uptimeText(stats: Stats | undefined, now: number): string {
	if (stats?.started === undefined) return dash;
	const ms = now - stats.started;
	// A start well in the future says only that a clock is wrong.
	if (ms < -60_000) return dash;
	return ms < 4 * dayMs ? roughly(ms) : `${Math.floor(ms / dayMs)}d`;
}

/** Only none is 0%, and only all is 100%. */
export function errorsText(stats: Stats | undefined): string {
	const percent = stats && errorPercent(stats);
	if (percent === undefined) return dash;
	if (percent > 0 && percent < 1) return '<1%';
	return `${percent < 100 ? Math.min(99, Math.round(percent)) : 100}%`;
}

export function meanText(stats: Stats | undefined): string {
	const ms = stats?.averageMs;
	if (ms === undefined) return dash;
	if (ms < 1) return '<1ms';
	return ms < 3_600_000 ? duration(ms) : roughly(ms);
}

/** `key=value` for each field. */
export const pairs = (values: Readonly<JsonObject>): string =>
	Object.entries(values)
		.map(([key, value]) => safeLine(`${key}=${typeof value === 'object' ? '…' : String(value)}`))
		.join(' ');
