import {type NatsConnection, PermissionViolationError} from '@nats-io/transport-node';

export type LinkEvent =
	| {readonly type: 'down' | 'up' | 'closed'}
	| {readonly type: 'denied'; readonly operation: 'publish' | 'subscription'; readonly subject: string}
	| {readonly type: 'error'; readonly error: Error};

const links = new WeakMap<NatsConnection, Link>();

/**
 * Whether a connection is up. nats.js buffers what is published during an outage and sends it later, so
 * everything that a person sends checks here first.
 */
export class Link {
	static of(nc: NatsConnection): Link {
		let link = links.get(nc);
		if (!link) {
			link = new Link(nc);
			links.set(nc, link);
		}

		return link;
	}

	isUp: boolean;
	/** Counts outages, so that comparing two readings tells whether one came between them. */
	outages = 0;
	readonly #listeners = new Set<(event: LinkEvent) => void>();

	private constructor(private readonly nc: NatsConnection) {
		this.isUp = !nc.isClosed();
		void this.#follow();
		void nc.closed().then(() => {
			this.#setUp(false);
			this.#emit({type: 'closed'});
		});
	}

	/** Returns the function that stops listening. */
	on(listener: (event: LinkEvent) => void): () => void {
		this.#listeners.add(listener);
		return () => this.#listeners.delete(listener);
	}

	/** Whether the server has everything published so far. False if the link broke before it said so. */
	confirm(): Promise<boolean> {
		if (!this.isUp) return Promise.resolve(false);
		return new Promise(resolve => {
			const settle = (isConfirmed: boolean): void => {
				stop();
				resolve(isConfirmed);
			};

			const stop = this.on(event => event.type === 'down' && settle(false));
			this.nc.flush().then(
				() => settle(true),
				() => settle(false),
			);
		});
	}

	async #follow(): Promise<void> {
		for await (const status of this.nc.status()) {
			if (['disconnect', 'staleConnection', 'reconnecting'].includes(status.type)) this.#setUp(false);
			else if (status.type === 'reconnect') this.#setUp(true);
			else if (status.type === 'error') this.#report(status.error);
		}
	}

	#report(error: Error): void {
		if (error instanceof PermissionViolationError) {
			this.#emit({type: 'denied', operation: error.operation, subject: error.subject});
		} else this.#emit({type: 'error', error});
	}

	#setUp(isUp: boolean): void {
		if (isUp === this.isUp) return;
		this.isUp = isUp;
		if (!isUp) this.outages++;
		this.#emit({type: isUp ? 'up' : 'down'});
	}

	#emit(event: LinkEvent): void {
		for (const listener of [...this.#listeners]) listener(event);
	}
}
