import {hash, randomBytes} from 'node:crypto';
import {Failure, ProtocolError} from '../protocol/failure.js';
import {parseObject} from '../protocol/json.js';
import {type AgentId, type BoundIdentity, toAgentId} from './agent-id.js';
import {isSignature, signText, verifyText} from './keys.js';

export const senderHeaderName = 'Agent-Sender';

type Signed = {readonly sub: string; readonly ts: string; readonly nonce: string};

export type SenderHeader = AgentId & {readonly name?: string; readonly proof?: Signed & {readonly sig: string}};

const maxValueBytes = 2048;
const framingBytes = `NATS/1.0\r\n${senderHeaderName}: \r\n\r\n`.length;

export const maxSenderHeaderBytes = maxValueBytes + framingBytes;

/** What the header costs against `max_payload`. */
export const headerBlockBytes = (value: string): number => Buffer.byteLength(value) + framingBytes;

export const timestamp = (ms = Date.now()): string => new Date(ms).toISOString().replace(/\.\d+Z$/, 'Z');

export const malformedHeader = (): ProtocolError => new ProtocolError(`malformed ${senderHeaderName} header`);

const isName = (text: string): boolean => text.length <= 64 && !/[\p{Cc}\p{Cs}\u2028\u2029]/u.test(text);
const isSubject = (text: string): boolean => /^[^\s\p{Cc}.]+(?:\.[^\s\p{Cc}.]+)*$/u.test(text);
const isNonce = (text: string): boolean => /^[\w-]{1,64}$/.test(text);

function isTimestamp(text: string): boolean {
	const ms = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z$/.test(text) ? Date.parse(text) : Number.NaN;
	// Date.parse reads 30 February as a day in March.
	return !Number.isNaN(ms) && timestamp(ms).startsWith(text.slice(0, 19));
}

function signedText({account, user}: AgentId, {sub, ts, nonce}: Signed, payload: Uint8Array): string {
	const digest = hash('sha256', payload);
	return `AGENT-SENDER-V1\n${account}\n${user}\n${sub}\n${ts}\n${nonce}\n${digest}\n`;
}

/** The header's value for one message. Sign afresh for each publish: a receiver accepts it once. */
export function signSender(
	identity: BoundIdentity,
	message: {readonly sub: string; readonly payload: Uint8Array; readonly ts?: string; readonly nonce?: string},
): string {
	const {account, name, signer} = identity;
	const {sub, payload, ts = timestamp(), nonce = randomBytes(16).toString('base64url')} = message;
	if (!account) throw new Failure('invalid', "Signing needs the signer's account. Pass {signer, account}.");
	if (name !== undefined && !isName(name)) {
		throw new Failure('invalid', "A sender's name must be one line of at most 64 characters.");
	}

	const {user} = signer;
	const sig = signText(signer, signedText({account, user}, {sub, ts, nonce}, payload));
	const value = JSON.stringify({v: 1, account, user, name, sub, ts, nonce, sig});
	if (!isSubject(sub) || Buffer.byteLength(value) > maxValueBytes) {
		throw new Failure(
			'invalid',
			'This subject cannot be signed: it is too long, or has an empty token or white space.',
		);
	}

	return value;
}

/** The header's value for a heartbeat, whose signature must carry the payload's own time. */
export function signHeartbeat(identity: BoundIdentity, subject: string, payload: Uint8Array): string {
	const ts = parseObject(payload)?.ts;
	if (typeof ts === 'string' && isTimestamp(ts)) return signSender(identity, {sub: subject, payload, ts});
	throw new Failure('invalid', 'A heartbeat is JSON with a UTC time in "ts", such as 2026-01-31T12:00:00Z.');
}

function optional(value: unknown, isValid: (text: string) => boolean): string | undefined {
	if (value === undefined || (typeof value === 'string' && isValid(value))) return value;
	throw malformedHeader();
}

/** Checks syntax only. Gives nothing for an absent header or an unknown version, and throws for a malformed one. */
export function readSenderHeader(
	headers: Readonly<Record<string, readonly string[]>> | undefined,
): SenderHeader | undefined {
	const [value, ...others] = headers?.[senderHeaderName] ?? [];
	if (value === undefined) return undefined;
	const fields = others.length === 0 && Buffer.byteLength(value) <= maxValueBytes ? parseObject(value) : undefined;
	if (typeof fields?.v !== 'number') throw malformedHeader();
	if (fields.v !== 1) return undefined;

	const id = toAgentId(fields.account, fields.user);
	if (!id) throw malformedHeader();
	const name = optional(fields.name, isName);
	const sub = optional(fields.sub, isSubject);
	const ts = optional(fields.ts, isTimestamp);
	const nonce = optional(fields.nonce, isNonce);
	const sig = optional(fields.sig, isSignature);
	const claim = name === undefined ? id : {...id, name};
	if (sig === undefined) return claim;
	if (!sub || !ts || !nonce) throw malformedHeader();
	return {...claim, proof: {sub, ts, nonce, sig}};
}

/** Judges the signature alone. Whether `sub`, `ts` and `nonce` are acceptable is the receiver's to check. */
export function hasGoodSignature(header: SenderHeader, payload: Uint8Array): boolean {
	const {proof, user} = header;
	return proof !== undefined && verifyText(user, signedText(header, proof, payload), proof.sig);
}
