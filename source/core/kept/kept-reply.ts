import {setTimeout as sleep} from 'node:timers/promises';
import type {JsMsg} from '@nats-io/jetstream';
import type {ReplyListener, WireRequest} from '../../library/caller/reply-source.js';
import {exchange, listen, type Message, readMessage} from '../../library/connection/messages.js';
import {type ConnectionEvent, ConnectionState} from '../../library/connection/state.js';
import {decodeError} from '../../library/protocol/chunks.js';
import {Failure, messageOf} from '../../library/protocol/failure.js';
import {type Due, doubtAbout} from './doubts.js';
import {NoStream, retrying, retryMs, startIsGone} from './problems.js';
import {read} from './reading.js';
import {type KeptCall, Tally} from './records.js';
import type {KeptStream} from './stream.js';

/** How often a quiet reply is looked at, in case the stream got a message that we did not hear. */
const restMs = 5000;
/** A reconnect this quick, to another server, is a cluster's failover. */
const failoverMs = 2000;
const maxHeldBytes = 16 * 1024 * 1024;

const isTerminator = ({data, headers}: Message): boolean => data.length === 0 && !headers;

const cannotJoin = (): Failure =>
	new Failure(
		'incomplete',
		'What arrived differs from what the stream holds, so one of them has lost part of the reply.',
	);

/**
 * A reply that a stream captures. It is heard directly for as long as the connection lasts. From then on, or from the
 * start for a call that is taken up, it is read from the stream, and what is heard directly only says when to read.
 */
export class KeptReply {
	readonly #stopped = new AbortController();
	readonly #subject: string;
	/** The messages passed on so far, and those read from the stream. */
	readonly #passed = new Tally();
	readonly #stored = new Tally();
	#sequence: number;
	/** A reply stays `direct for good` once the stream is known to have missed more of it than we did. */
	#mode: 'direct' | 'stream' | 'direct for good' = 'stream';
	readonly #due: Due = {least: 0, most: 0};
	#ending?: Message;
	#wake = (): void => {};
	/** Messages heard directly after a reconnect. They replace the stream's if it turns out to have failed over too. */
	#held?: {readonly messages: Message[]; bytes: number; readonly since: number};

	constructor(
		private readonly stream: KeptStream,
		private readonly call: KeptCall,
		private readonly listener: ReplyListener,
	) {
		this.#subject = stream.subject(call.id, 'reply');
		this.#sequence = call.sequence;
	}

	/** Publishes the request. Returns a function that stops listening. */
	send(request: Omit<WireRequest, 'reply'>): () => void {
		const onDenied = (failure: Failure): void => void this.#noteUnheard().then(() => this.listener.onFailure(failure));
		const outgoing = {...request, reply: this.#subject};
		this.#mode = 'direct';
		return this.#watch(exchange(this.stream.nc, request.subject, outgoing, this.#onHeard, onDenied));
	}

	/** Reads the reply from its start. Returns a function that stops reading. */
	takeUp(): () => void {
		void this.#follow();
		return this.#watch(listen(this.stream.nc, this.#subject, this.#onHeard));
	}

	#watch(unsubscribe: () => void): () => void {
		const server = this.stream.nc.getServer();
		const unwatch = ConnectionState.of(this.stream.nc).on(event => this.#onConnection(event, server));
		return () => {
			this.#stopped.abort();
			for (const cleanup of [unsubscribe, unwatch, this.#wake]) cleanup();
		};
	}

	#onConnection({type}: ConnectionEvent, server: string): void {
		if (type === 'closed') this.listener.onFailure(new Failure('incomplete', 'The connection was closed mid-reply.'));
		else if (type === 'down' && this.#mode === 'direct') {
			this.#held = {messages: [], bytes: 0, since: performance.now()};
			void this.#follow();
		} else if (type === 'down') {
			this.#due.most = Number.POSITIVE_INFINITY;
			this.#wake();
		} else if (type === 'up' && this.#held) {
			const isFailover = this.stream.nc.getServer() !== server && performance.now() - this.#held.since < failoverMs;
			if (!isFailover) this.#held = undefined;
		}
	}

	readonly #onHeard = (message: Message): void => {
		if (this.#mode === 'stream') {
			this.#due.least++;
			this.#due.most++;
			this.#wake();
			if (!this.#held) return;
			this.#held.messages.push(message);
			this.#held.bytes += message.data.length;
			if (this.#held.bytes > maxHeldBytes) this.#held = undefined;
		} else if (message.isNoResponders) void this.#noteUnheard().then(() => this.#pass(message));
		else if (isTerminator(message) && this.#mode === 'direct' && !this.listener.hasAccount())
			void this.#endDirectly(message);
		else this.#pass(message);
	};

	/** The server tells only the sender that nobody took a prompt, so the stream would show it as open for ever. */
	async #noteUnheard(): Promise<void> {
		if (this.#passed.count === 0) await this.stream.note(this.call.id, {type: 'unheard'});
	}

	#pass(message: Message): void {
		this.#passed.add(message);
		this.listener.onMessage(message);
	}

	/** Without a checkpoint, a stream that holds more than we heard is the only sign of a loss between two servers. */
	async #endDirectly(terminator: Message): Promise<void> {
		this.#mode = 'stream';
		await this.stream.note(this.call.id, {type: 'whole', tally: this.#passed.valueWithTerminator});
		const holding = await this.stream.holding(this.call).catch(() => undefined);
		if (holding && holding.count > this.#passed.count + 1) await this.#follow();
		else this.#pass(terminator);
	}

	async #follow(): Promise<void> {
		const {stream, call, listener} = this;
		const {signal} = this.#stopped;
		const patience = {signal, isPatient: call.isPatient, onWait: () => listener.onBehind(true)};
		const patiently = <T>(work: () => Promise<T>): Promise<T> => retrying(stream.nc, work, patience);
		this.#mode = 'stream';
		try {
			// The listener is ready only once its source has been started.
			await Promise.resolve();
			listener.onBehind(true);
			if (!(await patiently(() => this.#begin()))) return;
			while (!this.#ending) if (!(await patiently(() => this.#readOn()))) return;
			// The agent's checkpoint settles whether its reply is whole. Only without one is the stream itself questioned.
			if (isTerminator(this.#ending) && !listener.hasAccount()) {
				const doubt = await patiently(() => doubtAbout(stream, call, this.#stored, {...this.#due}));
				if (doubt) listener.onGap(doubt);
			}

			this.#pass(this.#ending);
		} catch (error) {
			const problem = `The rest of the reply cannot be read. ${messageOf(error)}`;
			if (error instanceof Failure && error.kind === 'incomplete') listener.onFailure(error);
			else listener.onFailure(new Failure('incomplete', problem, error instanceof NoStream ? 'gap' : undefined));
		}
	}

	/**
	 * Checks the stream before the first read. If it lost its leader when we lost our server, it missed more than we did,
	 * so this goes back to hearing the reply directly, and returns false.
	 */
	async #begin(): Promise<boolean> {
		this.#due.most = 0;
		const {info, hasStart, count} = await this.stream.holding(this.call);
		this.#due.most += count;
		this.#due.least = count;
		const held = this.#held?.messages;
		this.#held = undefined;
		if (held && info.cluster?.leader !== this.call.leader) {
			this.#mode = 'direct for good';
			this.listener.onGap();
			for (const message of held) this.#pass(message);
			this.listener.onBehind(false);
			return false;
		}

		if (!hasStart) throw startIsGone();
		return true;
	}

	/**
	 * Reads for a while. Short of the reply's ending, it then waits until there may be more. If a private stream has
	 * not stored what was heard before that, it goes back to hearing the reply directly, and returns false.
	 */
	async #readOn(): Promise<boolean> {
		const {signal} = this.#stopped;
		const due = this.#due.least;
		const woken = new Promise<void>(resolve => {
			this.#wake = resolve;
		});
		await read(this.stream, {
			subject: this.#subject,
			from: this.#sequence + 1,
			signal,
			onMessage: message => this.#onStored(message),
			onCaughtUp: () => {
				if (this.call.isAgentGone) throw new Failure('incomplete', 'The agent was ended before it had finished.');
				if (this.#stored.count < this.#passed.count) throw cannotJoin();
				this.listener.onBehind(false);
				return true;
			},
		});
		if (this.#ending) return true;
		if (this.call.isPrivate && this.#stored.count < due) {
			this.#mode = 'direct for good';
			this.listener.onGap('The disk did not take all of this reply');
			// Having caught up makes the caller ask for the questions that it lacks.
			for (const isBehind of [true, false]) this.listener.onBehind(isBehind);
			return false;
		}

		// Leaves a moment in which another reader can have the consumer.
		if (!this.call.isPrivate) await sleep(retryMs, undefined, {signal});
		await Promise.race([woken, sleep(restMs, undefined, {ref: false})]);
		return true;
	}

	/** Passes on a stored message, unless it was heard directly. Returns false at the terminator or an error. */
	#onStored(stored: JsMsg): boolean {
		const message = readMessage({subject: stored.subject, data: stored.data, headers: stored.headers});
		const {storedAt} = this.call;
		this.#sequence = stored.seq;
		this.#stored.add(message);
		const behind = this.#passed.count - this.#stored.count;
		if (behind === 0 && this.#stored.value !== this.#passed.value) throw cannotJoin();
		if (behind >= 0) return true;
		if (storedAt !== undefined) this.listener.onStored(Math.round(stored.info.timestampNanos / 1e6 - storedAt));
		if (isTerminator(message) || decodeError(message)) this.#ending = message;
		else this.#pass(message);
		return !this.#ending;
	}
}
