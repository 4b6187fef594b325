import {checkSize} from '../../library/caller/request.js';
import type {TrackerEvent} from '../../library/caller/tracker.js';
import {maxPayloadOf} from '../../library/connection/delivery.js';
import {listen, type Message} from '../../library/connection/messages.js';
import {sha256} from '../../library/identity/reply-digest.js';
import {senderHeaderName} from '../../library/identity/sender-header.js';
import type {Agent, Metadata} from '../../library/protocol/agent.js';
import {encodeEnvelope} from '../../library/protocol/envelope.js';
import {newCallId} from '../../library/protocol/extensions.js';
import {Failure} from '../../library/protocol/failure.js';
import {parseObject} from '../../library/protocol/json.js';
import {formatAddress, isPublishable, subjectFor} from '../../library/protocol/subjects.js';
import type {BusConnection} from '../bus/bus.js';
import {hasStandardSubject} from '../bus/filter.js';
import {Call} from '../calls/call.js';
import type {Outgoing} from '../calls/source.js';
import {readFiles} from '../files/attachments.js';
import {DecisionRequest, type Question} from './decision-request.js';
import {type Evidence, Pieces} from './evidence.js';
import type {Quorum, Result} from './quorum.js';

export type News =
	| {readonly type: 'asked'; readonly address: string}
	/** `text` may quote whoever answered. */
	| {readonly type: 'note'; readonly address: string; readonly text: string}
	| {readonly type: 'decided'; readonly evidence: Evidence};

type Options = Outgoing & {readonly quorum: Quorum; readonly withinMs: number; onNews?(news: News): void};

const peopleBeats = 'agents.hb.human.*.*';

type Asking = {readonly agent: Pick<Agent, 'address' | 'agent' | 'metadata'>; readonly request: DecisionRequest};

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
	readonly #pieces = new Pieces();

	constructor(
		private readonly connection: BusConnection,
		private readonly options: Options,
	) {
		const {nc, tracker} = connection;
		const {text, files, quorum, withinMs} = options;
		const callId = newCallId();
		const attachments = readFiles(files, maxPayloadOf(nc));
		const payload = encodeEnvelope({prompt: text, attachments, extras: {call_id: callId, confirm: true}});
		checkSize(payload.length, maxPayloadOf(nc));
		this.question = {callId, payload, digest: sha256(payload)};
		this.quorum = quorum;
		this.deadline = performance.now() + withinMs;

		const timer = setTimeout(() => this.withdraw('not decided in time'), withinMs);
		const cleanups = [
			tracker.on(event => this.#onTracker(event)),
			listen(nc, peopleBeats, message => this.#onBeat(message)),
		];
		this.ended = new Promise<{reason: string; failure?: unknown}>(resolve => {
			this.#finish = (reason, failure) => {
				this.#finish = undefined;
				resolve({reason, failure});
			};
		}).then(async ({reason, failure}) => {
			clearTimeout(timer);
			for (const cleanup of cleanups) cleanup();
			await Promise.all(this.#all.map(request => request.withdraw(reason)));
			if (failure) throw failure;
			return quorum.result;
		});
		this.#askEveryone();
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
		if (liveness === 'online' && (event.type === 'liveness' || isBack)) this.#askAgent(agent, {isNudge: true});
	}

	/** An impostor can answer discovery under a person's instance ID, and so hide their record. Their beats still come. */
	#onBeat({subject, headers}: Message): void {
		const [, , agent = '', owner = '', name = ''] = subject.split('.');
		const key = parseObject(headers?.[senderHeaderName]?.[0] ?? '')?.user;
		const metadata: Metadata = typeof key === 'string' ? {user_nkey: key} : {};
		this.#ask(subjectFor('prompt', {agent, owner, name}), {
			address: formatAddress({agent, owner, name}),
			agent,
			metadata,
		});
	}

	#askEveryone(): void {
		for (const {agent, liveness} of this.connection.tracker.instances)
			if (liveness !== 'offline') this.#askAgent(agent);
	}

	/** Any other subject is only the record's word, which could send the question to anyone. */
	#askAgent(agent: Agent, {isNudge = false} = {}): void {
		if (!agent.prompt || !hasStandardSubject(agent)) return;
		if (isNudge) this.#asking.get(agent.prompt.subject)?.request.sendNow();
		this.#ask(agent.prompt.subject, agent);
	}

	#ask(subject: string, agent: Asking['agent']): void {
		const {nc, tracker} = this.connection;
		const {question, quorum} = this;
		const {address} = agent;
		if (!this.#finish || this.#asking.has(subject) || quorum.undecidedAt(agent).length === 0 || !isPublishable(subject))
			return;
		const takesRepeats = (): boolean =>
			tracker.at(address).some(each => each.agent.prompt?.extensions.includes('receipt'));
		const request = new DecisionRequest(nc, {subject, question, quorum, pieces: this.#pieces, takesRepeats});
		this.#asking.set(subject, {agent, request});
		this.#all.push(request);
		this.options.onNews?.({type: 'asked', address});
		const call = new Call({id: question.callId, text: this.options.text, files: [], reply: request});
		call.log.read(event => {
			if (event.type === 'warning') this.options.onNews?.({type: 'note', address, text: event.text});
			if (event.type !== 'end') return;
			if (this.#asking.get(subject)?.request === request) this.#asking.delete(subject);
			if (request.evidence) this.#count(request.evidence);
			else if (call.failure?.reason !== 'stopped') this.#finish?.('the caller failed', call.failure);
		});
	}

	#count(evidence: Evidence): void {
		const {quorum} = this;
		const {claims} = evidence.receipt;
		if (!this.#finish || !quorum.isNews(claims)) return;
		quorum.count(claims);
		this.evidence.push(evidence);
		this.options.onNews?.({type: 'decided', evidence});
		if (quorum.result !== 'undecided') {
			this.#finish(quorum.summary);
			return;
		}

		for (const [subject, {agent, request}] of this.#asking) {
			const there = [agent, ...this.connection.tracker.at(agent.address).map(each => each.agent)];
			if (there.some(each => quorum.undecidedAt(each).length > 0)) continue;
			this.#asking.delete(subject);
			void request.withdraw(`approved by ${quorum.signerOf(claims)?.name}`);
		}

		// Others may share the address at which this person decided.
		this.#askEveryone();
	}
}
