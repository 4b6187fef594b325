import type {NatsConnection} from '@nats-io/transport-node';
import {Failure} from '../protocol/failure.js';
import {patienceOf} from './dialled.js';
import {ConnectionState} from './state.js';

/** The silence that ends a gathering. It counts from the first reply, so that a distant server's agents are not missed. */
const quietMs = 750;
/** How long replies may go on, beyond the wait for the first. */
const overtimeMs = 8000;

/** Waits until the replies to a request stop, where nobody knows how many will come. */
export class Gathering {
	/** Rejects if the connection breaks, since replies may then be missing. */
	readonly ended: Promise<void>;
	#endsAt: number;
	readonly #lastEndsAt: number;
	#timer?: NodeJS.Timeout;
	#settle?: (failure?: Failure) => void;
	readonly #unwatch: () => void;

	constructor(nc: NatsConnection) {
		this.#endsAt = performance.now() + patienceOf(nc);
		this.#lastEndsAt = this.#endsAt + overtimeMs;
		this.ended = new Promise((resolve, reject) => {
			this.#settle = failure => (failure ? reject(failure) : resolve());
		});
		const state = ConnectionState.of(nc);
		const failIfDown = (): void => {
			const message = 'The connection broke while agents were answering. Try again.';
			if (!state.isUp) this.end(new Failure('unreachable', message, 'disconnected'));
		};

		this.#unwatch = state.on(failIfDown);
		failIfDown();
		this.#check();
	}

	/** Notes that a reply has arrived, which restarts the wait for the next. */
	heard(): void {
		this.#endsAt = Math.min(performance.now() + quietMs, this.#lastEndsAt);
	}

	end(failure?: Failure): void {
		clearTimeout(this.#timer);
		this.#unwatch();
		this.#settle?.(failure);
		this.#settle = undefined;
	}

	#check(): void {
		const left = this.#endsAt - performance.now();
		if (left <= 0 || !this.#settle) this.end();
		// setImmediate runs after the socket has been read, so that a busy event loop is not taken for silence.
		else this.#timer = setTimeout(() => setImmediate(() => this.#check()), Math.min(left, quietMs / 5));
	}
}
