import {setImmediate} from 'node:timers/promises';
import type {NatsConnection, PermissionViolationError} from '@nats-io/transport-node';
import {isInOutage} from '../nats-internals/private-fields.js';

export type ConnectionEvent =
	| {readonly type: 'down' | 'up'}
	/** The connection has ended for good. `error` is missing if it was closed on purpose. */
	| {readonly type: 'closed'; readonly error?: Error}
	| {readonly type: 'denied'; readonly operation: 'publish' | 'subscription'; readonly subject: string}
	| {readonly type: 'error'; readonly error: Error};

const downStatuses = ['disconnect', 'staleConnection', 'forceReconnect', 'reconnecting'];

// By name, since a user's own copy of nats.js has classes of its own.
const isDenial = (error: Error): error is PermissionViolationError => error.name === 'PermissionViolationError';

/** Rethrows apart from the loop that called, so that one faulty listener cannot leave a whole connection deaf. */
export function callApart<T>(listener: (value: T) => void, value: T): void {
	try {
		listener(value);
	} catch (error) {
		queueMicrotask(() => {
			throw error;
		});
	}
}

const states = new WeakMap<NatsConnection, ConnectionState>();

/**
 * Whether a connection is up. nats.js takes a publish during an outage without complaint, and then drops it or sends
 * it late, so everything that must arrive checks here first.
 */
export class ConnectionState {
	static of(nc: NatsConnection): ConnectionState {
		let state = states.get(nc);
		if (!state) {
			state = new ConnectionState(nc);
			states.set(nc, state);
		}

		return state;
	}

	isUp: boolean;
	/** Counts outages, so that comparing two readings tells whether one came between them. */
	outages = 0;
	readonly #listeners = new Set<(event: ConnectionEvent) => void>();
	/** Our pings that the server has yet to answer, oldest first. */
	readonly #pings = new Set<{sentAt: number}>();
	#maxPayload: number;

	private constructor(private readonly nc: NatsConnection) {
		// A user's own connection may come to us in the middle of an outage.
		this.isUp = !nc.isClosed() && !isInOutage(nc);
		this.#maxPayload = nc.info?.max_payload ?? 1024 * 1024;
		void this.#follow();
		void nc.closed().then(error => {
			this.#setUp(false);
			this.#emit({type: 'closed', error: error ?? undefined});
		});
	}

	/** The server's limit. nats.js forgets it during an outage, so the last one known stands in. */
	get maxPayload(): number {
		this.#maxPayload = this.nc.info?.max_payload ?? this.#maxPayload;
		return this.#maxPayload;
	}

	/** Whether the connection is closed or draining. Unlike one in an outage, it will not come back. */
	get isEnding(): boolean {
		return this.nc.isClosed() || this.nc.isDraining();
	}

	get canSend(): boolean {
		return this.isUp && !this.isEnding;
	}

	/** The time up to which we are sure to have heard everything. A slow link may still hold what came later. */
	heardUpTo(now: number): number {
		const [oldest] = this.#pings;
		return Math.min(now, oldest?.sentAt ?? now);
	}

	/** Returns the function that stops listening. */
	on(listener: (event: ConnectionEvent) => void): () => void {
		this.#listeners.add(listener);
		return () => this.#listeners.delete(listener);
	}

	/** Whether the server has everything published so far. False if the link broke before it said so. */
	confirm(): Promise<boolean> {
		if (!this.isUp) return Promise.resolve(false);
		const ping = {sentAt: performance.now()};
		this.#pings.add(ping);
		return new Promise(resolve => {
			const finish = (isConfirmed: boolean): void => {
				this.#pings.delete(ping);
				stop();
				resolve(isConfirmed);
			};

			const stop = this.on(event => event.type === 'down' && finish(false));
			this.nc.flush().then(
				() => finish(true),
				() => finish(false),
			);
		});
	}

	/** Like `confirm`, and waits for the server's refusals too. They come before its pong, but nats.js relays them late. */
	async settle(): Promise<boolean> {
		const isConfirmed = await this.confirm();
		await setImmediate();
		return isConfirmed;
	}

	report(error: Error): void {
		if (isDenial(error)) {
			this.#emit({type: 'denied', operation: error.operation, subject: error.subject});
		} else this.#emit({type: 'error', error});
	}

	async #follow(): Promise<void> {
		for await (const status of this.nc.status()) {
			if (downStatuses.includes(status.type)) this.#setUp(false);
			else if (status.type === 'reconnect') this.#setUp(true);
			else if (status.type === 'error') this.report(status.error);
		}
	}

	#setUp(isUp: boolean): void {
		if (isUp === this.isUp) return;
		this.isUp = isUp;
		if (!isUp) this.outages++;
		this.#emit({type: isUp ? 'up' : 'down'});
	}

	#emit(event: ConnectionEvent): void {
		for (const listener of [...this.#listeners]) callApart(listener, event);
	}
}
