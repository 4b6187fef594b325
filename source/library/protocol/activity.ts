import {isObject, parseObject, replaceNumbers} from './json.js';

/** A call changed files with no question, although its agent should ask. Or a command has ended, and may have failed. */
const caveats = ['unasked', 'no exit code'] as const;

export type ToolResult = {
	readonly type: 'tool_result';
	readonly id: string;
	readonly output: string;
	readonly isError: boolean;
	readonly exitCode?: number;
	/** Why a call that did not fail is no plain success. */
	readonly caveat?: (typeof caveats)[number];
};

/** What a person should know of a result beside its output, or nothing. */
export function noteOf({exitCode, caveat}: ToolResult): string {
	if (caveat) return caveat === 'unasked' ? 'ran without asking' : 'exit code unknown';
	return exitCode ? `exit ${exitCode}` : '';
}

/** What a status says. Some agents put a prefix and JSON in the string, a convention outside the specification. */
export type Activity =
	| {readonly type: 'tool_use'; readonly id: string; readonly name: string; readonly input: unknown}
	| ToolResult
	| {readonly type: 'cost'; readonly turnUsd: number; readonly totalUsd?: number}
	| {readonly type: 'progress'; readonly text: string};

/** Starts the progress status with which a coding agent's reply ends, if its tools changed files. */
export const editedPrefix = 'files edited: ';

/** A whole number that a double would round becomes a string, so that an ID keeps its digits. */
const quoteHugeIntegers = (json: string): string =>
	replaceNumbers(json, digits =>
		/^-?\d+$/.test(digits) && !Number.isSafeInteger(Number(digits)) ? `"${digits}"` : digits,
	);

export function decodeActivity(status: string): Activity {
	const prefix = /^(tool_use|tool_result|cost):/.exec(status);
	const json = status.slice(prefix?.[0].length);
	const fields = prefix && parseObject(json);
	if (!prefix || !isObject(fields)) return {type: 'progress', text: status};

	const {id, name, tool_use_id, output, is_error, turn_cost_usd, total_cost_usd} = fields;
	if (prefix[1] === 'tool_use' && typeof name === 'string') {
		const {input} = (/\d{16}/.test(json) && parseObject(quoteHugeIntegers(json))) || fields;
		return {type: 'tool_use', id: typeof id === 'string' ? id : '', name, input};
	}

	if (prefix[1] === 'tool_result' && typeof output === 'string') {
		const resultOf = typeof tool_use_id === 'string' ? tool_use_id : '';
		const caveat = caveats.find(each => each === fields.caveat);
		const extras = {...(typeof fields.exit_code === 'number' && {exitCode: fields.exit_code}), ...(caveat && {caveat})};
		return {type: 'tool_result', id: resultOf, output, isError: is_error === true, ...extras};
	}

	if (prefix[1] === 'cost' && typeof turn_cost_usd === 'number') {
		const totalUsd = typeof total_cost_usd === 'number' ? total_cost_usd : undefined;
		return {type: 'cost', turnUsd: turn_cost_usd, totalUsd};
	}

	return {type: 'progress', text: status};
}

/** The status that a console draws as a card, for `stream.status()`. */
export function encodeActivity(activity: Activity): string {
	switch (activity.type) {
		case 'tool_use':
			return `tool_use:${JSON.stringify({id: activity.id, name: activity.name, input: activity.input})}`;
		case 'tool_result': {
			const {id, output, isError, exitCode, caveat} = activity;
			return `tool_result:${JSON.stringify({tool_use_id: id, output, is_error: isError, exit_code: exitCode, caveat})}`;
		}
		case 'cost':
			return `cost:${JSON.stringify({turn_cost_usd: activity.turnUsd, total_cost_usd: activity.totalUsd})}`;
		case 'progress':
			return activity.text;
	}
}
