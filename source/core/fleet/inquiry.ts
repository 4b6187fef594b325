import type {NatsConnection} from '@nats-io/transport-node';
import {denial} from '../../library/connection/denial.js';
import {Gathering} from '../../library/connection/gathering.js';
import {listen, newInbox} from '../../library/connection/messages.js';
import {ConnectionState} from '../../library/connection/state.js';
import type {Failure} from '../../library/protocol/failure.js';

/** Empty requests whose replies name their sender, so that one subscription serves any number. A denial ends it. */
export class Inquiry {
	denial?: Failure;
	/** How many replies have come, counting the server's word that nobody listens. */
	replies = 0;
	readonly #inbox: string;
	readonly #state: ConnectionState;
	readonly #cleanups: (() => void)[];
	#asked = new Set<string>();
	#probe?: Promise<void>;
	/** Tells the `gather` in progress of a reply or a denial. */
	#onNews?: () => void;

	constructor(
		private readonly nc: NatsConnection,
		onReply: (payload: Uint8Array) => void,
		private readonly onDenied?: (failure: Failure) => void,
	) {
		this.#inbox = newInbox(nc);
		this.#state = ConnectionState.of(nc);
		const take = ({data}: {data: Uint8Array}): void => {
			this.replies++;
			onReply(data);
			this.#onNews?.();
		};

		this.#cleanups = [
			listen(nc, this.#inbox, take, failure => this.#deny(failure)),
			this.#state.on(event => {
				if (event.type === 'denied' && this.#asked.has(event.subject)) this.#deny(denial('publish', event.subject));
			}),
		];
	}

	/** Sends a request to each subject. While the connection is down, they are dropped and not queued. */
	async ask(subjects: readonly string[]): Promise<void> {
		if (subjects.length === 0) return;
		// Each denial is a line in the server's log, so the very first request goes alone.
		const alone = this.#probe ? 0 : 1;
		this.#probe ??= this.#tryOut(subjects.slice(0, alone));
		await this.#probe;
		if (subjects.length > alone) this.#publish(subjects.slice(alone));
	}

	/** Asks, and waits until the replies are all there or have stopped. Rejects on a denial or an outage. */
	async gather(subjects: readonly string[], isComplete: () => boolean): Promise<void> {
		const gathering = new Gathering(this.nc);
		this.#onNews = () => (this.denial || isComplete() ? gathering.end(this.denial) : gathering.heard());
		if (this.denial || isComplete()) gathering.end(this.denial);
		await Promise.all([this.ask(subjects), gathering.ended]);
	}

	close(): void {
		for (const cleanup of this.#cleanups.splice(0)) cleanup();
	}

	async #tryOut(subjects: readonly string[]): Promise<void> {
		this.#publish(subjects);
		await this.#state.settle();
	}

	#publish(subjects: readonly string[]): void {
		if (this.denial || !this.#state.canSend) return;
		this.#asked = new Set(subjects);
		for (const subject of subjects) this.nc.publish(subject, undefined, {reply: this.#inbox});
	}

	#deny(failure: Failure): void {
		if (this.denial) return;
		this.denial = failure;
		this.close();
		this.#onNews?.();
		this.onDenied?.(failure);
	}
}
