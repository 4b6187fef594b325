import type {QuestionForm, Update} from './controls.js';
import {decodeQuestionForm, decodeUpdate, encodeQuestionForm} from './controls-wire.js';
import {type Attachment, decodeAttachment, encodeAttachments} from './envelope.js';
import {AgentError, type ErrorCode, Failure, type RequestRejectedError} from './failure.js';
import {isObject, type JsonObject, parseObject, toBytes} from './json.js';
import {describeSize} from './sizes.js';
import {type CallStanding, decodeStanding, isCount} from './standing.js';

const codeHeader = 'Nats-Service-Error-Code';
const descriptionHeader = 'Nats-Service-Error';

type Files = {readonly attachments: readonly Attachment[]; readonly hasDamagedFile: boolean};

/** Set if the chunk promises that a checkpoint will close its reply. */
type Promising = {readonly isPromise?: true};

/** `number` is the question's place among those that the checkpoint lists. Only a call with an ID has one. */
type Asking = {readonly id: string; readonly replySubject: string; readonly prompt: string; readonly number?: number};

/** One message of a response stream (§6). */
export type Chunk =
	| ({readonly type: 'status'; readonly status: string} & Promising)
	| ({readonly type: 'response'; readonly text: string} & Files)
	| ({readonly type: 'query'} & Asking & Files & QuestionForm)
	| {readonly type: 'update'; readonly update: Update}
	| ({readonly type: 'control'; readonly subject: string; readonly standing?: CallStanding} & Promising)
	| {readonly type: 'receipt'; readonly envelope: unknown}
	/** From a member of a desk, and not yet checked. */
	| {readonly type: 'act'; readonly data: unknown}
	/** The host's account of what it has sent. */
	| {readonly type: 'checkpoint'; readonly data: JsonObject}
	| {readonly type: 'error'; readonly error: AgentError}
	| {readonly type: 'end' | 'unknown' | 'malformed'};

type Received = {readonly data: Uint8Array; readonly headers?: Readonly<Record<string, readonly string[]>>};

const noFiles: Files = {attachments: [], hasDamagedFile: false};

// A damaged file must not cost the text or the question that it came with.
function decodeFiles(value: unknown): Files {
	if (value === undefined || value === null) return noFiles;
	const values: unknown[] = Array.isArray(value) ? value : [undefined];
	const attachments = values.map(decodeAttachment).filter(attachment => attachment !== undefined);
	return {attachments, hasDamagedFile: attachments.length < values.length};
}

const textOr = (value: unknown, fallback: string): string => (typeof value === 'string' ? value : fallback);

export function decodeError({data, headers}: Received): AgentError | undefined {
	const code = headers?.[codeHeader]?.[0];
	const description = headers?.[descriptionHeader]?.[0];
	if (code === undefined && description === undefined) return undefined;
	const details = parseObject(data) ?? {};
	const text = textOr(details.message, '') || description || 'no description';
	return new AgentError(/^\d{3}$/.test(code ?? '') ? Number(code) : 500, text, details);
}

const promiseIn = (extensions: unknown): Promising | undefined =>
	Array.isArray(extensions) && extensions.includes('checkpoint') ? {isPromise: true} : undefined;

export function decodeChunk(message: Received): Chunk {
	const error = message.headers && decodeError(message);
	if (error) return {type: 'error', error};
	if (message.data.length === 0) return {type: message.headers ? 'unknown' : 'end'};

	const {type, data, extensions} = parseObject(message.data) ?? {};
	if (type === 'response') {
		if (typeof data === 'string') return {type, text: data, attachments: noFiles.attachments, hasDamagedFile: false};
		const text = isObject(data) ? (data.text ?? '') : undefined;
		if (isObject(data) && typeof text === 'string') return {type, text, ...decodeFiles(data.attachments)};
	} else if (type === 'status') {
		if (typeof data === 'string') return {type, status: data, ...promiseIn(extensions)};
	} else if (type === 'query') {
		if (isObject(data) && typeof data.prompt === 'string') {
			const replySubject = textOr(data.reply_subject, '');
			const place = isCount(data.number) && {number: data.number};
			const extras = {...decodeFiles(data.attachments), ...decodeQuestionForm(data), ...place};
			return {type, id: textOr(data.id, ''), replySubject, prompt: data.prompt, ...extras};
		}
	} else if (type === 'update') {
		const update = decodeUpdate(data);
		return update ? {type, update} : {type: 'unknown'};
	} else if (type === 'receipt') return {type, envelope: data};
	else if (type === 'act') return {type, data};
	else if (type === 'control' && isObject(data) && typeof data.subject === 'string')
		return {type, subject: data.subject, standing: decodeStanding(data), ...promiseIn(extensions)};
	else if (type === 'checkpoint' && isObject(data) && typeof data.reply === 'string') return {type, data};
	else if (typeof type === 'string') return {type: 'unknown'};
	return {type: 'malformed'};
}

function encode(type: string, data: unknown, maxBytes: number, extensions?: readonly string[]): Uint8Array {
	const payload = toBytes(JSON.stringify({type, data, extensions}));
	if (payload.length <= maxBytes) return payload;
	const sizes = `${describeSize(payload.length)} once encoded, and the server takes ${describeSize(maxBytes)}`;
	throw new Failure('invalid', `This ${type} is ${sizes}. Send something smaller.`);
}

export const encodeStatus = (status: string, maxBytes: number): Uint8Array => encode('status', status, maxBytes);

export const encodeUpdate = (update: Update, maxBytes: number): Uint8Array => encode('update', update, maxBytes);

const promise = ['checkpoint'];

/** For a request with a call ID, the ack and the control chunk both promise the closing checkpoint. */
export const encodeAck = (hasCallId: boolean): Uint8Array =>
	encode('status', 'ack', Number.POSITIVE_INFINITY, hasCallId ? promise : undefined);

export const encodeControl = (subject: string, standing: CallStanding): Uint8Array =>
	encode('control', {subject, ...standing}, Number.POSITIVE_INFINITY, promise);

/** A receipt that is too big for the server is left out, which costs the proof and not the reply. */
export function encodeReceipt(envelope: object | undefined, maxBytes: number): Uint8Array[] {
	const chunk = envelope && encode('receipt', envelope, Number.POSITIVE_INFINITY);
	return chunk && chunk.length <= maxBytes ? [chunk] : [];
}

export function encodeQuery(
	query: Asking & {attachments: readonly Attachment[]; form?: QuestionForm},
	maxBytes: number,
): Uint8Array {
	const {id, replySubject, prompt, number, attachments, form = {}} = query;
	const data = {id, reply_subject: replySubject, prompt, number, attachments: encodeAttachments(attachments)};
	return encode('query', {...data, ...encodeQuestionForm(form)}, maxBytes);
}

function encodeText(text: string, maxBytes: number): Uint8Array[] {
	const whole = text.length <= maxBytes && toBytes(JSON.stringify({type: 'response', data: text}));
	if (whole && whole.length <= maxBytes) return [whole];
	if (text.length <= 2) return [encode('response', text, maxBytes)];
	const half = text.length >> 1;
	const middle = (text.codePointAt(half - 1) ?? 0) > 0xffff ? half + 1 : half;
	return [...encodeText(text.slice(0, middle), maxBytes), ...encodeText(text.slice(middle), maxBytes)];
}

/** As many chunks as it takes to keep each within `maxBytes`. A file cannot be split, so a big one throws. */
export const encodeResponse = (text: string, attachments: readonly Attachment[], maxBytes: number): Uint8Array[] => [
	...(text === '' ? [] : encodeText(text, maxBytes)),
	...attachments.map(file => encode('response', {text: '', attachments: encodeAttachments([file])}, maxBytes)),
];

const errorNames = {
	400: 'bad_request',
	401: 'unauthorized',
	403: 'forbidden',
	404: 'not_found',
	409: 'conflict',
	429: 'rate_limited',
	500: 'internal_error',
};

/** Plain JavaScript can pass any code, and an agent may use only these. */
export const codeOnWire = ({code}: RequestRejectedError): ErrorCode => (Object.hasOwn(errorNames, code) ? code : 500);

/** An error message (§9). The header holds one short line, and the body the whole text if there is room. */
export function encodeError(
	error: RequestRejectedError,
	maxBytes: number,
): {headers: Record<string, string>; data: Uint8Array} {
	const {message, details} = error;
	const code = codeOnWire(error);
	const headerRoom = 80;
	const maxLength = Math.max(0, Math.min(200, Math.floor((maxBytes - headerRoom) / 3)));
	const line =
		message
			.slice(0, maxLength)
			.toWellFormed()
			.replace(/[\s\p{Cc}]+/gu, ' ')
			.trim() || errorNames[code];
	const body = toBytes(
		JSON.stringify({error: errorNames[code], ...details, ...(message !== details.error && {message})}),
	);
	const fits = headerRoom + Buffer.byteLength(line) + body.length <= maxBytes;
	return {headers: {[codeHeader]: String(code), [descriptionHeader]: line}, data: fits ? body : new Uint8Array()};
}
