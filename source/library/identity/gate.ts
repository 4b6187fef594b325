import {Failure, RequestRejectedError} from '../protocol/failure.js';
import type {AgentId} from './agent-id.js';
import {type Arrival, compareStamp, headersOf, isSignedSubject} from './arrival.js';
import {NonceCache} from './nonces.js';
import {hasGoodSignature, readSenderHeader} from './sender-header.js';

/** Who sent a request. `name` is never signed, whatever the trust. */
export type Sender = (
	| {readonly trust: 'verified'; readonly id: AgentId; readonly name?: string; readonly isAttested: boolean}
	| {readonly trust: 'claimed'; readonly id: AgentId; readonly name?: string}
	| {readonly trust: 'unsigned'}
) & {
	/** The address of the agent that registered with a verified sender's ID. It authorizes nothing. */
	resolve(): Promise<string | undefined>;
};

export type SenderGateOptions = {
	readonly minSenderTrust?: 'any' | 'signed';
	/** Runs last, for every sender that the checks let through, unverified ones included. */
	readonly acceptSender?: (sender: Sender) => boolean | Promise<boolean>;
	/** The export's `account_token_position`, counted from 1. */
	readonly accountTokenPosition?: number;
	/** Checks senders against `Nats-Request-Info`. Sound only if no client in this account can reach the endpoint. */
	readonly operatorAttested?: boolean;
	/** How far `ts` may be from now. The default is 30 s. */
	readonly replayWindowMs?: number;
	readonly resolveAgent?: (id: AgentId) => Promise<string | undefined>;
	/** Hears what callers must not: a hook's exception, or that the nonce cache is full. */
	readonly onError?: (error: unknown) => void;
};

const nobody = async (): Promise<undefined> => undefined;
const unsigned = (): Sender => ({trust: 'unsigned', resolve: nobody});

// One description for every failed check, so that a forger learns nothing from it.
const rejected = (code: 401 | 403): Error => new RequestRejectedError(code, 'sender rejected');
const signatureRequired = (): Error => new RequestRejectedError(401, 'signature required');

/** Verifies `Agent-Sender` headers and applies a host's policy. Use one gate for all endpoints of an instance. */
export class SenderGate {
	readonly #options: SenderGateOptions;
	readonly #nonces = new NonceCache(() =>
		this.#report(new Error('The nonce cache is full, so a replay of an older request could pass.')),
	);

	constructor(options: SenderGateOptions = {}) {
		for (const name of ['accountTokenPosition', 'replayWindowMs'] as const) {
			const value = options[name] ?? 1;
			if (!Number.isInteger(value) || value < 1)
				throw new Failure('invalid', `${name} must be a whole number above 0.`);
		}

		this.#options = options;
	}

	/** Rejects with the `RequestRejectedError` that the caller should get. */
	async admit(request: Arrival): Promise<Sender> {
		const {minSenderTrust = 'any', acceptSender} = this.#options;
		const sender = this.#identify(request);
		const isVerified = sender.trust === 'verified';
		if (minSenderTrust !== 'any' && !isVerified) throw signatureRequired();
		try {
			if (!acceptSender || (await acceptSender(sender))) return sender;
		} catch (error) {
			this.#report(error);
			throw new RequestRejectedError(500, 'server error');
		}

		throw isVerified ? rejected(403) : signatureRequired();
	}

	/** For `status`, which is never refused. */
	classify(request: Arrival): Sender {
		try {
			return this.#identify(request);
		} catch {
			return unsigned();
		}
	}

	/** For an answer or a cancel. No export rewrites an inbox, so its subject must be signed as it is. */
	isSignedBy(user: string, message: Arrival): boolean {
		try {
			const sender = this.#identify(message, {replayWindowMs: this.#options.replayWindowMs});
			return sender.trust === 'verified' && sender.id.user === user;
		} catch {
			return false;
		}
	}

	/** Synchronous, so that two copies of a request cannot both find their nonce unseen. */
	#identify(request: Arrival, options = this.#options): Sender {
		const headers = headersOf(request);
		const header = readSenderHeader(headers);
		if (!header) return unsigned();
		const {account, user, name, proof} = header;
		const id = {account, user};
		if (!proof) return {trust: 'claimed', id, name, resolve: nobody};

		const {replayWindowMs = 30_000, accountTokenPosition, operatorAttested} = options;
		const now = Date.now();
		const signedAt = Date.parse(proof.ts);
		const stamp = operatorAttested ? compareStamp(headers, id) : 'absent';
		const key = `${user}.${proof.nonce}`;
		const isGood =
			Math.abs(now - signedAt) <= replayWindowMs &&
			isSignedSubject(proof.sub, request.subject, account, accountTokenPosition) &&
			stamp !== 'disagrees' &&
			!this.#nonces.has(key, now) &&
			hasGoodSignature(header, request.data);
		if (!isGood) throw rejected(401);
		this.#nonces.add(key, signedAt + replayWindowMs);
		return {trust: 'verified', id, name, isAttested: stamp === 'agrees', resolve: () => this.#resolve(id)};
	}

	async #resolve(id: AgentId): Promise<string | undefined> {
		try {
			return await this.#options.resolveAgent?.(id);
		} catch (error) {
			this.#report(error);
			return undefined;
		}
	}

	#report(error: unknown): void {
		try {
			this.#options.onError?.(error);
		} catch {
			// A broken logger must not change what the caller is told.
		}
	}
}
