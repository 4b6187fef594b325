import {randomUUID} from 'node:crypto';
import {setMaxListeners} from 'node:events';
import {setImmediate} from 'node:timers/promises';
import type {NatsConnection} from '@nats-io/transport-node';
import {maxPayloadOf} from '../connection/delivery.js';
import {toNatsHeaders} from '../connection/messages.js';
import {Repeater} from '../connection/repeater.js';
import {ConnectionState} from '../connection/state.js';
import type {Receipt} from '../identity/receipt.js';
import {ReplyDigest, type ReplyHashes} from '../identity/reply-digest.js';
import {encodeCheckpoint} from '../protocol/checkpoint.js';
import {codeOnWire, encodeAck, encodeControl, encodeError, encodeReceipt, encodeResponse} from '../protocol/chunks.js';
import {CancelledError, type Canceller} from '../protocol/extensions.js';
import {attempt, publicFailure, RequestRejectedError} from '../protocol/failure.js';
import {listQuestions} from '../protocol/standing.js';
import type {FinishedReply, Output, ReplyRecord} from './reply-record.js';

/** A handler that writes faster than the socket drains is made to wait after this much. */
const maxUnconfirmedBytes = 1024 * 1024;

export const terminator = new Uint8Array();

export function publishError(nc: NatsConnection, subject: string, error: RequestRejectedError): void {
	const encode = (each: RequestRejectedError) => encodeError(each, maxPayloadOf(nc));
	// Details that cannot be serialised are left out.
	const encoded = attempt(() => encode(error)) ?? encode(new RequestRejectedError(error.code, error.message));
	nc.publish(subject, encoded.data, {headers: toNatsHeaders(encoded.headers)});
}

/** The wire side of one response stream (§6): its keep-alives, and an ending that never passes a loss for success. */
export class Reply {
	readonly #ended = new AbortController();
	readonly #stopped = new AbortController();
	/** Aborted once the stream has ended, in whatever way. */
	readonly ended: AbortSignal = this.#ended.signal;
	/** The handler's signal: aborted by the end, or before it by a cancel. */
	readonly signal: AbortSignal = this.#stopped.signal;
	/** What `ps` shows. It is made up, so that it gives away neither the call ID nor a subject. */
	readonly id = randomUUID().slice(-12);
	/** When it left the queue, by `performance.now()`. */
	startedAt?: number;
	/** When it last sent anything but a keep-alive, or stopped waiting. */
	activeAt = 0;
	/** Set for a request with a call ID. */
	record?: ReplyRecord;
	/** The error that the stream ended with. */
	error?: RequestRejectedError;
	/** Whether the connection broke with output of ours unconfirmed. */
	mayHaveLostOutput = false;
	/** Where the caller of a request with a call ID sends its cancel. */
	controlSubject?: string;
	/** Whether a stream stores the reply for its caller, who may then be away for days. */
	isKept = false;
	/** Set for a request from a desk: how many of its notices have come. */
	noticeCount?: number;
	/** The chunks of the open questions, by number. Only a request with a call ID has them. */
	readonly #questions = new Map<number, Uint8Array>();
	readonly #state: ConnectionState;
	#keepAlive?: Repeater;
	#isQueued = false;
	#confirming?: Promise<void>;
	#unconfirmedBytes = 0;
	#waits = 0;

	constructor(
		readonly nc: NatsConnection,
		public subject: string,
	) {
		this.#state = ConnectionState.of(nc);
		// Each open question and each waiting write listens.
		setMaxListeners(0, this.ended, this.signal);
	}

	get ack(): Uint8Array {
		return encodeAck(this.record !== undefined);
	}

	/** Whether it waits for an answer or an approver, so that its silence is no fault. */
	get isWaiting(): boolean {
		return this.#waits > 0;
	}

	async waitFor<T>(answer: PromiseLike<T>): Promise<T> {
		this.#waits++;
		try {
			return await answer;
		} finally {
			this.#waits--;
			this.activeAt = performance.now();
		}
	}

	encode({text, attachments}: Output): Uint8Array[] {
		return encodeResponse(text, attachments, maxPayloadOf(this.nc));
	}

	/** The checkpoint and any receipt, which go just before the ending. A request without a call ID has no `hashes`. */
	encodeAccount(hashes: ReplyHashes | undefined, receipt?: Receipt, error: number | null = null): Uint8Array[] {
		if (!hashes) return [];
		const maxBytes = maxPayloadOf(this.nc);
		const checkpoint = encodeCheckpoint({...hashes, error}, maxBytes);
		return [...(checkpoint.length <= maxBytes ? [checkpoint] : []), ...encodeReceipt(receipt?.envelope, maxBytes)];
	}

	open(keepAliveMs: number, isQueued: boolean): void {
		this.#isQueued = isQueued;
		this.#publishIfUp([this.ack, ...this.standing()]);
		const send = (): void => this.#publishIfUp([...(this.isKept ? [] : [this.ack]), ...this.standing()]);
		// Each message of a kept reply is stored, and its caller expects none while a question is open.
		const mostMs = (): number => (this.isKept && this.#questions.size > 0 ? Number.POSITIVE_INFINITY : keepAliveMs);
		this.#keepAlive = new Repeater(this.nc, send, {firstMs: keepAliveMs, mostMs});
	}

	/** Its turn has come. */
	start(): void {
		this.startedAt = performance.now();
		if (!this.#isQueued) return;
		this.#isQueued = false;
		this.sendAgain();
	}

	openQuestion(number: number, chunk: Uint8Array): void {
		this.#questions.set(number, chunk);
		this.#keepAlive?.restart();
	}

	closeQuestion(number: number): void {
		this.#questions.delete(number);
		this.sendAgain();
	}

	/** Sends those of these questions that are open, or without any, how the call stands. */
	sendAgain(questions: readonly number[] = []): void {
		if (!this.controlSubject || this.signal.aborted) return;
		const chunks = [...new Set(questions)].flatMap(number => this.#questions.get(number) ?? []);
		this.#publishIfUp(chunks.length > 0 ? chunks : this.standing());
		this.#keepAlive?.restart();
	}

	/** Takes the stream to a caller that has sent its request again. False if it is too long to start over. */
	moveTo(subject: string): boolean {
		const output = this.record?.output;
		if (!output) return false;
		const isNew = subject !== this.subject;
		this.subject = subject;
		const soFar = isNew ? [...this.#questions.values(), ...this.encode(output)] : [];
		if (this.#keepAlive) this.#publishIfUp([this.ack, ...this.standing(), ...soFar]);
		if (isNew) this.mayHaveLostOutput = false;
		return true;
	}

	/** Sends a whole reply that was given before. */
	repeat(finished: FinishedReply): void {
		const {hashes} = new ReplyDigest().add(finished.text, finished.attachments);
		const account = this.encodeAccount(hashes, finished.receipt);
		this.#publishIfUp([this.ack, ...this.encode(finished), ...account, terminator]);
		this.markEnded();
	}

	/** Sends chunks, after waiting out any outage. Does nothing once the reply has ended. */
	async write(
		chunks: readonly Uint8Array[],
		{output, isVital = true}: {output?: Output; isVital?: boolean} = {},
	): Promise<void> {
		if (!this.#state.isUp) await this.#reconnected();
		// Yields, or a handler that loops without heeding the signal would freeze the process.
		if (this.ended.aborted || this.#state.isEnding) return setImmediate();
		if (output) this.record?.add(output);
		this.activeAt = performance.now();
		for (const chunk of chunks) {
			this.nc.publish(this.subject, chunk);
			if (isVital) this.#unconfirmedBytes += chunk.length;
		}

		if (this.#unconfirmedBytes > 0) this.#confirming ??= this.#confirm();
		if (this.#unconfirmedBytes > maxUnconfirmedBytes) await this.#confirming;
	}

	/** Tells the handler to stop. The stream goes on until it has. */
	cancel(reason: string, by?: Canceller): void {
		this.#stopped.abort(new CancelledError(reason, by));
	}

	/** Ends the stream once the connection is there to carry the ending. */
	async end(error?: RequestRejectedError): Promise<void> {
		if (!this.#state.isUp) await this.#reconnected();
		const cancel = this.signal.reason instanceof CancelledError ? this.signal.reason : undefined;
		const loss = this.mayHaveLostOutput && publicFailure('lost connection', 'the agent lost its connection mid-reply');
		this.endNow(cancel ?? error ?? (loss || undefined));
	}

	endNow(error?: RequestRejectedError): void {
		if (this.ended.aborted) return;
		const {record} = this;
		const code = error && codeOnWire(error);
		if (record) record.receipt = record.sign({error: code});
		if (!this.#state.isEnding) {
			for (const chunk of this.encodeAccount(record?.hashesWith(), record?.receipt, code))
				this.nc.publish(this.subject, chunk);
			if (error) publishError(this.nc, this.subject, error);
			this.nc.publish(this.subject);
		}

		this.markEnded(error);
	}

	/** Ends the reply without sending anything, for when the terminator has been sent already. */
	markEnded(error?: RequestRejectedError): void {
		this.error = error;
		this.#keepAlive?.stop();
		this.#stopped.abort(error);
		this.#ended.abort(error);
	}

	/** The control chunk, if the request has a call ID. */
	standing(): Uint8Array[] {
		const {record, controlSubject} = this;
		if (!record || !controlSubject) return [];
		const questions = listQuestions([...this.#questions.keys()], record.digest.questionCount);
		const by = this.ended.aborted ? undefined : record.signer?.user;
		const queued = this.#isQueued || undefined;
		return [encodeControl(controlSubject, {...questions, queued, by, notices: this.noticeCount})];
	}

	#publishIfUp(chunks: readonly Uint8Array[]): void {
		if (this.#state.canSend) for (const chunk of chunks) this.nc.publish(this.subject, chunk);
	}

	async #confirm(): Promise<void> {
		while (this.#unconfirmedBytes > 0) {
			const bytes = this.#unconfirmedBytes;
			if (!(await this.#state.confirm())) this.mayHaveLostOutput = true;
			this.#unconfirmedBytes -= bytes;
		}

		this.#confirming = undefined;
	}

	#reconnected(): Promise<void> {
		if (this.ended.aborted || this.nc.isClosed()) return Promise.resolve();
		return new Promise(resolve => {
			const finish = (): void => {
				stop();
				this.ended.removeEventListener('abort', finish);
				resolve();
			};

			const stop = this.#state.on(({type}) => (type === 'up' || type === 'closed') && finish());
			this.ended.addEventListener('abort', finish);
		});
	}
}
