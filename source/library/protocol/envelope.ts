import {ProtocolError} from './failure.js';
import {isObject, type JsonObject, parseObject, repeatsAField, toBytes, toText} from './json.js';

export type Attachment = {
	/** Chosen by the sender. Never use it as a path. */
	readonly filename: string;
	readonly content: Uint8Array;
	/** Fields that the protocol does not define. */
	readonly extras?: Readonly<JsonObject>;
};

/** A prompt, or the answer to a query (§5). */
export type Envelope = {
	readonly prompt: string;
	readonly attachments: readonly Attachment[];
	/** Fields that the protocol does not define. */
	readonly extras: Readonly<JsonObject>;
};

const looksLikeJson = (text: string): boolean => /^[\t\n\r ]*\{/.test(text);

// Buffer accepts far more than §5 does, so the shape is checked first.
export function decodeBase64(text: string): Uint8Array | undefined {
	const isValid = text.length % 4 === 0 && !/[^A-Za-z\d+/]/.test(text.replace(/={1,2}$/, ''));
	return isValid ? Buffer.from(text, 'base64') : undefined;
}

export const base64Length = (bytes: number): number => 4 * Math.ceil(bytes / 3);

export function decodeAttachment(value: unknown): Attachment | undefined {
	if (!isObject(value)) return undefined;
	const {filename, content: encoded, ...extras} = value;
	const content = typeof encoded === 'string' ? decodeBase64(encoded) : undefined;
	if (typeof filename !== 'string' || filename === '' || !content) return undefined;
	return Object.keys(extras).length > 0 ? {filename, content, extras} : {filename, content};
}

/** The `attachments` field of a message, which is left out when there are none. */
export function encodeAttachments(attachments: readonly Attachment[]): JsonObject[] | undefined {
	if (attachments.length === 0) return undefined;
	return attachments.map(({filename, content, extras}) => ({
		...extras,
		filename,
		content: Buffer.from(content).toString('base64'),
	}));
}

/** Plain text wherever that means the same, since some agents do not decode an envelope in an answer. */
export function encodeEnvelope({
	prompt,
	attachments = [],
	extras = {},
}: Partial<Envelope> & {prompt: string}): Uint8Array {
	const isPlain = attachments.length === 0 && Object.keys(extras).length === 0 && !looksLikeJson(prompt);
	return toBytes(isPlain ? prompt : JSON.stringify({...extras, prompt, attachments: encodeAttachments(attachments)}));
}

export function decodeEnvelope(payload: Uint8Array): Envelope {
	if (payload.length === 0) throw new ProtocolError('empty request');
	const text = toText(payload);
	if (!looksLikeJson(text)) return {prompt: text, attachments: [], extras: {}};

	const fields = parseObject(text);
	if (!fields) throw new ProtocolError('malformed JSON envelope');
	// The dropped value would be signed and never shown, and another parser might take it for the request.
	if (fields.confirm === true && repeatsAField(text, fields)) throw new ProtocolError('a field is given twice');
	const {prompt, attachments: listed, ...extras} = fields;
	if (typeof prompt !== 'string' || prompt === '') throw new ProtocolError('prompt must be a non-empty string');
	const values = listed ?? [];
	if (!Array.isArray(values)) throw new ProtocolError('attachments must be an array');
	const attachments = values.map(decodeAttachment);
	if (!attachments.every(attachment => attachment !== undefined)) {
		throw new ProtocolError('an attachment needs a filename, and content in padded standard base64');
	}

	return {prompt, attachments, extras};
}
