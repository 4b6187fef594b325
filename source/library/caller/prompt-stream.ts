import type {NatsConnection} from '@nats-io/transport-node';
import {exchange, type Message} from '../connection/messages.js';
import {ConnectionState} from '../connection/state.js';
import type {Agent} from '../protocol/agent.js';
import {type Chunk, decodeChunk} from '../protocol/chunks.js';
import type {Attachment} from '../protocol/envelope.js';
import {Failure} from '../protocol/failure.js';
import {type Loss, watchForLoss} from './agent-loss.js';
import {EventQueue} from './event-queue.js';
import {createQuery, type Query} from './query.js';
import type {Tracker} from './tracker.js';

export const maxOpenQueries = 100;

const warnings = {
	malformed: 'Skipped a malformed message from the agent.',
	'damaged file': 'Skipped a damaged attachment.',
	'too many questions': `Over ${maxOpenQueries} questions are open in this reply. Further ones are dropped unanswered.`,
	'instance lost': 'One instance of this agent went offline. It may be the one that was replying.',
};
type Warning = keyof typeof warnings;

export type PromptEvent =
	| {readonly type: 'response'; readonly text: string; readonly attachments: readonly Attachment[]}
	| {readonly type: 'status'; readonly status: string}
	| {readonly type: 'query'; readonly query: Query}
	/** Our connection broke here, so the stream ends as incomplete. */
	| {readonly type: 'gap'; readonly message: string}
	/** The stream goes on. */
	| {readonly type: 'warning'; readonly reason: Warning; readonly message: string}
	/** Only with `outlastStalls`. `resumed` takes it back. */
	| {readonly type: 'stalled'; readonly message: string; readonly isAgentGone: boolean}
	| {readonly type: 'resumed'};

export type StreamOptions = {
	/** How long the agent may be silent, 60 s by default. The clock stops while a query waits for its answer. */
	readonly idleTimeoutMs?: number;
	/** With a running tracker, an agent that dies ends the stream within seconds. */
	readonly tracker?: Tracker;
	/** Reports a silent or dead agent as a `stalled` event and keeps listening, instead of failing. */
	readonly outlastStalls?: boolean;
	/** Sees the request and each message of the reply as they were on the wire. */
	readonly onMessage?: (message: Message) => void;
};

/**
 * An agent's reply. A loop over it ends normally only if the reply was complete. Otherwise it throws a `Failure`,
 * after yielding all that did arrive.
 */
export class PromptStream implements AsyncIterable<PromptEvent> {
	readonly #events = new EventQueue<PromptEvent>(() => this.stop());
	readonly #cleanups: (() => void)[] = [];
	readonly #idleTimeoutMs: number;
	#timer?: NodeJS.Timeout;
	#messageCount = 0;
	#heardAt = performance.now();
	#openQueries = 0;
	#hasGap = false;
	#hasAgentEnded = false;
	#stalledBy?: 'silence' | 'death';
	#lastWarning?: Warning;

	/** Use `prompt()`, which checks and signs the request first. */
	constructor(
		private readonly nc: NatsConnection,
		private readonly agent: Agent,
		request: {subject: string; data: Uint8Array; headers?: Record<string, string>},
		private readonly options: StreamOptions,
	) {
		this.#idleTimeoutMs = options.idleTimeoutMs ?? 60_000;
		this.#cleanups.push(
			exchange(
				nc,
				request.subject,
				request,
				message => this.#onMessage(message),
				failure => this.#end(failure),
			),
			ConnectionState.of(nc).on(({type}) => {
				if (type === 'down') this.#onGap();
				if (type === 'closed') this.#end(new Failure('incomplete', 'The connection was closed mid-reply.'));
			}),
		);
		if (options.tracker) this.#cleanups.push(watchForLoss(options.tracker, agent, loss => this.#onLoss(loss)));
		this.#checkIdle();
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

	/** Stops listening. The protocol has no cancel, so the agent runs on. */
	stop(): void {
		this.#end(new Failure('incomplete', 'Stopped listening. The agent may still be working.', 'stopped'));
	}

	#onMessage(message: Message): void {
		this.options.onMessage?.(message);
		this.#heardAt = performance.now();
		if (this.#stalledBy) this.#resume();
		// Only the first message can be the server's word on our request.
		if (this.#messageCount++ === 0 && message.isNoResponders) {
			this.#end(
				new Failure('unreachable', `Nobody is listening at ${this.agent.address}: no responders.`, 'no responders'),
			);
		} else this.#onChunk(decodeChunk(message));
	}

	#onChunk(chunk: Chunk): void {
		this.#hasAgentEnded = chunk.type === 'error' || chunk.type === 'end';
		if (chunk.type === 'response')
			this.#events.push({type: 'response', text: chunk.text, attachments: chunk.attachments});
		else if (chunk.type === 'status') this.#events.push(chunk);
		else if (chunk.type === 'query') this.#onQuery(chunk);
		else if (chunk.type === 'malformed') this.#warn('malformed');
		// Some agents send no terminator after an error, so it is not waited for.
		else if (chunk.type === 'error') this.#end(chunk.error);
		else if (chunk.type === 'end') {
			const message = 'The connection broke during the reply, so part of it may be missing.';
			this.#end(this.#hasGap ? new Failure('incomplete', message) : undefined);
		}

		if ('hasDamagedFile' in chunk && chunk.hasDamagedFile) this.#warn('damaged file');
	}

	#onQuery(chunk: Chunk & {type: 'query'}): void {
		if (this.#openQueries >= maxOpenQueries) {
			this.#warn('too many questions');
			return;
		}

		const onAnswered = (): void => {
			this.#openQueries--;
			this.#heardAt = performance.now();
		};

		const query = createQuery(chunk, {nc: this.nc, agent: this.agent, isClosed: () => this.#hasAgentEnded, onAnswered});
		if (query.canAnswer) this.#openQueries++;
		this.#lastWarning = undefined;
		this.#events.push({type: 'query', query});
	}

	#warn(reason: Warning): void {
		if (reason !== this.#lastWarning) this.#events.push({type: 'warning', reason, message: warnings[reason]});
		this.#lastWarning = reason;
	}

	#onGap(): void {
		this.#hasGap = true;
		this.#events.push({type: 'gap', message: 'The connection broke here. Output or questions may be missing.'});
	}

	#onLoss(loss: Loss): void {
		if (loss === 'all') this.#stall('The agent went offline before it finished.', true);
		else if (this.#stalledBy === 'death') this.#resume();
		else if (loss === 'some') this.#warn('instance lost');
	}

	#checkIdle(): void {
		const isPaused = this.#openQueries > 0 || this.#stalledBy !== undefined;
		const left = isPaused ? this.#idleTimeoutMs : this.#heardAt + this.#idleTimeoutMs - performance.now();
		if (left <= 0) this.#stall(`Nothing from the agent for ${this.#idleTimeoutMs / 1000} s.`, false);
		if (this.#events.isEnded) return;
		// Checked after the socket has been read, so that our own pause is not taken for the agent's silence.
		this.#timer = setTimeout(() => setImmediate(() => this.#checkIdle()), Math.min(Math.max(left, 1), 1000));
	}

	#stall(message: string, isAgentGone: boolean): void {
		this.#stalledBy = isAgentGone ? 'death' : 'silence';
		if (this.options.outlastStalls) this.#events.push({type: 'stalled', message, isAgentGone});
		else this.#end(new Failure('incomplete', `The reply stalled. ${message}`));
	}

	#resume(): void {
		this.#stalledBy = undefined;
		this.#heardAt = performance.now();
		this.#events.push({type: 'resumed'});
	}

	#end(failure?: Failure): void {
		clearTimeout(this.#timer);
		for (const cleanup of this.#cleanups.splice(0)) cleanup();
		this.#events.end(failure);
	}
}
