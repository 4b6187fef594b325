import * as v from 'valibot';
import {isObject, parseObject} from '../../library/protocol/json.js';
import {type CallRecord, outcomes, queryOutcomes} from '../calls/events.js';
import {inert} from '../text/inert.js';
import {maskSeeds} from '../text/secrets.js';

export const formatVersion = 1;

// A file can be edited or damaged, so a line is trusted no more than a message.
const text = v.pipe(v.string(), v.transform(inert));
const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const at = v.pipe(v.number(), v.minValue(-8.64e15), v.maxValue(8.64e15));
export const file = v.object({name: text, size: count});
export const from = v.object({
	trust: v.picklist(['verified', 'claimed', 'unsigned']),
	id: v.optional(text),
	name: v.optional(text),
	address: v.optional(text),
	chain: v.optional(v.array(v.nullable(text))),
	desk: v.optional(v.object({address: text, isTrusted: v.boolean(), waitedMs: v.number()})),
});
const envelope = v.object({
	payloadType: text,
	payload: text,
	signatures: v.array(v.object({keyid: v.optional(text), sig: text})),
});
const opening = {text, files: v.array(file), altered: v.optional(v.boolean())};

const record = <const Type extends string, Fields extends v.ObjectEntries>(type: Type, fields: Fields) =>
	v.object({turn: text, at, page: v.optional(count), type: v.literal(type), ...fields});

const schema = v.variant('type', [
	record('prompt', {...opening, startsAnew: v.optional(v.boolean()), wasQueued: v.optional(v.boolean())}),
	record('request', {
		...opening,
		from,
		terms: v.optional(v.object({confirm: v.optional(v.boolean()), expect: v.optional(text)})),
	}),
	record('sender', {from}),
	record('text', {text}),
	record('status', {text}),
	record('warning', {text}),
	record('gap', {text}),
	record('thought', {text}),
	record('steer', {text}),
	record('earlier', {text}),
	record('plan', {steps: v.array(v.object({text, status: v.picklist(['pending', 'in_progress', 'completed'])}))}),
	record('notice', {heading: text, text}),
	record('file', {file}),
	record('query', {query: count, text}),
	record('answer', {query: count, outcome: v.picklist(queryOutcomes), text}),
	record('receipt', {by: text, decision: v.optional(v.picklist(['approve', 'reject'])), envelope}),
	record('page', {fence: v.optional(text)}),
	record('end', {outcome: v.picklist(outcomes), text}),
]);
const types = new Set<unknown>(schema.options.map(({entries}) => entries.type.literal));

/** JSON with every NKEY seed masked. */
export const toStoredJson = (value: unknown): string =>
	JSON.stringify(value, (_, field) => (typeof field === 'string' ? maskSeeds(field) : field));

export const encodeLine = ({turn, at, page, type, ...rest}: CallRecord): string =>
	`${toStoredJson({v: formatVersion, turn, at, page, type, ...rest})}\n`;

/** A blank line, and a record of another version or an unknown type, are `foreign`: nothing of ours is lost. */
export function decodeLine(line: string): CallRecord | 'foreign' | 'damaged' {
	const json = line.trim();
	const value = json === '' ? {} : parseObject(json);
	if (!isObject(value)) return 'damaged';
	if (value.v !== formatVersion || !types.has(value.type)) return 'foreign';
	const result = v.safeParse(schema, value);
	return result.success ? result.output : 'damaged';
}

/** How each line that we write begins. Inside a JSON string its quotes would be escaped. */
export const lineStart = `{"v":${formatVersion},"turn":"`;

export type LineHead = {readonly turn: string; readonly page?: number; readonly type: string};

/** Whose line this is. For a line as we write it, that takes no parsing. */
export function headOf(line: Buffer): LineHead | 'foreign' | 'damaged' {
	const head = /^\{"v":1,"turn":"([\w-]+)","at":\d+,(?:"page":(\d+),)?"type":"(\w+)"/.exec(
		line.toString('latin1', 0, 160),
	);
	const [, turn, page = 0, type = ''] = head ?? [];
	return turn ? {turn, page: Number(page), type} : decodeLine(line.toString());
}
