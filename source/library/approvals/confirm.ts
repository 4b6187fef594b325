import {checkSize} from '../caller/request.js';
import type {Connection} from '../connection/connect.js';
import {maxPayloadOf} from '../connection/delivery.js';
import {ownKeysOf} from '../connection/own-keys.js';
import {Deadline} from '../protocol/deadline.js';
import {encodeDecided, newCallId} from '../protocol/extensions.js';
import {attempt} from '../protocol/failure.js';
import {publishEdge} from '../trace/records.js';
import {encodeTraced} from '../trace/thread.js';
import {Ballot} from './ballot.js';
import {type ConfirmOptions, checkConfirmOptions} from './confirm-options.js';
import type {Evidence} from './evidence.js';
import {type ApprovalVerdict, summaryOf} from './judge.js';
import {writeReceiptFile} from './receipt-file.js';
import {Recipients} from './recipients.js';
import {type ApprovalRequest, readRequest, termsOf} from './request.js';

export type ConfirmResult = ApprovalVerdict & {
	readonly request: ApprovalRequest;
	/** The decisions that arrived, in the order of `rulings`. */
	readonly evidence: readonly Evidence[];
	/** The content of a receipt file, unless nobody decided or an approval was held back. */
	readonly receiptFile?: string;
};

const keyListCheckMs = 1000;

const heldBack = (verdict: ApprovalVerdict, why: string): ApprovalVerdict => ({
	...verdict,
	decision: 'undecided',
	heldBack: `${verdict.approvedBy.join(', ')} approved, but ${why}`,
});

/** Puts one request to several people, each in a call of their own, until it is decided or time is up. */
export class Confirmation {
	readonly callId = newCallId();
	readonly request: ApprovalRequest;
	readonly ballot: Ballot;
	/** Settles once the requests that are still open have been withdrawn. */
	readonly ended: Promise<ConfirmResult>;
	readonly #notices: Uint8Array[] = [];
	readonly #recipients: Recipients;
	readonly #deadline: Deadline;
	/** Why an approval was held back, as it was last told. */
	#toldHeldBack?: string;
	#finish?: (reason: string) => void;
	#failure?: unknown;

	/** Throws, and asks nobody, if the policy cannot be met or the request is too large. */
	constructor(
		nc: Connection,
		private readonly options: ConfirmOptions,
	) {
		const {text, attachments, policy, keys, within, signal} = checkConfirmOptions(options);
		const currentKeys = typeof keys === 'function' ? keys : () => keys;
		const until = new Date(Date.now() + within);
		const terms = termsOf(policy, currentKeys(), ownKeysOf(nc, options.askingKey), until);
		const extras = {...options.extras, call_id: this.callId, confirm: true, terms};
		const limit = maxPayloadOf(nc);
		const {payload, edge} = encodeTraced({prompt: text, attachments, extras}, {trace: options.trace, limit});
		checkSize(payload.length, limit);
		this.request = readRequest(payload);
		this.ballot = new Ballot(this.request, policy, currentKeys);
		this.#recipients = new Recipients(nc, {
			callId: this.callId,
			request: this.request,
			tracker: options.tracker,
			notices: this.#notices,
			awaits: addressee => this.ballot.awaits(addressee),
			mayAnswer: key => this.ballot.keys.admits(this.ballot.verdict.from, key),
			onReceipt: evidence => this.#guarded(() => this.#onReceipt(evidence)) ?? true,
			onHolders: () => this.#guarded(() => this.ballot.verdict.decision === 'approved' && this.#followVerdict()),
			onNews: news => options.onNews?.(news),
			onFailure: error => this.#fail(error),
		});
		this.#deadline = new Deadline(within, () => this.withdraw('not decided in time'));
		if (edge) void publishEdge(nc, edge);
		this.ended = this.#run(signal);
	}

	/** The ballot's verdict, except that no approval passes while somebody's rejection may have been lost. */
	get verdict(): ApprovalVerdict {
		const {verdict, keys} = this.ballot;
		const unheard = verdict.decision === 'approved' ? this.#recipients.unheard : [];
		if (unheard.length === 0) return verdict;
		const names = [...new Set(unheard.map(who => keys.nameOf(who) ?? who))];
		return {
			...heldBack(verdict, `${names.join(', ')} may have rejected it while the connection was broken`),
			undecided: names,
		};
	}

	/** Ends it undecided. The people who were asked see the reason. */
	withdraw(reason: string): void {
		this.#finish?.(reason);
		this.#finish = undefined;
	}

	async #run(signal?: AbortSignal): Promise<ConfirmResult> {
		const {ballot, request} = this;
		const finished = new Promise<{reason: string; isApproved: boolean}>(resolve => {
			this.#finish = reason => resolve({reason, isApproved: this.verdict.decision === 'approved'});
		});
		const onAbort = (): void => this.withdraw(typeof signal?.reason === 'string' ? signal.reason : 'no longer needed');
		const checking = setInterval(() => this.#checkKeyList(), keyListCheckMs);
		signal?.addEventListener('abort', onAbort);
		if (signal?.aborted) onAbort();
		this.#guarded(() => {
			this.#tellWaiting();
			if (this.#finish) this.#recipients.start();
		});

		const {reason, isApproved} = await finished;
		clearInterval(checking);
		this.#deadline.stop();
		signal?.removeEventListener('abort', onAbort);
		this.#recipients.withdraw(reason, {hearsAll: isApproved});
		// A rejection that is on its way still counts.
		await this.#recipients.stop();
		if (ballot.verdict.decision !== 'rejected') {
			if (this.#failure) throw this.#failure;
			ballot.refresh();
		}

		const isLate = this.verdict.decision === 'approved' && (!isApproved || this.#deadline.hasPassed);
		const verdict = isLate ? heldBack(this.verdict, 'too late') : this.verdict;
		const {evidence} = ballot;
		// The file of an approval that was held back would pass `verify`.
		const receiptFile = evidence.length > 0 && !verdict.heldBack ? writeReceiptFile(request, evidence) : undefined;
		return {...verdict, request, evidence, receiptFile};
	}

	#fail(error: unknown): void {
		this.#failure ??= error;
		this.withdraw('the caller failed');
	}

	/** Runs a callback of the bus or a timer. If it throws, the request ends with that error. */
	#guarded<T>(work: () => T): T | undefined {
		return attempt(work, error => this.#fail(error));
	}

	#checkKeyList(): void {
		// Someone may be halfway through editing it. If it is still broken when a receipt arrives, that ends the wait.
		if (!attempt(() => this.ballot.refresh())) return;
		this.#guarded(() => {
			this.#recipients.update(this.#whyNotNeeded());
			this.#tellWaiting();
			this.#followVerdict();
			// A decision that was turned away may count now, and its host gives it again.
			this.#recipients.sendNow();
		});
	}

	#tellWaiting(): void {
		const {verdict, request} = this;
		this.#toldHeldBack = verdict.heldBack;
		this.options.onNews?.({type: 'waiting', verdict, request});
	}

	/** Takes a receipt into the ballot. Returns whether it came from somebody who was asked. */
	#onReceipt(evidence: Evidence): boolean {
		const {subject, decision} = evidence.receipt.claims;
		Deadline.enforceAll();
		// Once the request has ended, a receipt can only take an approval away.
		if (!this.#finish && decision !== 'reject') return true;
		const {ballot} = this;
		const before = ballot.verdict;
		const kind = ballot.add(evidence);
		if (kind === 'new') this.#notices.push(encodeDecided(evidence.receipt.envelope));
		this.#recipients.sendNotices();
		if (ballot.verdict === before) return kind !== 'stray';
		this.#recipients.update(this.#whyNotNeeded());
		if (kind === 'new') this.options.onNews?.({type: 'decided', verdict: this.verdict, evidence});
		else this.#tellWaiting();
		this.#followVerdict();
		// Others may share the address at which this person decided.
		if (kind === 'new' && this.#finish) this.#recipients.sendNow(subject);
		return kind !== 'stray';
	}

	#whyNotNeeded(): string {
		const {verdict} = this.ballot;
		if (verdict.decision === 'rejected') return summaryOf(verdict);
		return verdict.approvedBy.length > 0 ? `approved by ${verdict.approvedBy.join(', ')}` : 'no longer needed';
	}

	#followVerdict(): void {
		const {verdict} = this;
		if (verdict.decision !== 'undecided') this.withdraw(summaryOf(verdict));
		else if (this.#finish && verdict.heldBack !== this.#toldHeldBack) this.#tellWaiting();
	}
}

/**
 * Asks people for a signed decision, and waits until it is approved, rejected, withdrawn or out of time. Go ahead only
 * if `decision` is `approved`. It rejects with a `Failure` if the policy cannot be met or the key list cannot be read.
 */
export const confirm = async (connection: Connection, options: ConfirmOptions): Promise<ConfirmResult> =>
	new Confirmation(connection, options).ended;
