import {checkSize} from '../caller/request.js';
import {Tracker, type TrackerEvent} from '../caller/tracker.js';
import type {Connection} from '../connection/connect.js';
import {maxPayloadOf} from '../connection/delivery.js';
import {listen, type Message} from '../connection/messages.js';
import {ownKeysOf} from '../connection/own-keys.js';
import {senderHeaderName} from '../identity/sender-header.js';
import type {Agent, Metadata} from '../protocol/agent.js';
import {newCallId} from '../protocol/extensions.js';
import {Failure} from '../protocol/failure.js';
import {parseObject} from '../protocol/json.js';
import {formatAddress, isPublishable, isStandardSubject, subjectFor} from '../protocol/subjects.js';
import {publishEdge} from '../trace/records.js';
import {encodeTraced} from '../trace/thread.js';
import {type Addressee, Ballot} from './ballot.js';
import {type ApprovalNews, type ConfirmOptions, checkConfirmOptions} from './confirm-options.js';
import {DecisionRequest} from './decision-request.js';
import {type Evidence, HeardContent} from './evidence.js';
import {type ApprovalVerdict, summaryOf} from './judge.js';
import {writeReceiptFile} from './receipt-file.js';
import {type ApprovalRequest, readRequest, termsOf} from './request.js';
import {isVisitorName} from './visitor.js';

export type ConfirmResult = ApprovalVerdict & {
	readonly request: ApprovalRequest;
	/** The decisions that arrived, in the order of `rulings`. */
	readonly evidence: readonly Evidence[];
	/** The content of a receipt file, unless nobody decided. */
	readonly receiptFile?: string;
};

const peopleBeats = 'agents.hb.human.*.*';
const keyListCheckMs = 1000;

/** Puts one request to several people, each in a call of their own, until it is decided or time is up. */
export class Confirmation {
	readonly callId = newCallId();
	readonly request: ApprovalRequest;
	readonly ballot: Ballot;
	/** Settles once the requests that are still open have been withdrawn. */
	readonly ended: Promise<ConfirmResult>;
	/** By subject, the calls that wait for a decision. */
	readonly #open = new Map<string, {readonly addressee: Addressee; readonly call: DecisionRequest}>();
	readonly #calls = new Set<DecisionRequest>();
	/** The instances that last said that their person is away. */
	readonly #away = new Set<string>();
	readonly #heard = new HeardContent();
	readonly #tracker: Tracker;
	#finish?: (reason: string) => void;
	#failure?: unknown;

	/** Throws, and asks nobody, if the policy cannot be met or the request is too large. */
	constructor(
		private readonly nc: Connection,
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
		this.#tracker = options.tracker ?? new Tracker(nc);
		if (edge) void publishEdge(nc, edge);
		this.ended = this.#run(within, signal);
	}

	/** Ends it undecided. The people who were asked see the reason. */
	withdraw(reason: string): void {
		this.#finish?.(reason);
		this.#finish = undefined;
	}

	async #run(within: number, signal?: AbortSignal): Promise<ConfirmResult> {
		const {ballot, request} = this;
		const finished = new Promise<string>(resolve => {
			this.#finish = resolve;
		});
		const onAbort = (): void => this.withdraw(typeof signal?.reason === 'string' ? signal.reason : 'no longer needed');
		const timers = [
			setTimeout(() => this.withdraw('not decided in time'), within),
			setInterval(() => this.#checkKeyList(), keyListCheckMs),
		];
		const cleanups: (() => void)[] = [];
		signal?.addEventListener('abort', onAbort);
		if (signal?.aborted) onAbort();
		this.#guarded(() => {
			cleanups.push(this.#tracker.on(event => this.#guarded(() => this.#onTracker(event))));
			cleanups.push(listen(this.nc, peopleBeats, message => this.#guarded(() => this.#onBeat(message))));
			if (!this.options.tracker) this.#tracker.start().catch(error => this.#fail(error));
			this.options.onNews?.({type: 'waiting', verdict: ballot.verdict, request});
			this.#askEveryone();
		});

		const reason = await finished;
		for (const timer of timers) clearTimeout(timer);
		for (const cleanup of cleanups) cleanup();
		signal?.removeEventListener('abort', onAbort);
		if (!this.options.tracker) this.#tracker.stop();
		// The calls listen until all are withdrawn, so a rejection that is on its way still counts.
		await Promise.all([...this.#calls].map(call => call.withdraw(reason)));
		await Promise.all([...this.#calls].map(call => call.stop()));
		if (ballot.verdict.decision !== 'rejected') {
			if (this.#failure) throw this.#failure;
			ballot.refresh();
		}

		const {verdict, evidence} = ballot;
		const receiptFile = evidence.length > 0 ? writeReceiptFile(request, evidence) : undefined;
		return {...verdict, request, evidence, receiptFile};
	}

	#fail(error: unknown): void {
		this.#failure ??= error;
		this.withdraw('the caller failed');
	}

	/** Runs a callback of the bus or a timer. If it throws, the request ends with that error. */
	#guarded<T>(work: () => T): T | undefined {
		try {
			return work();
		} catch (error) {
			this.#fail(error);
			return undefined;
		}
	}

	#checkKeyList(): void {
		try {
			if (!this.ballot.refresh()) return;
		} catch {
			// Someone may be halfway through editing it. If it is still broken when a receipt arrives, that ends the wait.
			return;
		}

		this.#guarded(() => {
			this.options.onNews?.({type: 'waiting', verdict: this.ballot.verdict, request: this.request});
			this.#followVerdict();
			// A decision that was turned away may count now, and its host gives it again.
			for (const {call} of this.#open.values()) call.sendNow();
		});
	}

	#onTracker(event: TrackerEvent): void {
		if (event.type === 'problem') {
			if (event.kind === 'denied') this.#fail(new Failure('unreachable', event.message, 'denied'));
			return;
		}

		const {agent, liveness, extras} = event.instance;
		if (!this.ballot.awaits(agent)) return;
		const isBack = extras.availability !== 'away' && this.#away.delete(agent.instanceId);
		if (extras.availability === 'away') this.#away.add(agent.instanceId);
		if (liveness === 'online' && (event.type === 'liveness' || isBack)) this.#askAgent(agent, {isNudge: true});
	}

	/** An impostor can answer discovery under a person's instance ID, and so hide their record. Their beats still come. */
	#onBeat({subject, headers, data}: Message): void {
		const [, , agent = '', owner = '', name = ''] = subject.split('.');
		const key = parseObject(headers?.[senderHeaderName]?.[0] ?? '')?.user;
		const signingKey = parseObject(data)?.signing_nkey;
		const metadata: Metadata = {
			...(typeof key === 'string' && {user_nkey: key}),
			...(typeof signingKey === 'string' && {signing_nkey: signingKey}),
		};
		const parts = {agent, owner, name};
		this.#ask(subjectFor('prompt', parts), {address: formatAddress(parts), agent, metadata});
	}

	#askEveryone(): void {
		for (const {agent, liveness} of this.#tracker.instances) if (liveness !== 'offline') this.#askAgent(agent);
	}

	/** A subject other than the standard one is only the record's word, which could send the request to anyone. */
	#askAgent(agent: Agent, {isNudge = false} = {}): void {
		if (!agent.prompt || !isStandardSubject(agent.prompt.subject, agent)) return;
		if (isNudge) this.#open.get(agent.prompt.subject)?.call.sendNow();
		this.#ask(agent.prompt.subject, agent);
	}

	#ask(subject: string, addressee: Addressee): void {
		if (!this.#finish || this.#open.has(subject) || !this.ballot.awaits(addressee) || !isPublishable(subject)) return;
		const {address} = addressee;
		// A visitor comes and goes each time that someone looks at their inbox, which is no news.
		const isVisitor = isVisitorName(subject.slice(subject.lastIndexOf('.') + 1));
		const tell = (news: ApprovalNews): void => (isVisitor ? undefined : this.options.onNews?.(news));
		const call: DecisionRequest = new DecisionRequest(this.nc, {
			subject,
			callId: this.callId,
			request: this.request,
			heard: this.#heard,
			decisions: this.ballot.evidence,
			takesRepeats: () => this.#tracker.at(address).some(({agent}) => agent.prompt?.extensions.includes('receipt')),
			onReceipt: evidence => this.#guarded(() => this.#onReceipt(subject, evidence)) ?? true,
			onNote: text => this.#guarded(() => tell({type: 'note', address, text})),
			onNobody: () => isVisitor && this.#forget(subject, call),
			onFailure: error => this.#fail(error),
		});
		this.#open.set(subject, {addressee, call});
		this.#calls.add(call);
		tell({type: 'asked', address});
	}

	#forget(subject: string, call: DecisionRequest): void {
		if (this.#open.get(subject)?.call === call) this.#open.delete(subject);
		this.#calls.delete(call);
		void call.withdraw('no longer needed');
		void call.stop();
	}

	/** Takes a receipt into the ballot. Returns whether it came from somebody who was asked. */
	#onReceipt(subject: string, evidence: Evidence): boolean {
		// Once the request has ended, a receipt can only take an approval away.
		if (!this.#finish && evidence.receipt.claims.decision !== 'reject') return true;
		const {ballot} = this;
		const before = ballot.verdict;
		const kind = ballot.add(evidence);
		if (kind === 'new') for (const call of this.#calls) call.forwardDecisions();
		if (ballot.verdict === before) return kind !== 'stray';
		const {verdict} = ballot;
		this.options.onNews?.(
			kind === 'new' ? {type: 'decided', verdict, evidence} : {type: 'waiting', verdict, request: this.request},
		);
		this.#followVerdict();
		// Others may share the address at which this person decided.
		if (kind === 'new' && this.#finish) this.#open.get(subject)?.call.sendNow();
		return kind !== 'stray';
	}

	/** Ends it if it is decided. Otherwise it stops asking those who have approved, and asks whoever is missing. */
	#followVerdict(): void {
		const {ballot} = this;
		if (ballot.verdict.decision !== 'undecided') {
			this.withdraw(summaryOf(ballot.verdict));
			return;
		}

		const {approvedBy} = ballot.verdict;
		for (const [subject, {addressee, call}] of this.#open) {
			const there = [addressee, ...this.#tracker.at(addressee.address).map(({agent}) => agent)];
			if (there.some(each => ballot.awaits(each))) continue;
			this.#open.delete(subject);
			void call.withdraw(approvedBy.length > 0 ? `approved by ${approvedBy.join(', ')}` : 'no longer needed');
		}

		this.#askEveryone();
	}
}

/**
 * Asks people for a signed decision, and waits until it is approved, rejected, withdrawn or out of time. Go ahead only
 * if `decision` is `approved`. It rejects with a `Failure` if the policy cannot be met or the key list cannot be read.
 */
export const confirm = async (connection: Connection, options: ConfirmOptions): Promise<ConfirmResult> =>
	new Confirmation(connection, options).ended;
