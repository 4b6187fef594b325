// The figures of an agent as every table shows them. A dash is what it did not report, which is not zero.

import {shortKey} from '../../library/identity/keys.js';
import type {JsonObject} from '../../library/protocol/json.js';
import {listedStates, type Workload} from '../../library/protocol/workload.js';
import {safeLine} from '../text/safe.js';
import {duration, roughly} from '../text/time.js';
import type {FleetCall, Load} from './load.js';
import {errorPercent, type Stats} from './stats.js';

export const dash = '-';

const dayMs = 86_400_000;
const multiples = ['', 'k', 'M', 'G', 'T', 'P'];

/** `9999`, `12k`, `3M`: at most five characters, and never more than the truth. */
export function compact(number: number): string {
	const step = Math.max(0, Math.min(multiples.length - 1, Math.floor((Math.log10(number) - 1) / 3)));
	return `${Math.floor(number / 1000 ** step)}${multiples[step]}`;
}

/** `4s`, `12m`, `3h` or `9d`. */
export function ageText(ms: number | undefined): string {
	if (ms === undefined) return dash;
	return ms < 4 * dayMs ? roughly(ms) : `${Math.floor(ms / dayMs)}d`;
}

export function uptimeText(stats: Stats | undefined, now: number): string {
	if (stats?.started === undefined) return dash;
	const ms = now - stats.started;
	// A start well in the future says only that a clock is wrong.
	return ms < -60_000 ? dash : ageText(ms);
}

/** The share of requests that failed. It is never rounded to 0% or 100%. */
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

/** The time comes first, so that a narrow column keeps it. Empty if there has been no error. */
export function lastErrorText(stats: Stats | undefined, now: number, maxLength?: number): string {
	if (!stats?.lastError) return '';
	const when = stats.lastErrorAt === undefined ? '' : `${ageText(now - stats.lastErrorAt)} ago: `;
	return when + safeLine(stats.lastError, maxLength);
}

/** `1 running, 40 queued`. Empty for an idle agent. */
export const loadText = (load: Load | Workload): string =>
	listedStates.flatMap(state => (load[state] > 0 ? `${compact(load[state])} ${state}` : [])).join(', ');

/** Gives the trusted name of a key. */
export type Names = {nameOf(key: string): string | undefined};

export const senderText = ({from}: Pick<FleetCall, 'from'>, names?: Names): string =>
	from === undefined ? 'unverified' : (names?.nameOf(from) ?? shortKey(from));

/** `key=value` for each field. */
export const pairs = (values: Readonly<JsonObject>): string =>
	Object.entries(values)
		.map(([key, value]) => safeLine(`${key}=${typeof value === 'object' ? '…' : String(value)}`))
		.join(' ');
