import {setMaxListeners} from 'node:events';
import {setImmediate} from 'node:timers/promises';
import type {NatsConnection} from '@nats-io/transport-node';
import {maxPayloadOf} from '../connection/delivery.js';
import {toNatsHeaders} from '../connection/messages.js';
import {ConnectionState} from '../connection/state.js';
import {encodeError, encodeStatus} from '../protocol/chunks.js';
import {RequestRejectedError} from '../protocol/failure.js';

/** A handler that writes faster than the socket drains is made to wait after this much. */
const maxUnconfirmedBytes = 1024 * 1024;

export function publishError(nc: NatsConnection, subject: string, error: RequestRejectedError): void {
	let encoded: ReturnType<typeof encodeError>;
	try {
		encoded = encodeError(error, maxPayloadOf(nc));
	} catch {
		// Its details cannot be serialised.
		encoded = encodeError(new RequestRejectedError(error.code, error.message), maxPayloadOf(nc));
	}

	nc.publish(subject, encoded.data, {headers: toNatsHeaders(encoded.headers)});
}

/** The wire side of one response stream (§6): its keep-alives, and an ending that never passes a loss for success. */
export class Reply {
	readonly #over = new AbortController();
	/** Aborted once the stream has ended, in whatever way. */
	readonly signal: AbortSignal = this.#over.signal;
	/** The error that the stream ended with. */
	error?: RequestRejectedError;
	/** Whether the connection broke with output of ours unconfirmed. */
	mayHaveLostOutput = false;
	readonly #state: ConnectionState;
	#keepAlive?: NodeJS.Timeout;
	#confirming?: Promise<void>;
	#unconfirmedBytes = 0;

	constructor(
		readonly nc: NatsConnection,
		readonly subject: string,
	) {
		this.#state = ConnectionState.of(nc);
		// Each open question and each waiting write listens.
		setMaxListeners(0, this.signal);
	}

	get ack(): Uint8Array {
		return encodeStatus('ack', maxPayloadOf(this.nc));
	}

	open(keepAliveMs: number): void {
		const acknowledge = (): void => {
			if (this.#state.canSend) this.nc.publish(this.subject, this.ack);
		};

		acknowledge();
		this.#keepAlive = setInterval(acknowledge, keepAliveMs);
	}

	/** Waits out an outage. Does nothing after the end. A lost question leaves the reply whole, so it is not output. */
	async write(chunks: readonly Uint8Array[], {isOutput = true} = {}): Promise<void> {
		if (!this.#state.isUp) await this.#reconnected();
		// Yields, or a handler that loops without heeding the signal would freeze the process.
		if (this.signal.aborted || this.#state.isEnding) return setImmediate();
		for (const chunk of chunks) {
			this.nc.publish(this.subject, chunk);
			if (isOutput) this.#unconfirmedBytes += chunk.length;
		}

		if (this.#unconfirmedBytes > 0) this.#confirming ??= this.#confirm();
		if (this.#unconfirmedBytes > maxUnconfirmedBytes) await this.#confirming;
	}

	/** Ends the stream once the connection is there to carry the ending. */
	async end(error?: RequestRejectedError): Promise<void> {
		if (!this.#state.isUp) await this.#reconnected();
		const loss = this.mayHaveLostOutput && new RequestRejectedError(500, 'the agent lost its connection mid-reply');
		this.endNow(error ?? (loss || undefined));
	}

	endNow(error?: RequestRejectedError): void {
		if (this.signal.aborted) return;
		if (!this.#state.isEnding) {
			if (error) publishError(this.nc, this.subject, error);
			this.nc.publish(this.subject);
		}

		this.markEnded(error);
	}

	/** For when the terminator has been sent by other means. */
	markEnded(error?: RequestRejectedError): void {
		this.error = error;
		clearInterval(this.#keepAlive);
		this.#over.abort(error);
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
		if (this.signal.aborted || this.nc.isClosed()) return Promise.resolve();
		return new Promise(resolve => {
			const finish = (): void => {
				stop();
				this.signal.removeEventListener('abort', finish);
				resolve();
			};

			const stop = this.#state.on(({type}) => (type === 'up' || type === 'closed') && finish());
			this.signal.addEventListener('abort', finish);
		});
	}
}
