import {setTimeout as sleep} from 'node:timers/promises';
import type {JsMsg} from '@nats-io/jetstream';
import type {ReplyListener, WireRequest} from '../../library/caller/reply-source.js';
import {exchange, listen, type Message, readMessage} from '../../library/connection/messages.js';
import {type ConnectionEvent, ConnectionState} from '../../library/connection/state.js';
import {decodeError} from '../../library/protocol/chunks.js';
import {Failure, messageOf} from '../../library/protocol/failure.js';
import {Doubts} from './doubts.js';
import {NoAnswer, NoConsumer, NoJetStream, startIsGone} from './problems.js';
import {read, retryMs} from './reading.js';
import {hasStart, type KeptCall, Tally} from './records.js';
import type {KeptStream} from './stream.js';

/** How long to wait for JetStream, and for the connection. Tries are counted, since a clock would run on in sleep. */
const triesWhileConnected = 120;
const triesWhileAway = (10 * 60_000) / retryMs;
/** How often a quiet reply is looked at, in case the stream got a message that we did not hear. */
const restMs = 5000;
/** A reconnect this quick, to another server, is a cluster's failover. */
const failoverMs = 2000;
const maxHeldBytes = 16 * 1024 * 1024;

const isTerminator = ({data, headers}: Message): boolean => data.length === 0 && !headers;
const isEnding = (message: Message): boolean => isTerminator(message) || decodeError(message) !== undefined;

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
	readonly #state: ConnectionState;
	readonly #subject: string;
	/** The messages passed on so far, and those read from the stream. */
	readonly #passed = new Tally();
	readonly #stored = new Tally();
	readonly #doubts: Doubts;
	#sequence: number;
	#isDirect = false;
	#hasGap = false;
	#hasBegun = false;
	#ending?: Message;
	#wake = (): void => {};
	/** Messages heard directly after a reconnect. They replace the stream's if it turns out to have failed over too. */
	#held?: {readonly messages: Message[]; bytes: number};

	constructor(
		private readonly stream: KeptStream,
		private readonly call: KeptCall,
		private readonly listener: ReplyListener,
	) {
		this.#state = ConnectionState.of(stream.nc);
		this.#subject = stream.subject(call.id, 'reply');
		this.#sequence = call.sequence;
		this.#doubts = new Doubts(stream, call);
	}

	/** Publishes the request. Returns a function that stops listening. */
	send(request: Omit<WireRequest, 'reply'>): () => void {
		const {nc} = this.stream;
		const left = {server: nc.getServer(), at: 0};
		const onConnection = ({type}: ConnectionEvent): void => {
			if (type === 'down' && this.#isDirect && !this.#hasGap) {
				left.at = performance.now();
				this.#held = {messages: [], bytes: 0};
				this.#follow();
			} else if (type === 'down') this.#held = undefined;
			else if (type === 'up' && (nc.getServer() === left.server || performance.now() - left.at > failoverMs))
				this.#held = undefined;
		};

		const onDenied = (failure: Failure): void => void this.#noteUnheard().then(() => this.listener.onFailure(failure));
		const outgoing = {...request, reply: this.#subject};
		const unsubscribe = exchange(nc, request.subject, outgoing, this.#onDirect, onDenied);
		this.#isDirect = true;
		return this.#stopper(unsubscribe, this.#state.on(onConnection));
	}

	/** Reads the reply from its start. Returns a function that stops reading. */
	takeUp(): () => void {
		this.#follow();
		return this.#stopper(listen(this.stream.nc, this.#subject, this.#onDirect));
	}

	#stopper(...cleanups: (() => void)[]): () => void {
		const unwatch = this.#state.on(({type}) => {
			if (type === 'closed') this.listener.onFailure(new Failure('incomplete', 'The connection was closed mid-reply.'));
			if (type === 'down') this.#wake();
		});
		return () => {
			this.#stopped.abort();
			for (const cleanup of [...cleanups, unwatch, this.#wake]) cleanup();
		};
	}

	readonly #onDirect = (message: Message): void => {
		if (!this.#isDirect) {
			this.#doubts.onHeard();
			this.#wake();
			if (!this.#held) return;
			this.#held.messages.push(message);
			this.#held.bytes += message.data.length;
			if (this.#held.bytes > maxHeldBytes) this.#held = undefined;
		} else if (message.isNoResponders) void this.#noteUnheard().then(() => this.#pass(message));
		else if (isTerminator(message) && !this.#hasGap && !this.listener.hasAccount()) void this.#endDirectly(message);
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
		this.#isDirect = false;
		await this.stream.note(this.call.id, {type: 'whole', tally: this.#passed.valueWithTerminator});
		const info = await this.stream.info(this.#subject).catch(() => undefined);
		if ((info?.state.subjects?.[this.#subject] ?? 0) > this.#passed.count + 1) this.#follow();
		else this.#pass(terminator);
	}

	#follow(): void {
		this.#isDirect = false;
		this.#readToEnd().catch((error: unknown) => {
			const isMissing = error instanceof Failure && error.kind === 'incomplete';
			this.listener.onFailure(
				isMissing ? error : new Failure('incomplete', `The rest of the reply cannot be read. ${messageOf(error)}`),
			);
		});
	}

	async #readToEnd(): Promise<void> {
		const {isPatient} = this.call;
		const state = this.#state;
		// The listener is ready only once its source has been started.
		await Promise.resolve();
		for (let [away, failures] = [0, 0]; !this.#stopped.signal.aborted && !this.#isDirect; await sleep(retryMs)) {
			this.listener.onBehind(true);
			if (state.isEnding || (away > triesWhileAway && !isPatient))
				throw new Failure('incomplete', 'The connection did not come back.');
			away = state.isUp ? 0 : away + 1;
			try {
				while (state.isUp && (await this.#readOn())) failures = 0;
			} catch (error) {
				if (error instanceof NoConsumer && isPatient) continue;
				failures = state.isUp ? failures + 1 : 0;
				if (!(error instanceof NoAnswer || error instanceof NoJetStream) || failures > triesWhileConnected) throw error;
			}
		}
	}

	/** Reads for a while, and then waits until there may be more. False once there is no more to read. */
	async #readOn(): Promise<boolean> {
		const {stream, listener} = this;
		if (!this.#hasBegun && !(await this.#begin())) return false;
		const woken = new Promise<void>(resolve => {
			this.#wake = resolve;
		});
		if (!this.#ending) {
			await read(stream, {
				subject: this.#subject,
				from: this.#sequence + 1,
				signal: this.#stopped.signal,
				onMessage: message => this.#onStored(message),
				onCaughtUp: () => {
					if (this.#stored.count < this.#passed.count) throw cannotJoin();
					if (!listener.hasAccount()) this.#doubts.onCaughtUp();
					listener.onBehind(false);
					return true;
				},
			});
		}

		if (this.#ending) await this.#finish(this.#ending);
		else await Promise.race([woken, sleep(restMs, undefined, {ref: false})]);
		return !this.#stopped.signal.aborted && !this.#ending;
	}

	/**
	 * Checks the stream before the first read. If it lost its leader when we lost our server, it missed more than we did,
	 * so this goes back to hearing the reply directly, and returns false.
	 */
	async #begin(): Promise<boolean> {
		const info = await this.#doubts.begin();
		const held = this.#held?.messages;
		this.#held = undefined;
		if (held && info.cluster?.leader !== this.call.leader) {
			[this.#isDirect, this.#hasGap] = [true, true];
			this.listener.onGap();
			for (const message of held) this.#pass(message);
			this.listener.onBehind(false);
			return false;
		}

		if (!hasStart(info, this.call)) throw startIsGone();
		this.#hasBegun = true;
		return true;
	}

	/** Passes on a stored message, unless it was heard directly. Returns false at the terminator or an error. */
	#onStored(stored: JsMsg): boolean {
		const message = readMessage({subject: stored.subject, data: stored.data, headers: stored.headers});
		const {storedAt} = this.call;
		this.#sequence = stored.seq;
		this.#stored.add(message);
		this.#doubts.onRead(message, stored.seq);
		const behind = this.#passed.count - this.#stored.count;
		if (behind === 0 && this.#stored.value !== this.#passed.value) throw cannotJoin();
		if (behind >= 0) return true;
		if (storedAt !== undefined) this.listener.onStored(Math.round(stored.info.timestampNanos / 1e6 - storedAt));
		if (isEnding(message)) this.#ending = message;
		else this.#pass(message);
		return !this.#ending;
	}

	/** The agent's checkpoint settles whether its reply is whole. Only without one is the stream itself questioned. */
	async #finish(ending: Message): Promise<void> {
		const doubt = isTerminator(ending) && !this.listener.hasAccount() && (await this.#doubts.find(this.#stored));
		if (doubt) this.listener.onGap(doubt);
		this.#pass(ending);
	}
}
