import QuickLRU from 'quick-lru';
import {decodeBase64} from '../protocol/envelope.js';
import {attempt, Failure} from '../protocol/failure.js';
import {isObject, type JsonObject, parseObject} from '../protocol/json.js';
import {isUserKey, type Signer, type UserKey, verifyBytes} from './keys.js';
import {type ReplyHashes, sha256} from './reply-digest.js';

const payloadType = 'application/vnd.agent-console.receipt+json';
const maxSignatures = 16;

export type Decision = 'approve' | 'reject';

/** A DSSE envelope, so that existing libraries can check it too. */
export type ReceiptEnvelope = {
	readonly payloadType: string;
	readonly payload: string;
	readonly signatures: readonly {readonly keyid?: string; readonly sig: string}[];
};

/** What a receipt is about, which its caller knows for itself. */
export type ReceiptFacts = ReplyHashes & {
	/** The prompt subject that the host advertises. */
	readonly subject: string;
	/** The user NKEY of the request's verified sender. */
	readonly from: UserKey | null;
	/** The SHA-256 of the request's payload. */
	readonly request: string;
	readonly error: number | null;
};

export type ReceiptClaims = ReceiptFacts & {
	readonly v: 1;
	/** The signer's user NKEY. */
	readonly by: UserKey;
	/** RFC 3339, by the signer's clock. */
	readonly at: string;
	readonly decision: Decision | null;
};

export type Receipt = {readonly claims: ReceiptClaims; readonly envelope: ReceiptEnvelope};

/** It tells one receipt from any other. */
export const signatureOf = ({envelope}: Receipt): string | undefined => envelope.signatures[0]?.sig;

const signedBytes = (payload: Uint8Array): Uint8Array =>
	Buffer.concat([Buffer.from(`DSSEv1 ${payloadType.length} ${payloadType} ${payload.length} `), payload]);

export function signReceipt(signer: Signer, given: Omit<ReceiptClaims, 'v' | 'by'>): Receipt {
	const {at, subject, from, request, reply, files, questions, decision, error} = given;
	const claims = {v: 1 as const, by: signer.user, at, subject, from, request, reply, files, questions, decision, error};
	const payload = Buffer.from(`${JSON.stringify(claims)}\n`);
	const sig = Buffer.from(signer.sign(signedBytes(payload))).toString('base64');
	return {
		claims,
		envelope: {payloadType, payload: payload.toString('base64'), signatures: [{keyid: signer.user, sig}]},
	};
}

const refuse = (why: string): Failure => new Failure('invalid', `The receipt ${why}.`);

const isText = (value: unknown): value is string => typeof value === 'string';
const isHash = (value: unknown): boolean => isText(value) && /^[\da-f]{64}$/.test(value);
const isKey = (value: unknown): boolean => isText(value) && isUserKey(value);
const isTime = (value: unknown): boolean =>
	isText(value) && /^\d{4}-\d\d-\d\dT[\d:.]{8,20}(?:Z|\+00:00)$/.test(value) && !Number.isNaN(Date.parse(value));
const isListOf = (value: unknown, isValid: (item: Record<string, unknown>) => boolean): boolean =>
	Array.isArray(value) && value.every(item => isObject(item) && isValid(item));

function isClaims(value: unknown): value is ReceiptClaims {
	if (!isObject(value)) return false;
	const {v, by, at, subject, from, request, reply, files, questions, decision, error} = value;
	return (
		v === 1 &&
		isKey(by) &&
		isTime(at) &&
		isText(subject) &&
		(from === null || isKey(from)) &&
		isHash(request) &&
		isHash(reply) &&
		isListOf(files, file => isText(file.filename) && isHash(file.sha256)) &&
		isListOf(questions, ({prompt, answer}) => isHash(prompt) && (answer === null || isHash(answer))) &&
		(decision === null || decision === 'approve' || decision === 'reject') &&
		(error === null || Number.isInteger(error))
	);
}

/** DSSE lets a signer use either base64 alphabet. This gives the standard one, padded. */
const toStandardBase64 = (text: string): string =>
	text
		.replaceAll('-', '+')
		.replaceAll('_', '/')
		.padEnd(4 * Math.ceil(text.length / 4), '=');

/** A receipt is opened as it arrives, and again each time that its request is judged. */
const knownGood = new QuickLRU<string, true>({maxSize: 1000});

/** `by` is the key that the payload names, so the payload and the signature alone settle the answer. */
function isSignedBy(by: UserKey, payload: Uint8Array, sig: string): boolean {
	const id = `${sha256(payload)} ${sig}`;
	const isGood = knownGood.has(id) || verifyBytes(by, signedBytes(payload), decodeBase64(sig) ?? new Uint8Array());
	if (isGood) knownGood.set(id, true);
	return isGood;
}

/** Checks a receipt's form and signature, and throws a `Failure` unless both are good. It says nothing of who `by` is. */
export function openReceipt(envelope: unknown): Receipt {
	const fields: JsonObject = isObject(envelope) ? envelope : {};
	const {payloadType: type, payload: given, signatures} = fields;
	const payload = isText(given) ? toStandardBase64(given) : undefined;
	const bytes = payload && decodeBase64(payload);
	if (type !== payloadType || !bytes || !Array.isArray(signatures)) throw refuse('is malformed');
	// A seed also signs any one-line nonce that a server sends at login, and that must never pass for a receipt.
	if (bytes.at(-1) !== 0x0a) throw refuse('lacks its final newline');
	const claims = parseObject(bytes);
	if (!isClaims(claims)) throw refuse('has a missing or malformed field');
	const sigs = signatures
		.slice(0, maxSignatures)
		.flatMap(each => (isObject(each) && isText(each.sig) ? toStandardBase64(each.sig) : []));
	const sig = sigs.find(each => isSignedBy(claims.by, bytes, each));
	if (sig === undefined) throw refuse('has a bad signature');
	return {claims, envelope: {payloadType, payload, signatures: [{keyid: claims.by, sig}]}};
}

/** As `openReceipt`, and gives nothing where that throws. */
export const validReceipt = (envelope: unknown): Receipt | undefined => attempt(() => openReceipt(envelope));

const sameLists = <T>(a: readonly T[], b: readonly T[], isSame: (a: T, b: T) => boolean): boolean =>
	a.length === b.length && a.every((item, index) => isSame(item, b[index] as T));

/** The first field in which a receipt differs from the facts. */
export function mismatchOf(claims: ReceiptClaims, facts: ReceiptFacts): keyof ReceiptFacts | undefined {
	const matches: Record<keyof ReceiptFacts, boolean> = {
		request: claims.request === facts.request,
		reply: claims.reply === facts.reply,
		files: sameLists(claims.files, facts.files, (a, b) => a.filename === b.filename && a.sha256 === b.sha256),
		questions: sameLists(claims.questions, facts.questions, (a, b) => a.prompt === b.prompt && a.answer === b.answer),
		subject: claims.subject === facts.subject,
		// A relay may have dropped the request's header.
		from: claims.from === null || claims.from === facts.from,
		error: claims.error === facts.error,
	};
	return (Object.keys(matches) as (keyof ReceiptFacts)[]).find(field => !matches[field]);
}

/** Like `openReceipt`, and also throws unless the receipt is about exactly these facts. */
export function verifyReceipt(envelope: unknown, facts: ReceiptFacts): Receipt {
	const receipt = openReceipt(envelope);
	const field = mismatchOf(receipt.claims, facts);
	if (field) throw refuse(`does not match in its "${field}"`);
	return receipt;
}
