import * as z from 'zod';
import {safeLine} from '../../../core/text/safe.js';
import {Failure} from '../../../library/protocol/failure.js';

/** The part of JSON Schema that every client and model server accepts. Finer rules are checked when a tool is called. */
type PlainSchema = {
	readonly type: string;
	readonly description?: string;
	readonly items?: PlainSchema;
	readonly properties?: Record<string, PlainSchema>;
	readonly required?: readonly string[];
};

function plain({type, description, items, properties, required}: PlainSchema): PlainSchema {
	return {
		type,
		description,
		items: items && plain(items),
		properties: properties && Object.fromEntries(Object.entries(properties).map(([name, each]) => [name, plain(each)])),
		required,
	};
}

function fromJson(text: string): unknown {
	try {
		return JSON.parse(text);
	} catch {
		return text;
	}
}

/** Models write a value as JSON in a string, give one item for a list, and fill unused arguments with null or "". */
function asMeant(value: unknown, {type, items}: PlainSchema): unknown {
	if (value === null || value === '') return undefined;
	if (type === 'string') return Number.isSafeInteger(value) ? String(value) : value;
	if (!items) return typeof value === 'string' ? (fromJson(value.toLowerCase()) ?? undefined) : value;
	const list = typeof value === 'string' ? fromJson(value) : value;
	if (list === null) return undefined;
	return (Array.isArray(list) ? list : [value]).map(item => asMeant(item, items) ?? item);
}

/** One tool's arguments: what clients are told of them, and how what they send is read. */
export class ToolArguments<Schema extends z.ZodObject> {
	readonly #plain: PlainSchema;

	constructor(private readonly schema: Schema) {
		this.#plain = plain(z.toJSONSchema(schema, {io: 'input'}) as PlainSchema);
	}

	/** A Standard Schema for the SDK to publish. It lets anything through, for `read` to judge. */
	get published() {
		const describe = () => this.#plain;
		const jsonSchema = {input: describe, output: describe};
		return {
			'~standard': {version: 1, vendor: 'agent-console', validate: (value: unknown) => ({value}), jsonSchema},
		} as const;
	}

	/** Clients add arguments of their own, so one that is unknown is only a warning. */
	read(given: object): {values: z.infer<Schema>; warnings: string[]} {
		const {properties = {}} = this.#plain;
		const sent = new Map(Object.entries(given));
		const meant = Object.entries(properties).map(([name, schema]) => [name, asMeant(sent.get(name) ?? null, schema)]);
		const unknown = [...sent.keys()].filter(name => !Object.hasOwn(properties, name));
		const warnings =
			unknown.length > 0 ? [`Unknown arguments were ignored: ${safeLine(unknown.join(', '), 500)}.`] : [];
		const {data, error} = this.schema.safeParse(Object.fromEntries(meant), {
			error: ({input}) => (input === undefined ? 'It is missing or empty' : undefined),
		});
		if (!error) return {values: data, warnings};
		const problems = error.issues.slice(0, 5).map(({path, message}) => `\`${path.join('.')}\`: ${message}.`);
		throw new Failure('invalid', ['Nothing was sent.', ...problems, ...warnings].join(' '));
	}
}
