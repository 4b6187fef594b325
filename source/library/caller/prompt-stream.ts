import type {NatsConnection} from '@nats-io/transport-node';
import type {Delivery} from '../connection/delivery.js';
import type {Message} from '../connection/messages.js';
import {Repeater} from '../connection/repeater.js';
import {ConnectionState} from '../connection/state.js';
import type {Identity} from '../identity/agent-id.js';
import type {Receipt} from '../identity/receipt.js';
import type {Agent} from '../protocol/agent.js';
import {type Chunk, decodeChunk} from '../protocol/chunks.js';
import type {Update} from '../protocol/controls.js';
import {encodeSteer} from '../protocol/controls-wire.js';
import type {Attachment} from '../protocol/envelope.js';
import {encodeCancel} from '../protocol/extensions.js';
import {type AgentError, Failure} from '../protocol/failure.js';
import {type CallStanding, encodeAgain} from '../protocol/standing.js';
import {isAnswerable} from '../protocol/subjects.js';
import {type Loss, watchForLoss} from './agent-loss.js';
import {EventQueue} from './event-queue.js';
import {IdleClock} from './idle-clock.js';
import {type GivenAnswers, maxOpenQueries, type QuestionEvent, Questions} from './questions.js';
import {hasPeerWithoutCheckpoint, promisesCheckpoint, ReplyCheck} from './reply-check.js';
import type {ReplySource} from './reply-source.js';
import {type SentRequest, sendFollowUp} from './request.js';
import type {Tracker} from './tracker.js';

const warnings = {
	malformed: 'Skipped a malformed message from the agent.',
	'damaged file': 'Skipped a damaged attachment.',
	'too many questions': `Over ${maxOpenQueries} questions are open in this reply. Further ones are dropped unanswered.`,
	'bad receipt': 'The reply came with a receipt that does not hold, so it proves nothing.',
	'instance lost': 'One instance of this agent went offline. It may be the one that was replying.',
};
type Warning = keyof typeof warnings;

export type PromptEvent =
	| {readonly type: 'response'; readonly text: string; readonly attachments: readonly Attachment[]}
	| {readonly type: 'status'; readonly status: string}
	| QuestionEvent
	/** The prompt waits for its turn, or has had it. Only a host of ours says so. */
	| {readonly type: 'queued' | 'started'}
	/** Only for a request with `controls: {updates: true}`. */
	| {readonly type: 'update'; readonly update: Update}
	/** Comes last. A key signed exactly this request and reply, which also proves that nothing was lost. */
	| {readonly type: 'receipt'; readonly receipt: Receipt}
	/** Our connection broke here, so the stream ends as incomplete unless a checkpoint or a receipt shows it whole. */
	| {readonly type: 'gap'; readonly message: string}
	/** Something was wrong with a message, and the stream goes on. */
	| {readonly type: 'warning'; readonly reason: Warning; readonly message: string}
	/** The agent has gone silent. Sent only with `outlastStalls`, and followed by `resumed` if it recovers. */
	| {readonly type: 'stalled'; readonly message: string; readonly isAgentGone: boolean}
	| {readonly type: 'resumed'}
	/** Whether we are reading stored messages or live ones. Only a source that stores messages sends these. */
	| {readonly type: 'behind' | 'caught up'}
	/** Only from such a source: what follows was stored this long after the request. */
	| {readonly type: 'stored'; readonly elapsedMs: number};

export type StreamOptions = {
	/** Signs with this. A connection from `connect()` brings its own. */
	readonly identity?: Identity;
	/** How long the agent may be silent, 60 s by default. The clock stops while a query waits for its answer. */
	readonly idleTimeoutMs?: number;
	/** With a running tracker, an agent that dies ends the stream within seconds. */
	readonly tracker?: Tracker;
	/** Reports a silent or dead agent as a `stalled` event and keeps listening, instead of failing. */
	readonly outlastStalls?: boolean;
	readonly answers?: GivenAnswers;
	/** Sees the request and each message of the reply as they were on the wire. */
	readonly onMessage?: (message: Message) => void;
};

function notWhole(error?: AgentError): Failure {
	const ending = error ? `It ended with ${error.message}` : 'Ask again.';
	return new Failure('incomplete', `What arrived is not the whole reply that the agent sent. ${ending}`, 'not whole');
}

/**
 * An agent's reply. A loop over it ends normally only if the reply was complete. Otherwise it throws a `Failure`,
 * after yielding all that did arrive.
 */
export class PromptStream implements AsyncIterable<PromptEvent> {
	/** Set at the end, if a key signed exactly this request and reply. Whether you trust `claims.by` is up to you. */
	receipt?: Receipt;
	readonly #events = new EventQueue<PromptEvent>(() => this.stop());
	readonly #cleanups: (() => void)[] = [];
	readonly #idle: IdleClock;
	readonly #check?: ReplyCheck;
	readonly #questions: Questions;
	/** Whether discovery promised a checkpoint when the request was sent. */
	readonly #isPromised: boolean;
	readonly #control: Promise<string | undefined>;
	#setControl: (subject?: string) => void = () => {};
	#hasControl = false;
	#messageCount = 0;
	#cancelling?: Repeater;
	/** Why messages may be missing. */
	#gap?: string;
	#isBehind = false;
	#elapsedMs?: number;
	#loss: Loss = 'none';
	#hasAgentEnded = false;
	#stalledBy?: 'silence' | 'death';
	#lastWarning?: Warning;

	/** Use `prompt()`, which checks and signs the request first. */
	constructor(
		private readonly nc: NatsConnection,
		private readonly agent: Agent,
		readonly request: SentRequest,
		source: ReplySource,
		private readonly options: StreamOptions,
	) {
		const {idleTimeoutMs = 60_000, tracker} = options;
		this.#check = request.callId ? new ReplyCheck(request, agent.prompt?.subject ?? '') : undefined;
		this.#isPromised = this.#check !== undefined && promisesCheckpoint(agent, tracker);
		this.#control = new Promise(resolve => {
			this.#setControl = resolve;
		});
		this.#questions = new Questions({
			nc,
			agent,
			check: this.#check,
			answers: options.answers,
			isClosed: () => this.#hasAgentEnded,
			send: (subject, data) => this.#send(subject, data),
			onEvent: event => {
				this.#lastWarning = undefined;
				this.#events.push(event);
			},
			onWaiting: (query, isWaiting) => (isWaiting ? this.#idle.asked(query) : this.#idle.answered(query)),
		});
		this.#cleanups.push(
			source({
				onMessage: message => this.#onMessage(message),
				onGap: cause => this.#onGap(cause),
				onBehind: isBehind => this.#onBehind(isBehind),
				onStored: elapsedMs => this.#onStored(elapsedMs),
				onFailure: failure => this.#end(failure),
				hasAccount: () => this.#check?.hasAccount === true,
			}),
			ConnectionState.of(nc).on(({type}) => type === 'up' && this.#askAgain([])),
		);
		if (tracker) this.#cleanups.push(watchForLoss(tracker, agent, loss => this.#onLoss(loss)));
		this.#idle = new IdleClock(idleTimeoutMs, () =>
			this.#stall(`Nothing from the agent for ${idleTimeoutMs / 1000} s.`),
		);
	}

	/** Whether the agent has offered a way to cancel, or advertises that it will. */
	get canCancel(): boolean {
		const isAdvertised = this.#check !== undefined && this.agent.prompt?.extensions.includes('cancel') === true;
		return !this.#events.isEnded && (this.#hasControl || isAdvertised);
	}

	[Symbol.asyncIterator](): AsyncIterator<PromptEvent> {
		return this.#events;
	}

	/** The whole reply. A query fails it, since nobody is there to answer. */
	async text(): Promise<string> {
		let text = '';
		for await (const event of this) {
			if (event.type === 'response') text += event.text;
			if (event.type === 'query') {
				throw new Failure('incomplete', 'The agent asked a question. Loop over the stream to answer it.');
			}
		}

		return text;
	}

	/** Asks the agent to stop, until it has. Keep reading: only a failure with the reason `cancelled` shows that it did. */
	cancel(reason = ''): Promise<Delivery> {
		const send = (): Promise<Delivery> => this.#sendControl(encodeCancel(reason));
		if (this.canCancel) this.#cancelling ??= new Repeater(this.nc, send);
		return send();
	}

	/** Offers more words to the running turn. They have joined it only if an update of the kind `steer` repeats them. */
	steer(text: string): Promise<Delivery> {
		return this.#sendControl(encodeSteer(text));
	}

	/** Stops listening, and leaves the agent running. */
	stop(): void {
		this.#end(new Failure('incomplete', 'Stopped listening. The agent may still be working.', 'stopped'));
	}

	#send(subject: string, data: Uint8Array): Promise<Delivery> {
		return sendFollowUp(this.nc, this.request, {subject, data, identity: this.options.identity});
	}

	async #sendControl(data: Uint8Array): Promise<Delivery> {
		const subject = this.canCancel ? await this.#control : undefined;
		return subject === undefined ? 'not delivered' : this.#send(subject, data);
	}

	/** Asks for these questions, or with none for the host's standing. If this is lost, the next standing makes up for it. */
	#askAgain(questions: readonly number[]): void {
		if (this.#questions.standing && !this.#isBehind) this.#sendControl(encodeAgain(questions)).catch(() => {});
	}

	#onMessage(message: Message): void {
		if (this.#events.isEnded || this.#hasAgentEnded) return;
		this.options.onMessage?.(message);
		this.#idle.hear();
		if (this.#stalledBy) this.#resume();
		// Only the first message can be the server's word on our request.
		if (this.#messageCount++ === 0 && message.isNoResponders) {
			const text = `Nobody is listening at ${this.agent.address}: no responders.`;
			this.#end(new Failure('unreachable', text, 'no responders'));
		} else this.#onChunk(decodeChunk(message));
	}

	#onChunk(chunk: Chunk): void {
		this.#check?.take(chunk);
		if (chunk.type === 'response') {
			if (!this.#questions.standing) this.#idle.movedOn();
			this.#events.push({type: 'response', text: chunk.text, attachments: chunk.attachments});
		} else if (chunk.type === 'status') this.#events.push({type: 'status', status: chunk.status});
		else if (chunk.type === 'update') this.#events.push(chunk);
		else if (chunk.type === 'query' && !this.#questions.add(chunk)) this.#warn('too many questions');
		else if (chunk.type === 'malformed') this.#warn('malformed');
		// Some agents send no terminator after an error, so it is not waited for.
		else if (chunk.type === 'error') this.#onEnding(chunk.error);
		else if (chunk.type === 'end') this.#onEnding();
		else if (chunk.type === 'control' && this.#check && isAnswerable(chunk.subject)) {
			this.#hasControl = true;
			this.#setControl(chunk.subject);
			if (chunk.standing) this.#onStanding(chunk.standing);
		}

		if ('hasDamagedFile' in chunk && chunk.hasDamagedFile) this.#warn('damaged file');
	}

	#onEnding(error?: AgentError): void {
		this.#hasAgentEnded = true;
		const {isWhole, receipt, hasBadReceipt} = this.#check?.judge(error?.code ?? null) ?? {};
		this.receipt = receipt;
		if (receipt) this.#events.push({type: 'receipt', receipt});
		if (hasBadReceipt) this.#warn('bad receipt');

		if (isWhole === false && error?.reason !== 'cancelled') this.#end(notWhole(error));
		else if (isWhole || error) this.#end(error);
		else if (this.#gap) this.#end(new Failure('incomplete', `${this.#gap}, so part of it may be missing.`, 'gap'));
		else if (!this.#isPromised || !promisesCheckpoint(this.agent, this.options.tracker)) this.#end();
		else void hasPeerWithoutCheckpoint(this.nc, this.agent).then(has => this.#end(has ? undefined : notWhole()));
	}

	#onStanding(standing: CallStanding): void {
		const wasQueued = this.#questions.standing?.queued ?? false;
		if (standing.queued !== wasQueued) this.#events.push({type: wasQueued ? 'started' : 'queued'});
		this.#questions.follow(standing, !this.#isBehind);
		const {missing} = this.#questions;
		if (missing.length > 0) this.#askAgain(missing);
	}

	#warn(reason: Warning): void {
		if (reason !== this.#lastWarning) this.#events.push({type: 'warning', reason, message: warnings[reason]});
		this.#lastWarning = reason;
	}

	#onGap(cause?: string): void {
		this.#gap = cause ?? 'The connection broke during the reply';
		this.#events.push({
			type: 'gap',
			message: `${cause ?? 'The connection broke here'}. Output or questions may be missing.`,
		});
	}

	#onBehind(isBehind: boolean): void {
		if (isBehind === this.#isBehind) return;
		this.#isBehind = isBehind;
		this.#idle.isHeld = isBehind || this.#stalledBy !== undefined;
		this.#idle.hear();
		this.#events.push({type: isBehind ? 'behind' : 'caught up'});
		this.#askAgain([]);
		if (this.#loss !== 'none') this.#onLoss(this.#loss);
	}

	#onStored(elapsedMs: number): void {
		if (!this.#isBehind || elapsedMs === this.#elapsedMs) return;
		this.#elapsedMs = elapsedMs;
		this.#events.push({type: 'stored', elapsedMs});
	}

	#onLoss(loss: Loss): void {
		this.#loss = loss;
		if (this.#isBehind) return;
		if (loss === 'all') this.#stall('The agent went offline before it finished.', true);
		else if (this.#stalledBy === 'death') this.#resume();
		else if (loss === 'some') this.#warn('instance lost');
	}

	#stall(message: string, isAgentGone = false): void {
		this.#stalledBy = isAgentGone ? 'death' : 'silence';
		this.#idle.isHeld = true;
		if (this.options.outlastStalls) this.#events.push({type: 'stalled', message, isAgentGone});
		else this.#end(new Failure('incomplete', `The reply stalled. ${message}`));
	}

	#resume(): void {
		if (this.#stalledBy === 'death' && !this.#check?.hasAccount) this.#onGap('The agent was out of reach for a while');
		this.#stalledBy = undefined;
		this.#idle.isHeld = this.#isBehind;
		this.#idle.hear();
		this.#events.push({type: 'resumed'});
	}

	#end(failure?: Failure): void {
		this.#idle.stop();
		this.#questions.stop();
		this.#cancelling?.stop();
		this.#setControl();
		for (const cleanup of this.#cleanups.splice(0)) cleanup();
		this.#events.end(failure);
	}
}
