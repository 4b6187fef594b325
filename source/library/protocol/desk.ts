// What passes between a desk and the consoles of its members. A desk's own callers see none of it.
import * as v from 'valibot';
import type {Signer} from '../identity/keys.js';
import {type ReceiptClaims, signReceipt, validReceipt} from '../identity/receipt.js';
import {sha256} from '../identity/reply-digest.js';
import {timestamp} from '../identity/sender-header.js';
import type {Envelope} from './envelope.js';
import {asksForDecision, hasCallId} from './extensions.js';
import {isObject, parseObject, toBytes} from './json.js';

const short = v.pipe(v.string(), v.maxLength(300));
const time = v.pipe(
	short,
	v.check(text => !Number.isNaN(Date.parse(text))),
);

const deskField = v.strictObject({
	address: short,
	/** The caller, by the desk's word. */
	from: v.strictObject({
		trust: v.picklist(['verified', 'claimed', 'unsigned']),
		id: v.optional(short),
		address: v.optional(short),
		has_call_id: v.boolean(),
	}),
	since: time,
	until: time,
});

export type DeskField = v.InferOutput<typeof deskField>;

/** Set for a request that a desk passes on. A desk passes on nothing whose answer lets something go ahead. */
export function deskOf(envelope: Envelope): DeskField | undefined {
	const {desk, expect} = envelope.extras;
	const isPlain = hasCallId(envelope) && !asksForDecision(envelope) && expect === undefined;
	return isPlain && v.is(deskField, desk) ? desk : undefined;
}

const actKinds = ['take', 'pass', 'say', 'ask', 'decline'] as const;
const act = v.object({id: short, kind: v.picklist(actKinds), text: v.string()});

/** Something that a member does short of replying. It is spelt out, since the library's declarations can import no valibot. */
export type Act = {id: string; kind: (typeof actKinds)[number]; text: string};

/** Its receipt names another hash than the request's, so that it can never pass for that of a reply. */
const actsOn = (request: string): string => sha256(`act ${request}`);

export function encodeAct(
	given: Act,
	signer: Signer,
	{request, subject}: {request: string; subject: string},
): Uint8Array {
	const text = JSON.stringify(given);
	const facts = {request: actsOn(request), subject, reply: sha256(text), at: timestamp()};
	const {envelope} = signReceipt(signer, {...facts, from: null, files: [], questions: [], decision: null, error: null});
	return toBytes(JSON.stringify({type: 'act', data: {act: text, receipt: envelope}}));
}

/** An act on this request with its signer's claims, or nothing unless the signature is good. */
export function openAct(data: unknown, request: string): {act: Act; claims: ReceiptClaims} | undefined {
	if (!isObject(data) || typeof data.act !== 'string') return undefined;
	const claims = validReceipt(data.receipt)?.claims;
	if (claims?.request !== actsOn(request) || claims.reply !== sha256(data.act)) return undefined;
	const parsed = v.safeParse(act, parseObject(data.act));
	return parsed.success ? {act: parsed.output, claims} : undefined;
}

const notice = v.object({
	/**
	 * Beyond the acts: `lost` is a member who had taken it and is out of reach, `answer` is the caller's to a question, and
	 * `reply` and `end` come last.
	 */
	kind: v.picklist([...actKinds, 'lost', 'answer', 'reply', 'end']),
	/** The member's key. */
	by: v.optional(short),
	/** The ID of the act, or the signature of the reply that was passed on. */
	id: v.optional(short),
	text: v.optional(v.string(), ''),
	attachments: v.optional(v.array(v.unknown())),
});

/** One step in what has happened to a request. Each member gets them all, in order. */
export type Notice = v.InferOutput<typeof notice>;

export const encodeNotice = (number: number, given: Notice): Uint8Array =>
	toBytes(JSON.stringify({type: 'notice', number, ...given}));

/** Nothing unless it is the notice with this number. One of a kind that we do not know is null. */
export function decodeNotice(payload: Uint8Array, number: number): Notice | null | undefined {
	const fields = parseObject(payload);
	if (fields?.type !== 'notice' || fields.number !== number) return undefined;
	const result = v.safeParse(notice, fields);
	return result.success ? result.output : null;
}
