// An agent asks its own questions as a form. Each field becomes an ordinary question, so that any caller can answer.
import type {CreateElicitationRequest, CreateElicitationResponse} from '@agentclientprotocol/sdk';
import * as v from 'valibot';
import type {AnswerChoice} from '../../../library/protocol/controls.js';

/** A script gives the same answer each time, so one that does not fit is not asked for without end. */
const maxTries = 3;

const words = v.nullish(v.string());
const listed = v.nullish(v.array(v.string()));
const titled = v.nullish(v.array(v.object({const: v.string(), title: words, description: words})));

const fieldSchema = v.object({
	type: v.picklist(['string', 'number', 'integer', 'boolean', 'array']),
	title: words,
	description: words,
	enum: listed,
	oneOf: titled,
	items: v.nullish(v.object({enum: listed, anyOf: titled})),
	_meta: v.optional(v.unknown()),
});

const formSchema = v.object({
	mode: v.literal('form'),
	requestedSchema: v.object({properties: v.record(v.string(), fieldSchema), required: listed}),
});

type Value = string | number | boolean | string[];
type Option = {readonly value: string | boolean; readonly title: string; readonly description?: string | null};

type Field = v.InferOutput<typeof fieldSchema> & {
	readonly key: string;
	readonly options: readonly Option[];
	readonly isOptional: boolean;
	/** The key of the field that takes the person's own words in place of a choice. */
	ownWords?: string;
};

export type FormAsker = {
	/** Rejects if no answer comes. */
	ask(question: string, choices: readonly AnswerChoice[]): Promise<string>;
	/** Whether a field's `_meta` says that it wants a secret. */
	isSecret?(meta: unknown): boolean;
};

function optionsOf({type, oneOf, enum: plain, items}: v.InferOutput<typeof fieldSchema>): Option[] {
	if (type === 'boolean') return [true, false].map(value => ({value, title: value ? 'Yes' : 'No'}));
	const described = (oneOf ?? items?.anyOf)?.map(each => ({
		...each,
		value: each.const,
		title: each.title || each.const,
	}));
	return described ?? (plain ?? items?.enum ?? []).map(value => ({value, title: value}));
}

/** An optional text that follows a list of choices is where agents put "Other", so the two make one question. */
function fieldsOf({properties, required}: v.InferOutput<typeof formSchema>['requestedSchema']): Field[] {
	const fields: Field[] = [];
	for (const [key, schema] of Object.entries(properties)) {
		const field = {...schema, key, options: optionsOf(schema), isOptional: !required?.includes(key)};
		const last = fields.at(-1);
		const isText = field.type === 'string' && field.options.length === 0;
		if (isText && field.isOptional && last?.options.length && !last.ownWords) last.ownWords = key;
		else fields.push(field);
	}

	return fields;
}

const choicesOf = ({options}: Field): AnswerChoice[] =>
	options.map(({title, description}, index) => ({
		answer: String(index + 1),
		label: description ? `${title}: ${description}` : title,
	}));

function howToAnswer({type, options, ownWords, isOptional}: Field): string {
	const plain = {string: 'in your own words', integer: 'with a whole number', array: 'with numbers, such as 1, 2'};
	const kind = options.length > 0 && type !== 'array' ? 'number' : type;
	const how = kind === 'number' || kind === 'boolean' ? 'with a number' : plain[kind];
	return `Answer ${how}${ownWords ? ', or in your own words' : isOptional ? ', or with skip' : ''}.`;
}

function questionOf(message: string, field: Field): string {
	const heading = [...new Set([message, field.title, field.description])].filter(Boolean).join('\n');
	const list = choicesOf(field).map(({answer, label}) => `${answer}. ${label}`);
	return [heading, list.join('\n'), howToAnswer(field)].filter(Boolean).join('\n\n');
}

/** What an answer puts in the form, or nothing if it does not fit its field. */
function entriesFor(answer: string, field: Field): Record<string, Value> | undefined {
	const {key, type, options, ownWords} = field;
	const optionFor = (word: string): Option | undefined =>
		(/^\d+$/.test(word) ? options[Number(word) - 1] : undefined) ??
		options.find(({title}) => title.toLowerCase() === word.toLowerCase());
	const one = optionFor(answer);
	if (one && type !== 'array') return {[key]: one.value};
	const several = one ? [one] : answer.split(/[\s,]+/).map(optionFor);
	if (type === 'array' && several.every(Boolean))
		return {[key]: [...new Set(several)].map(each => String(each?.value))};
	if (ownWords) return {[ownWords]: answer};
	if (field.isOptional && /^skip$/i.test(answer)) return {};
	if (options.length > 0 || answer === '') return undefined;
	if (type === 'string') return {[key]: answer};
	return (type === 'integer' ? Number.isInteger : Number.isFinite)(Number(answer))
		? {[key]: Number(answer)}
		: undefined;
}

async function fill(message: string, field: Field, {ask}: FormAsker): Promise<Record<string, Value>> {
	for (let tries = 0; tries < maxTries; tries++) {
		const question = `${tries > 0 ? 'That answer does not fit.\n\n' : ''}${questionOf(message, field)}`;
		const entries = entriesFor((await ask(question, choicesOf(field))).trim(), field);
		if (entries) return entries;
	}

	throw new Error('None of the answers fitted.');
}

/** Rejects, with the reason for the caller, unless every field has had its answer. */
export async function fillForm(
	request: CreateElicitationRequest,
	asker: FormAsker,
): Promise<CreateElicitationResponse> {
	const form = v.safeParse(formSchema, request);
	const fields = form.success ? fieldsOf(form.output.requestedSchema) : [];
	// A form with no field asks only for a yes, which might allow a step.
	if (fields.length === 0) throw new Error('It is not of a kind that can be asked here.');
	if (fields.some(({_meta}) => asker.isSecret?.(_meta)))
		throw new Error('It asks for a secret, which history would keep.');
	const content = {};
	for (const field of fields) Object.assign(content, await fill(request.message, field, asker));
	return {action: 'accept', content};
}
