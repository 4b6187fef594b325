import type {Agent} from '../protocol/agent.js';
import {attempt, checkFunctions, checkOptionNames, Failure, RequestRejectedError} from '../protocol/failure.js';
import type {AgentId} from './agent-id.js';
import type {Arrival} from './arrival.js';
import {defaultReplayWindowMs, NonceCache} from './nonces.js';
import {
	checkVerifyOptions,
	rejected,
	replayed,
	type Sender,
	unsigned,
	type VerifyOptions,
	verifySender,
} from './sender.js';

export type SenderGateOptions = Omit<VerifyOptions, 'nonceSeen'> & {
	readonly minSenderTrust?: 'any' | 'signed';
	/** Runs last, for every sender that the checks let through, unverified ones included. */
	readonly acceptSender?: (sender: Sender) => boolean | Promise<boolean>;
	/** For gates that should refuse each other's replays. Each has its own by default. */
	readonly nonceCache?: NonceCache;
	/** Hears what callers must not: a hook's exception, or that the nonce cache is full. */
	readonly onError?: (error: unknown) => void;
};

export const gateOptionNames = [
	'minSenderTrust',
	'acceptSender',
	'replayWindowMs',
	'nonceCache',
	'resolveAgent',
	'accountTokenPosition',
	'operatorAttested',
	'onError',
] as const satisfies (keyof SenderGateOptions)[];

const signatureRequired = (): Error => new RequestRejectedError(401, 'signature required');

/** Verifies `Agent-Sender` headers and applies a host's policy. Use one gate for all endpoints of an instance. */
export class SenderGate {
	readonly #options: SenderGateOptions;
	readonly #nonces: NonceCache;

	constructor(options: SenderGateOptions = {}) {
		checkOptionNames('SenderGate', options, gateOptionNames);
		checkVerifyOptions(options);
		const {replayWindowMs = defaultReplayWindowMs, nonceCache, acceptSender, resolveAgent, onError} = options;
		checkFunctions({acceptSender, resolveAgent, onError});
		this.#options = options;
		this.#nonces = nonceCache ?? new NonceCache({replayWindowMs, onError: error => this.#report(error)});
		if (this.#nonces.replayWindowMs < replayWindowMs) {
			throw new Failure('invalid', 'The nonceCache would forget too soon. Give it the same replayWindowMs.');
		}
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

		throw isVerified ? rejected(403, 'acceptSender refused it') : signatureRequired();
	}

	/** Says who sent a request without refusing anyone, as the status endpoint needs. */
	classify(request: Arrival): Sender {
		return attempt(() => this.#identify(request)) ?? unsigned();
	}

	/**
	 * For an answer or a cancel, whose subject belongs to one question or call. It means the same however late or often it
	 * comes, so its age and nonce do not count. No export rewrites an inbox, so its subject must be signed as it is.
	 */
	isSignedBy(user: string, message: Arrival): boolean {
		const sender = attempt(() => verifySender(message, 'stored'));
		return sender?.trust === 'verified' && sender.id.user === user;
	}

	/** The key that signed a message for its very subject. Throws the `RequestRejectedError` that its sender should get. */
	signerOf(message: Arrival): string {
		const sender = this.#identify(message, {replayWindowMs: this.#options.replayWindowMs});
		if (sender.trust !== 'verified') throw signatureRequired();
		return sender.id.user;
	}

	/** Synchronous, so that two copies of a request cannot both find their nonce unseen. */
	#identify(request: Arrival, options = this.#options): Sender {
		const sender = verifySender(request, 'live', {
			...options,
			nonceSeen: (user, nonce) => this.#nonces.has(user, nonce),
			resolveAgent: id => this.#resolve(id),
		});
		if (sender.trust === 'verified' && !this.#nonces.record(sender.id.user, sender.nonce, sender.signedAt)) {
			throw replayed();
		}

		return sender;
	}

	async #resolve(id: AgentId): Promise<Agent | undefined> {
		try {
			return await this.#options.resolveAgent?.(id);
		} catch (error) {
			this.#report(error);
			return undefined;
		}
	}

	/** A broken logger must not change what the caller is told. */
	#report(error: unknown): void {
		attempt(() => this.#options.onError?.(error));
	}
}
