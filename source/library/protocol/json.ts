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
