// Reads and writes the messages of the extension `controls`.
import {randomUUID} from 'node:crypto';
import * as v from 'valibot';
import {type Controls, controlsExtension, modeLevels, type QuestionForm, type Update} from './controls.js';
import type {Envelope} from './envelope.js';
import {ProtocolError} from './failure.js';
import {type JsonObject, parseObject, toBytes} from './json.js';

const text = v.string();
const flag = v.optional(v.boolean());
const amount = v.pipe(v.number(), v.finite(), v.minValue(0));

const controls = v.object({
	updates: flag,
	set: v.optional(v.record(text, text)),
	confirmed: flag,
	command: v.optional(v.object({name: text, input: v.optional(text)})),
	resume: flag,
	request: v.optional(v.picklist(['state', 'list', 'release', 'forget'])),
});

const optionValue = v.object({
	value: text,
	name: text,
	description: v.optional(text),
	// A level that a later host brings must not pass for one that asks.
	level: v.optional(v.fallback(v.picklist(modeLevels), 'unguarded')),
	confirm: flag,
});

const state = v.object({
	agent: text,
	options: v.array(v.object({id: text, name: text, current: text, values: v.array(optionValue)})),
	expected: v.record(text, optionValue),
	commands: v.array(v.object({name: text, description: text, hint: v.optional(text)})),
	can: v.array(text),
	title: v.nullable(text),
	branch: v.nullable(text),
	context: v.nullable(v.object({used: amount, size: amount})),
	cost: v.nullable(v.object({amount, currency: text})),
});

const update = v.variant('kind', [
	v.object({kind: v.literal('state'), ...v.partial(state).entries}),
	v.object({
		kind: v.literal('plan'),
		steps: v.array(v.object({text, status: v.picklist(['pending', 'in_progress', 'completed'])})),
	}),
	v.object({kind: v.picklist(['thought', 'steer', 'prompt']), text}),
	v.object({
		kind: v.literal('conversations'),
		conversations: v.array(v.object({name: text, title: text, updated: v.optional(amount)})),
	}),
	v.object({kind: v.literal('released'), command: text}),
]);

const choices = v.array(v.object({answer: text, label: text}));

/** What a request asks of the extension, which may be nothing. Throws if that is malformed. */
export function controlsOf({extras}: Envelope): Controls {
	const result = v.safeParse(controls, extras[controlsExtension] ?? {});
	if (result.success) return result.output;
	const [field] = result.issues[0].path ?? [];
	throw new ProtocolError(`controls${field ? `.${field.key}` : ''} is malformed`);
}

/** Nothing for an update that is malformed, or of a later kind. */
export function decodeUpdate(data: unknown): Update | undefined {
	const result = v.safeParse(update, data);
	return result.success ? result.output : undefined;
}

export const encodeQuestionForm = ({choices, isPermission}: QuestionForm): JsonObject => ({
	choices,
	permission: isPermission,
});

export const decodeQuestionForm = (query: JsonObject): QuestionForm =>
	v.is(choices, query.choices) ? {choices: query.choices, isPermission: query.permission === true} : {};

export const encodeSteer = (text: string): Uint8Array =>
	toBytes(JSON.stringify({type: 'steer', id: randomUUID(), text}));

/** Nothing if the message is of another kind. The ID tells a copy from the same words said again. */
export function decodeSteer(payload: Uint8Array): {id: string; text: string} | undefined {
	const {type, id, text} = parseObject(payload) ?? {};
	return type === 'steer' && typeof id === 'string' && typeof text === 'string' && text !== '' ? {id, text} : undefined;
}
