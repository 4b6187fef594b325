import {setTimeout as sleep} from 'node:timers/promises';
import type {JsMsg} from '@nats-io/jetstream';
import type {ReplyListener, WireRequest} from '../../library/caller/reply-source.js';
import {exchange, type Message, readMessage} from '../../library/connection/messages.js';
import {ConnectionState} from '../../library/connection/state.js';
import {decodeError} from '../../library/protocol/chunks.js';
import {Failure, messageOf} from '../../library/protocol/failure.js';
import {NoAnswer, NoJetStream} from './problems.js';
import {read} from './reading.js';
import {encodeNote, Tally} from './records.js';
import type {KeptStream} from './stream.js';

const retryMs = 250;
/** Counted in tries and not by the clock, so that a laptop's sleep does not use them up. */
const triesWhileConnected = 80;
const triesWhileAway = (10 * 60_000) / retryMs;
/** A reconnect this quick, to another server, is a cluster's failover. */
const failoverMs = 2000;
const maxHeldBytes = 16 * 1024 * 1024;

export const startIsGone = (): Failure =>
	new Failure(
		'incomplete',
		'The start of this reply has aged out of the stream, or made way for newer ones. To keep more, raise keep on --for or --max.',
	);

export type KeptCall = {
	readonly id: string;
	/** The place of its start record in the stream. */
	readonly sequence: number;
	readonly epoch?: string;
	/** The tallies of those who saw the reply whole. */
	readonly witnessed?: ReadonlySet<string>;
	/** Whether to wait for the connection without limit. */
	readonly isPatient?: boolean;
};

const isEnding = (message: Message): boolean =>
	message.headers ? decodeError(message) !== undefined : message.data.length === 0;

/**
 * A reply that a stream captures. It is heard directly for as long as the connection lasts, and from then on, or from the
 * start for a call that is taken up, it is read from the stream.
 */
export class KeptReply {
	readonly #stopped = new AbortController();
	/** The messages passed on so far, and those read from the stream. */
	readonly #passed = new Tally();
	readonly #stored = new Tally();
	#sequence: number;
	#stopDirect?: () => void;
	/** What has come directly since the connection broke, for as long as the stream might have missed it. */
	#held?: {readonly messages: Message[]; bytes: number};
	#isDirect = false;
	#hasGap = false;
	#ending?: Message;

	constructor(
		private readonly stream: KeptStream,
		private readonly call: KeptCall,
		private readonly listener: ReplyListener,
	) {
		this.#sequence = call.sequence;
	}

	/** Publishes the request. Only a direct subscription hears the server say that nobody listens. */
	send(request: WireRequest): this {
		const {nc} = this.stream;
		const unsubscribe = exchange(
			nc,
			request.subject,
			request,
			message => this.#onDirect(message),
			this.listener.onFailure,
		);
		const left = {server: nc.getServer(), at: 0};
		const unwatch = ConnectionState.of(nc).on(({type}) => {
			if (type === 'down' && this.#isDirect && !this.#hasGap) {
				left.at = performance.now();
				this.#isDirect = false;
				this.#held = {messages: [], bytes: 0};
				this.follow();
			} else if (type === 'down') this.#held = undefined;
			else if (type === 'up' && (nc.getServer() === left.server || performance.now() - left.at > failoverMs))
				this.#held = undefined;
			else if (type === 'closed')
				this.listener.onFailure(new Failure('incomplete', 'The connection was closed mid-reply.'));
		});
		this.#isDirect = true;
		this.#stopDirect = () => {
			unsubscribe();
			unwatch();
		};

		return this;
	}

	follow(): this {
		void this.#follow().catch((error: unknown) => {
			const isMissing = error instanceof Failure && error.kind === 'incomplete';
			this.listener.onFailure(
				isMissing ? error : new Failure('incomplete', `The rest of the reply cannot be read. ${messageOf(error)}`),
			);
		});
		return this;
	}

	readonly stop = (): void => {
		this.#stopped.abort();
		this.#stopDirect?.();
	};

	#onDirect(message: Message): void {
		if (this.#isDirect) this.#pass(message);
		else if (this.#held) {
			this.#held.messages.push(message);
			this.#held.bytes += message.data.length;
			if (this.#held.bytes > maxHeldBytes) this.#held = undefined;
		}
	}

	#pass(message: Message): void {
		this.#passed.add(message);
		// A later reader could not otherwise tell that a restart came after the end.
		if (isEnding(message) && !this.#hasGap && !this.call.witnessed?.has(this.#passed.value)) {
			this.stream.store(this.call.id, 'note', encodeNote({type: 'whole', tally: this.#passed.value})).catch(() => {});
		}

		this.listener.onMessage(message);
	}

	async #follow(): Promise<void> {
		const {signal} = this.#stopped;
		const state = ConnectionState.of(this.stream.nc);
		// The listener is ready only once its source has been started.
		await Promise.resolve();
		for (let [away, failures] = [0, 0]; !signal.aborted; await sleep(retryMs)) {
			this.listener.onBehind(true);
			if (state.isEnding || (away > triesWhileAway && !this.call.isPatient))
				throw new Failure('incomplete', 'The connection did not come back.');
			away = state.isUp ? 0 : away + 1;
			const before = this.#sequence;
			try {
				if (state.isUp) return await this.#readOn();
			} catch (error) {
				failures = this.#sequence > before || !state.isUp ? 0 : failures + 1;
				if (!(error instanceof NoAnswer || error instanceof NoJetStream) || failures > triesWhileConnected) throw error;
			}
		}
	}

	async #readOn(): Promise<void> {
		const {stream, call, listener} = this;
		if (this.#held && !(await this.#wasSteady())) return this.#goOnDirectly();
		this.#held = undefined;
		await this.#checkStart();
		let failure: Failure | undefined;
		if (!this.#ending) {
			await read(stream, {
				subject: stream.subject(call.id, 'reply'),
				fromSequence: this.#sequence + 1,
				signal: this.#stopped.signal,
				onMessage: message => {
					failure = this.#onStored(message);
					return !failure && !this.#ending;
				},
				onCaughtUp: () => {
					if (this.#stored.count < this.#passed.count) failure = missedSome();
					else listener.onBehind(false);
					return !failure;
				},
			});
		}

		if (failure) throw failure;
		if (this.#ending) await this.#finish(this.#ending);
	}

	#onStored(stored: JsMsg): Failure | undefined {
		const message = readMessage({subject: stored.subject, data: stored.data, headers: stored.headers});
		this.#sequence = stored.seq;
		this.#stored.add(message);
		const behind = this.#passed.count - this.#stored.count;
		if (behind >= 0) return behind === 0 && this.#stored.value !== this.#passed.value ? missedSome() : undefined;
		if (isEnding(message)) this.#ending = message;
		else this.#pass(message);
		return undefined;
	}

	/** The ending is passed on only once it is known whether the stream can be believed. */
	async #finish(ending: Message): Promise<void> {
		if (!this.call.witnessed?.has(this.#stored.value)) {
			const isSteady = await this.#wasSteady();
			const hasStart = await this.stream.get('first', this.call.id, 'call');
			this.#hasGap = !isSteady || hasStart?.seq !== this.call.sequence;
			if (this.#hasGap)
				this.listener.onGap(
					isSteady
						? 'The stream overflowed while this reply was read'
						: 'The server that keeps this reply may have been down or full for some of it',
				);
		}

		this.#pass(ending);
	}

	async #checkStart(): Promise<void> {
		if ((await this.stream.get('first', this.call.id, 'call'))?.seq !== this.call.sequence) throw startIsGone();
	}

	async #wasSteady(): Promise<boolean> {
		const epoch = await this.stream.epoch(await this.stream.info());
		return epoch !== undefined && epoch === this.call.epoch;
	}

	/** The stream lost its leader, and stored nothing for longer than we were away. */
	#goOnDirectly(): void {
		const messages = this.#held?.messages;
		if (!messages) throw new NoAnswer('the connection broke again');
		[this.#isDirect, this.#hasGap, this.#held] = [true, true, undefined];
		this.listener.onGap();
		for (const message of messages) this.#pass(message);
		this.listener.onBehind(false);
	}
}

const missedSome = (): Failure =>
	new Failure('incomplete', 'The stream missed part of this reply, so the rest cannot be joined to what arrived.');
