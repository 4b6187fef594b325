import {checkSize} from '../../library/caller/request.js';
import type {TrackerEvent} from '../../library/caller/tracker.js';
import {maxPayloadOf} from '../../library/connection/delivery.js';
import {sha256} from '../../library/identity/reply-digest.js';
import type {Agent} from '../../library/protocol/agent.js';
import {encodeEnvelope} from '../../library/protocol/envelope.js';
import {newCallId} from '../../library/protocol/extensions.js';
import {Failure} from '../../library/protocol/failure.js';
import {isPublishable} from '../../library/protocol/subjects.js';
import type {BusConnection} from '../bus/bus.js';
import {hasStandardSubject} from '../bus/filter.js';
import {Call} from '../calls/call.js';
import type {Outgoing} from '../calls/source.js';
import {readFiles} from '../files/attachments.js';
import {DecisionRequest, type Question} from './decision-request.js';
import type {Evidence} from './evidence.js';
import type {Quorum, Result} from './quorum.js';

export type News =
	| {readonly type: 'asked'; readonly address: string}
	/** `text` may quote whoever answered. */
	| {readonly type: 'note'; readonly address: string; readonly text: string}
	| {readonly type: 'decided'; readonly evidence: Evidence};

type Options = Outgoing & {readonly quorum: Quorum; readonly withinMs: number; onNews?(news: News): void};

type Asking = {readonly agent: Agent; readonly request: DecisionRequest};

/** Puts one question to several people, each in a call of their own, until enough have decided or time is up. */
export class Confirmation {
	readonly question: Question;
	readonly quorum: Quorum;
	/** Every decision that counted. */
	readonly evidence: Evidence[] = [];
	/** On the monotonic clock. */
	readonly deadline: number;
	/** Settles once the other requests have been withdrawn. */
	readonly ended: Promise<Result>;
	/** By subject, the calls that are open. */
	readonly #asking = new Map<string, Asking>();
	readonly #all: DecisionRequest[] = [];
	readonly #away = new Set<string>();
	#finish?: (reason: string, failure?: unknown) => void;
	#isDiscovered = false;

	constructor(
		private readonly connection: BusConnection,
		private readonly options: Options,
	) {
		const {nc, tracker, discovered} = connection;
		const {text, files, quorum, withinMs} = options;
		const callId = newCallId();
		const attachments = readFiles(files, maxPayloadOf(nc));
		const payload = encodeEnvelope({prompt: text, attachments, extras: {call_id: callId, confirm: true}});
		checkSize(payload.length, maxPayloadOf(nc));
		this.question = {callId, payload, digest: sha256(payload)};
		this.quorum = quorum;
		this.deadline = performance.now() + withinMs;

		const timer = setTimeout(() => this.withdraw('not decided in time'), withinMs);
		const stopTracking = tracker.on(event => this.#onTracker(event));
		this.ended = new Promise<{reason: string; failure?: unknown}>(resolve => {
			this.#finish = (reason, failure) => {
				this.#finish = undefined;
				resolve({reason, failure});
			};
		}).then(async ({reason, failure}) => {
			clearTimeout(timer);
			stopTracking();
			await Promise.all(this.#all.map(request => request.withdraw(reason)));
			if (failure) throw failure;
			return quorum.result;
		});
		this.#askEveryone();
		void discovered.then(() => {
			this.#isDiscovered = true;
			this.#askEveryone();
		});
	}

	/** Ends it undecided. The people who were asked see the reason. */
	withdraw(reason: string): void {
		this.#finish?.(reason);
	}

	#onTracker(event: TrackerEvent): void {
		if (event.type === 'problem') {
			if (event.kind === 'denied')
				this.#finish?.('the caller failed', new Failure('unreachable', event.message, 'denied'));
			return;
		}

		const {agent, liveness, extras} = event.instance;
		if (this.quorum.undecidedAt(agent).length === 0) return;
		const isBack = extras.availability !== 'away' && this.#away.delete(agent.instanceId);
		if (extras.availability === 'away') this.#away.add(agent.instanceId);
		if (liveness === 'online' && (event.type === 'liveness' || isBack)) this.#ask(agent, {isNudge: true});
	}

	#askEveryone(): void {
		for (const {agent, liveness} of this.connection.tracker.instances) if (liveness !== 'offline') this.#ask(agent);
	}

	#ask(agent: Agent, {isNudge = false} = {}): void {
		const {nc, tracker} = this.connection;
		const {question, quorum} = this;
		const {address, prompt} = agent;
		if (!this.#finish || !prompt || quorum.undecidedAt(agent).length === 0 || !isPublishable(prompt.subject)) return;
		const instances = (): Agent[] => tracker.at(address).map(instance => instance.agent);
		// As everywhere, an address means its standard subject if any instance has that.
		if (!hasStandardSubject(agent) && (!this.#isDiscovered || instances().some(hasStandardSubject))) return;
		const open = this.#asking.get(prompt.subject);
		if (open && isNudge) open.request.sendNow();
		if (open) return;

		const takesRepeats = (): boolean => instances().some(each => each.prompt?.extensions.includes('receipt'));
		const request = new DecisionRequest(nc, {subject: prompt.subject, question, quorum, takesRepeats});
		this.#asking.set(prompt.subject, {agent, request});
		this.#all.push(request);
		this.options.onNews?.({type: 'asked', address});
		const call = new Call({id: question.callId, text: this.options.text, files: [], reply: request});
		call.log.read(event => {
			if (event.type === 'warning') this.options.onNews?.({type: 'note', address, text: event.text});
			if (event.type !== 'end') return;
			if (this.#asking.get(prompt.subject)?.request === request) this.#asking.delete(prompt.subject);
			if (request.evidence) this.#count(request.evidence);
			else if (call.failure?.reason !== 'stopped') this.#finish?.('the caller failed', call.failure);
		});
	}

	#count(evidence: Evidence): void {
		const {quorum} = this;
		const {by, decision} = evidence.receipt.claims;
		if (!this.#finish || !decision || !quorum.isNews(by, decision)) return;
		quorum.count(by, decision);
		this.evidence.push(evidence);
		this.options.onNews?.({type: 'decided', evidence});
		if (quorum.result !== 'undecided') {
			this.#finish(quorum.summary);
			return;
		}

		for (const [subject, {agent, request}] of this.#asking) {
			if (this.connection.tracker.at(agent.address).some(each => quorum.undecidedAt(each.agent).length > 0)) continue;
			this.#asking.delete(subject);
			void request.withdraw(`approved by ${quorum.ownerOf(by)?.name}`);
		}

		// Others may share the address at which this person decided.
		this.#askEveryone();
	}
}
