import type {Agent} from '../protocol/agent.js';
import {Failure, RequestRejectedError} from '../protocol/failure.js';
import {type AgentId, formatAgentId} from './agent-id.js';
import {type Arrival, compareStamp, headersOf, isSignedSubject} from './arrival.js';
import {defaultReplayWindowMs} from './nonces.js';
import {hasGoodSignature, readSenderHeader, senderHeaderName} from './sender-header.js';

type Named = {readonly id: AgentId; readonly name?: string};

type Proved = {
	readonly isAttested: boolean;
	/** With `id.user`, it tells one signed message from any other. */
	readonly nonce: string;
	/** When it was signed, in milliseconds since 1970 and by the signer's clock. */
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

// One description for every failed check, so that a forger learns nothing from it. The cause stays with the host.
export const rejected = (code: 401 | 403, cause: string): Error =>
	Object.assign(new RequestRejectedError(code, 'sender rejected'), {cause});

export const replayed = (): Error => rejected(401, 'it is a replay');

export function checkVerifyOptions(options: VerifyOptions): void {
	for (const name of ['accountTokenPosition', 'replayWindowMs'] as const) {
		const value = options[name] ?? 1;
		if (!Number.isInteger(value) || value < 1) throw new Failure('invalid', `${name} must be a whole number above 0.`);
	}
}

function checkAge(signedAt: number, replayWindowMs: number): void {
	const offMs = Math.abs(Date.now() - signedAt);
	if (offMs > replayWindowMs) throw rejected(401, `its time is ${Math.ceil(offMs / 1000)} s off this machine's clock`);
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
	if (mode === 'live') {
		checkAge(signedAt, replayWindowMs);
		if (options.nonceSeen?.(user, nonce)) throw replayed();
	}

	if (!isSignedSubject(proof.sub, message.subject, account, accountTokenPosition)) {
		throw rejected(401, 'it was signed for another subject');
	}

	if (stamp === 'disagrees') throw rejected(401, 'the server names another sender');
	if (!hasGoodSignature(header, message.data)) throw rejected(401, 'its signature is wrong');
	const isAttested = stamp === 'agrees' || Boolean(operatorAttested && accountTokenPosition);
	return {trust: 'verified', id, name, isAttested, nonce, signedAt, resolve: async () => resolveAgent?.(id)};
}

/** As `verifySender`, for a header's value that has travelled apart from its message. */
export const verifySenderHeader = (
	value: string,
	message: Arrival,
	mode: 'live' | 'stored',
	options?: VerifyOptions,
): Sender =>
	verifySender(
		{subject: message.subject, data: message.data, headers: {...headersOf(message), [senderHeaderName]: [value]}},
		mode,
		options,
	);

/** A sender's ID with what it proves, in the words of the official SDKs. The unsigned `name` is left out. */
export function formatSender(sender: Sender | undefined): string {
	if (!sender || sender.trust === 'unsigned') return '(no sender)';
	const isHalfProved = sender.trust === 'verified' && !sender.isAttested;
	return `${formatAgentId(sender.id)} (${isHalfProved ? 'verified user, claimed account' : sender.trust})`;
}
