// What a coding agent does beside its message, as statuses that fit one message on the bus.
import type {PlanEntry} from '@agentclientprotocol/sdk';
import {type Activity, encodeActivity} from '../../library/protocol/activity.js';
import {isObject} from '../../library/protocol/json.js';

/** Of one text in a card. The model has all of it, and a person wants its start and its end. */
const maxTextLength = 200_000;
/** The bytes to leave for the chunk that wraps a status. */
const framingBytes = 64;

function shortened(text: string, length: number): string {
	if (text.length <= length) return text;
	const [start, end] = [text.slice(0, length / 2), text.slice(text.length - length / 2)];
	const leftOut = text.length - start.length - end.length;
	return `${start.toWellFormed()}\n[… ${leftOut} characters left out …]\n${end.toWellFormed()}`;
}

function withTextsOf(length: number, activity: Activity): Activity {
	if (activity.type === 'progress') return {...activity, text: shortened(activity.text, length)};
	if (activity.type === 'tool_result') return {...activity, output: shortened(activity.output, length)};
	if (activity.type !== 'tool_use' || !isObject(activity.input)) return activity;
	const fields = Object.entries(activity.input).map(([name, value]) => {
		const text = typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
		return [name, text.length > length ? shortened(text, length) : value];
	});
	return {...activity, input: Object.fromEntries(fields)};
}

/** A status of at most `maxBytes` once encoded. Where a text had to be shortened, it says by how much. */
export function fitted(activity: Activity, maxBytes: number): string {
	for (let length = maxTextLength; length > 0; length = 2 * Math.floor(length / 4)) {
		const status = encodeActivity(withTextsOf(length, activity));
		if (Buffer.byteLength(JSON.stringify(status)) + framingBytes <= maxBytes) return status;
	}

	return 'A step is too large to show.';
}

const marks = {pending: ' ', in_progress: '>', completed: 'x'};

/** A checklist that also reads well where a caller shows it as plain progress. */
export const planText = (entries: readonly PlanEntry[]): string =>
	['plan:', ...entries.map(({status, content}) => `[${marks[status]}] ${content.replace(/\s+/g, ' ')}`)].join('\n');
