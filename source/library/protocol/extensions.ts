// Cancel, checkpoints and receipts are ours, beyond protocol 0.3. A host uses them only for a request that has a `call_id`.
import {randomBytes} from 'node:crypto';
import {shortKey} from '../identity/keys.js';
import type {Envelope} from './envelope.js';
import {RequestRejectedError} from './failure.js';
import {parseObject, toBytes} from './json.js';

const maxReasonLength = 1000;

export const newCallId = (): string => randomBytes(16).toString('hex');

export const isCallId = (value: unknown): value is string => typeof value === 'string' && /^[\w-]{22,64}$/.test(value);

export const hasCallId = ({extras}: Envelope): boolean => isCallId(extras.call_id);

/** Whether a request asks for a decision: approve or reject. */
export const asksForDecision = (envelope: Envelope): boolean => hasCallId(envelope) && envelope.extras.confirm === true;

/** Whether the caller has a stream store the reply, so that it may leave and come back. */
export const isKept = (envelope: Envelope): boolean => hasCallId(envelope) && envelope.extras.kept === true;

export const encodeCancel = (reason: string): Uint8Array =>
	toBytes(JSON.stringify({type: 'cancel', reason: reason.slice(0, maxReasonLength)}));

/** The reason, or nothing if the message is no cancel. */
export function decodeCancel(payload: Uint8Array): string | undefined {
	const {type, reason} = parseObject(payload) ?? {};
	if (type !== 'cancel') return undefined;
	return typeof reason === 'string' ? reason.slice(0, maxReasonLength) : '';
}

export const encodeDecided = (receipt: unknown): Uint8Array => toBytes(JSON.stringify({type: 'decided', receipt}));

/** The receipt, not yet checked, or nothing if the message is of another kind. */
export function decodeDecided(payload: Uint8Array): unknown {
	const {type, receipt} = parseObject(payload) ?? {};
	return type === 'decided' ? receipt : undefined;
}

/**
 * The mark, in its metadata and its heartbeats, of a person who joins the bus only for a moment to be asked for
 * decisions. Such a visitor is no part of the fleet.
 */
export const visitorMark = {takes: 'decisions'} as const;

export const isVisitor = (fields: Readonly<Record<string, unknown>>): boolean => fields.takes === visitorMark.takes;

/** Who cancelled a call by its ID: their verified key, and its name if the host knows one. */
export type Canceller = {readonly key: string; readonly name?: string};

const nameFor = ({key, name}: Canceller): string => (name ? `${name} (${shortKey(key)})` : shortKey(key));

/** What a handler's `signal` is aborted with when its caller or an operator cancels. */
export class CancelledError extends RequestRejectedError {
	override readonly name = 'CancelledError';

	/** `reason` is the caller's text, so treat it as untrusted. `by` is missing for a cancel on the call's own stream. */
	constructor(
		readonly reason: string,
		readonly by?: Canceller,
	) {
		super(409, by ? `cancelled by ${nameFor(by)}` : 'cancelled', {error: 'cancelled', ...(by && {by: by.key})});
	}
}
