import {Tracker, type TrackerEvent} from '../caller/tracker.js';
import type {Connection} from '../connection/connect.js';
import {listen, type Message} from '../connection/messages.js';
import {ConnectionState} from '../connection/state.js';
import {senderHeaderName} from '../identity/sender-header.js';
import type {Agent, Metadata} from '../protocol/agent.js';
import {attempt, Failure} from '../protocol/failure.js';
import {parseObject} from '../protocol/json.js';
import {formatAddress, isPublishable, isStandardSubject, subjectFor} from '../protocol/subjects.js';
import type {Addressee} from './ballot.js';
import type {AddressNews} from './confirm-options.js';
import {HeardContent} from './evidence.js';
import {type Asking, RepeatedRequest} from './repeated-request.js';
import {isVisitorName} from './visitor.js';

const peopleBeats = 'agents.hb.human.*.*';

type Options = Asking & {
	/** A started tracker on the same connection, if there is one already. */
	readonly tracker?: Tracker;
	/** Whether somebody whose answer is still wanted could be at this address. */
	awaits(addressee: Addressee): boolean;
	onNews(news: AddressNews): void;
};

/** Keeps one request in front of everyone who is awaited, wherever and whenever they appear on the bus. */
export class Recipients {
	/** By subject, the calls that wait for an answer. */
	readonly #open = new Map<string, {readonly addressee: Addressee; readonly call: RepeatedRequest}>();
	/** Those, and the calls that have been withdrawn and still listen. */
	readonly #calls = new Set<RepeatedRequest>();
	/** The instances that last said that their person is away. */
	readonly #away = new Set<string>();
	readonly #heard = new HeardContent();
	readonly #tracker: Tracker;
	readonly #cleanups: (() => void)[] = [];
	#withdrawal?: Promise<unknown>;

	constructor(
		private readonly nc: Connection,
		private readonly options: Options,
	) {
		this.#tracker = options.tracker ?? new Tracker(nc);
	}

	/** Those who had the request when our link broke and have been silent since: a key, or else an address. */
	get unheard(): string[] {
		return [...this.#open.values()].flatMap(({addressee, call}) =>
			[...call.holders.unheard].map(key => key || addressee.address),
		);
	}

	/** Whether anyone who said that they have the request has yet to let go of it. */
	get isHeld(): boolean {
		return [...this.#calls].some(({holders}) => holders.hasKnownKey);
	}

	start(): void {
		const {tracker, onFailure} = this.options;
		this.#cleanups.push(this.#tracker.on(event => attempt(() => this.#onTracker(event), onFailure)));
		this.#cleanups.push(listen(this.nc, peopleBeats, message => attempt(() => this.#onBeat(message), onFailure)));
		if (!tracker) this.#tracker.start().catch(onFailure);
		this.#askEveryone();
	}

	/** Sends the request again without waiting out the pause, to one subject or to all. */
	sendNow(subject?: string): void {
		for (const [each, {call}] of this.#open) if (each === (subject ?? each)) call.sendNow();
	}

	sendNotices(): void {
		for (const call of this.#calls) call.sendNotices();
	}

	/** Whether this key has lately said that it has the request at this subject. */
	isPresent(key: string, subject: string): boolean {
		return this.#open.get(subject)?.call.holders.isPresent(key) === true;
	}

	/** Withdraws the request where nobody is awaited any more, and asks whoever is missing. */
	update(reason: string): void {
		for (const [subject, {addressee, call}] of this.#open) {
			const there = [addressee, ...this.#tracker.at(addressee.address).map(({agent}) => agent)];
			if (there.some(each => this.options.awaits(each))) continue;
			this.#open.delete(subject);
			void call.withdraw(reason);
		}

		this.#askEveryone();
	}

	/**
	 * Withdraws the request everywhere, and listens on until `stop`. With `hearsAll`, that waits a moment for those who
	 * had the request to let go of it, so that whatever they sent before has arrived.
	 */
	withdraw(reason: string, {hearsAll = false} = {}): void {
		for (const cleanup of this.#cleanups.splice(0)) cleanup();
		if (!this.options.tracker) this.#tracker.stop();
		this.#withdrawal = Promise.all([...this.#calls].map(call => call.withdraw(reason, {hearsAll})));
	}

	/** Stops listening, once the withdrawal has gone out. */
	async stop(): Promise<void> {
		await this.#withdrawal;
		await Promise.all([...this.#calls].map(call => call.stop()));
		// The process may exit next, and a notice is not waited for.
		if (this.#calls.size > 0) await ConnectionState.of(this.nc).confirm();
	}

	#onTracker(event: TrackerEvent): void {
		if (event.type === 'problem') {
			if (event.kind === 'denied') throw new Failure('unreachable', event.message, 'denied');
			return;
		}

		const {agent, liveness, extras} = event.instance;
		if (!this.options.awaits(agent)) return;
		const isBack = extras.availability !== 'away' && this.#away.delete(agent.instanceId);
		if (extras.availability === 'away') this.#away.add(agent.instanceId);
		if (liveness === 'online' && (event.type === 'liveness' || isBack)) this.#askAgent(agent, {hasArrived: true});
	}

	/** An impostor can answer discovery under a person's instance ID, and so hide their record. Their beats still come. */
	#onBeat({subject, headers, data}: Message): void {
		const [, , agent = '', owner = '', name = ''] = subject.split('.');
		const parts = {agent, owner, name};
		if (this.#open.has(subjectFor('prompt', parts))) return;
		const key = parseObject(headers?.[senderHeaderName]?.[0] ?? '')?.user;
		const signingKey = parseObject(data)?.signing_nkey;
		const metadata: Metadata = {
			...(typeof key === 'string' && {user_nkey: key}),
			...(typeof signingKey === 'string' && {signing_nkey: signingKey}),
		};
		this.#ask(subjectFor('prompt', parts), {address: formatAddress(parts), agent, metadata});
	}

	#askEveryone(): void {
		for (const {agent, liveness} of this.#tracker.instances) if (liveness !== 'offline') this.#askAgent(agent);
	}

	/** A subject other than the standard one is only the record's word, which could send the request to anyone. */
	#askAgent(agent: Agent, {hasArrived = false} = {}): void {
		if (!agent.prompt || !isStandardSubject(agent.prompt.subject, agent)) return;
		const call = hasArrived ? this.#open.get(agent.prompt.subject)?.call : undefined;
		call?.holders.onArrival();
		call?.sendNow();
		this.#ask(agent.prompt.subject, agent);
	}

	#ask(subject: string, addressee: Addressee): void {
		const {awaits, onNews, onFailure} = this.options;
		if (this.#withdrawal || this.#open.has(subject) || !awaits(addressee) || !isPublishable(subject)) return;
		const {address} = addressee;
		// A visitor comes and goes each time that someone looks at their inbox, which is no news.
		const isVisitor = isVisitorName(subject.slice(subject.lastIndexOf('.') + 1));
		const tell = (news: AddressNews): void => (isVisitor ? undefined : onNews(news));
		const call: RepeatedRequest = new RepeatedRequest(this.nc, this.options, {
			subject,
			heard: this.#heard,
			takesRepeats: () => this.#tracker.at(address).some(({agent}) => agent.prompt?.extensions.includes('receipt')),
			onNote: text => attempt(() => tell({type: 'note', address, text}), onFailure),
			onNobody: () => isVisitor && call.holders.isEmpty && this.#forget(subject, call),
		});
		this.#open.set(subject, {addressee, call});
		this.#calls.add(call);
		tell({type: 'asked', address});
	}

	#forget(subject: string, call: RepeatedRequest): void {
		if (this.#open.get(subject)?.call === call) this.#open.delete(subject);
		this.#calls.delete(call);
		void call.withdraw('no longer needed');
		void call.stop();
	}
}
