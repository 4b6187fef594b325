export type JsonObject = Record<string, unknown>;

// A leading BOM is part of a prompt or a reply, not a mark to drop.
const decoder = new TextDecoder('utf-8', {ignoreBOM: true});

export const toText = (bytes: Uint8Array): string => decoder.decode(bytes);

export const toBytes = (text: string): Uint8Array => Buffer.from(text);

export const isObject = (value: unknown): value is JsonObject =>
	typeof value === 'object' && value !== null && !Array.isArray(value);

/** The object that a JSON text holds, or nothing if it holds anything else. */
export function parseObject(source: string | Uint8Array): JsonObject | undefined {
	try {
		const value: unknown = JSON.parse(typeof source === 'string' ? source : toText(source));
		return isObject(value) ? value : undefined;
	} catch {
		return undefined;
	}
}

/** Whether a JSON text names some field twice, so that parsing it into `value` dropped a part of it. */
export function repeatsAField(text: string, value: JsonObject): boolean {
	let parsed = 0;
	const values: unknown[] = [value];
	for (const each of values) {
		if (typeof each !== 'object' || each === null) continue;
		for (const inner of Object.values(each)) values.push(inner);
		if (isObject(each)) parsed += Object.keys(each).length;
	}

	// Outside strings, there is one colon for each field.
	return text.replace(/\\./g, '').replace(/"[^"]*"|[^:"]+/g, '').length > parsed;
}

/** Rewrites each number in a valid JSON text, so that parsing it need not round a long one. */
export const replaceNumbers = (json: string, change: (digits: string) => string): string =>
	json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g, token => (token.startsWith('"') ? token : change(token)));
