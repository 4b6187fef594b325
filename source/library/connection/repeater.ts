import type {NatsConnection} from '@nats-io/transport-node';
import {maxTimerMs} from '../protocol/durations.js';
import {ConnectionState} from './state.js';

export type Pace = {
	readonly firstMs: number;
	/** The longest pause, which may change as time goes on. */
	mostMs(): number;
};

const usualPace: Pace = {firstMs: 500, mostMs: () => 10_000};

/**
 * NATS delivers a message at most once, so whatever must arrive is sent until the other side shows that it has it. This
 * calls `send` after a pause that doubles each time, and at once after a reconnect, until `stop`. The first message is
 * the owner's to send. The receiver must take any number of copies as one.
 */
export class Repeater {
	readonly #state: ConnectionState;
	readonly #unwatch: () => void;
	#timer?: NodeJS.Timeout;
	#isStopped = false;

	/** A `send` that rejects has sent nothing, and is tried again like any other. */
	constructor(
		nc: NatsConnection,
		private readonly send: () => unknown,
		private readonly pace = usualPace,
	) {
		this.#state = ConnectionState.of(nc);
		this.#unwatch = this.#state.on(({type}) => {
			if (type === 'up') this.now();
			if (type === 'closed') this.stop();
		});
		this.#wait(pace.firstMs);
	}

	/** Starts again from the shortest pause. */
	restart(): void {
		if (!this.#isStopped) this.#wait(this.pace.firstMs);
	}

	/** Sends at once, and then restarts. */
	now(): void {
		this.#sendAndWait(this.pace.firstMs);
	}

	stop(): void {
		this.#isStopped = true;
		clearTimeout(this.#timer);
		this.#unwatch();
	}

	#sendAndWait(pauseMs: number): void {
		if (this.#isStopped) return;
		this.#wait(pauseMs);
		if (this.#state.canSend) Promise.resolve(this.send()).catch(() => {});
	}

	#wait(wantedMs: number): void {
		const pauseMs = Math.min(wantedMs, this.pace.mostMs(), maxTimerMs);
		clearTimeout(this.#timer);
		this.#timer = setTimeout(() => this.#sendAndWait(2 * pauseMs), pauseMs).unref();
	}
}
