import type {Agent} from '../protocol/agent.js';
import {Failure, RequestRejectedError} from '../protocol/failure.js';
import {type AgentId, formatAgentId} from './agent-id.js';
import {type Arrival, compareStamp, headersOf, isSignedSubject} from './arrival.js';
import {defaultReplayWindowMs} from './nonces.js';
import {hasGoodSignature, readSenderHeader} from './sender-header.js';

type Named = {readonly id: AgentId; readonly name?: string};

type Proved = {
	readonly isAttested: boolean;
	/** With `id.user`, it tells one signed message from any other. */
	readonly nonce: string;
	/** In milliseconds since 1970, by the signer's clock. */
	readonly signedAt: number;
};

/** Who sent a request. `name` is never signed, whatever the trust. */
export type Sender = (
	| ({readonly trust: 'verified'} & Named & Proved)
	| ({readonly trust: 'claimed'} & Named)
	| {readonly trust: 'unsigned'}
) & {
	/** The agent that registered with a verified sender's ID. It authorizes nothing. */
	resolve(): Promise<Agent | undefined>;
};

export type VerifyOptions = {
	/** The export's `account_token_position`, counted from 1. */
	readonly accountTokenPosition?: number;
	/** Checks senders against `Nats-Request-Info`. Sound only if no client in this account can reach the endpoint. */
	readonly operatorAttested?: boolean;
	/** How far `ts` may be from now. The default is 30 s. */
	readonly replayWindowMs?: number;
	/** Whether a live message is a replay. Recording its nonce is up to you. */
	readonly nonceSeen?: (user: string, nonce: string) => boolean;
	readonly resolveAgent?: (id: AgentId) => Promise<Agent | undefined>;
};

const nobody = async (): Promise<undefined> => undefined;

export const unsigned = (): Sender => ({trust: 'unsigned', resolve: nobody});

// One description for every failed check, so that a forger learns nothing from it.
export const rejected = (code: 401 | 403): Error => new RequestRejectedError(code, 'sender rejected');

export function checkVerifyOptions(options: VerifyOptions): void {
	for (const name of ['accountTokenPosition', 'replayWindowMs'] as const) {
		const value = options[name] ?? 1;
		if (!Number.isInteger(value) || value < 1) throw new Failure('invalid', `${name} must be a whole number above 0.`);
	}
}

/**
 * Checks one message's `Agent-Sender` header, and keeps no state. For a `stored` message, age and replay do not count.
 * Throws a `RequestRejectedError`: 400 for a malformed header, and 401 for a signature that does not hold.
 */
export function verifySender(message: Arrival, mode: 'live' | 'stored', options: VerifyOptions = {}): Sender {
	if (mode !== 'live' && mode !== 'stored') throw new Failure('invalid', 'The mode must be "live" or "stored".');
	checkVerifyOptions(options);
	const headers = headersOf(message);
	const header = readSenderHeader(headers);
	if (!header) return unsigned();
	const {account, user, name, proof} = header;
	const id = {account, user};
	if (!proof) return {trust: 'claimed', id, name, resolve: nobody};

	const {replayWindowMs = defaultReplayWindowMs, accountTokenPosition, operatorAttested, resolveAgent} = options;
	const {nonce} = proof;
	const signedAt = Date.parse(proof.ts);
	const stamp = operatorAttested ? compareStamp(headers, id) : 'absent';
	const isGood =
		(mode === 'stored' || (Math.abs(Date.now() - signedAt) <= replayWindowMs && !options.nonceSeen?.(user, nonce))) &&
		isSignedSubject(proof.sub, message.subject, account, accountTokenPosition) &&
		stamp !== 'disagrees' &&
		hasGoodSignature(header, message.data);
	if (!isGood) throw rejected(401);
	const isAttested = stamp === 'agrees' || Boolean(operatorAttested && accountTokenPosition);
	return {trust: 'verified', id, name, isAttested, nonce, signedAt, resolve: async () => resolveAgent?.(id)};
}

/** A sender's ID with what it proves, in the words of the official SDKs. The unsigned `name` is left out. */
export function formatSender(sender: Sender | undefined): string {
	if (!sender || sender.trust === 'unsigned') return '(no sender)';
	const isHalfProved = sender.trust === 'verified' && !sender.isAttested;
	return `${formatAgentId(sender.id)} (${isHalfProved ? 'verified user, claimed account' : sender.trust})`;
}
