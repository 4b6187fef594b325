import type {ResponseStream} from '../../library/host/response-stream.js';
import type {Sender} from '../../library/identity/sender.js';
import type {Envelope} from '../../library/protocol/envelope.js';
import {RequestRejectedError} from '../../library/protocol/failure.js';
import {InboxRequest, type RequestOptions} from './request.js';

const maxWaiting = 100;
const maxPerSender = 20;
/** Requests whose caller left are probed for a while, and must not pile up without end either. */
const maxDeparted = 100;

/** Anyone can claim any key, so all unverified senders count as one towards the limit for each sender. */
const shareOf = (sender: Sender): string => (sender.trust === 'verified' ? sender.id.user : 'unverified');

type Listeners = {onRequest(request: InboxRequest): void; onFull(): void};

/** The open requests to the person, and the limits on how many may wait. */
export class Inbox {
	/** The places that are taken. They are keyed by `Sender`, since each request has its own such object. */
	readonly #places = new Map<Sender, InboxRequest | undefined>();

	constructor(private readonly listeners: Listeners) {}

	get waitingCount(): number {
		return [...this.#places.values()].filter(request => request?.isWaiting).length;
	}

	/** Whether a request from somebody would be refused now. */
	get isFull(): boolean {
		return [...this.#places.keys()].some(sender => !this.#hasRoomFor(sender));
	}

	/** Holds a place for a request while `next` runs it, or refuses it before the ack. */
	async admit(sender: Sender, next: () => Promise<void>): Promise<void> {
		if (!this.#hasRoomFor(sender)) {
			this.listeners.onFull();
			throw new RequestRejectedError(429, 'too many requests are waiting for this person', {retry_after_s: 60});
		}

		this.#places.set(sender, undefined);
		await next().finally(() => this.#places.delete(sender));
	}

	receive(envelope: Envelope, stream: ResponseStream, options: RequestOptions): Promise<void> {
		const request = new InboxRequest(envelope, stream, options);
		this.#places.set(stream.sender, request);
		const departed = [...this.#places.values()].filter(each => each?.log.interruption && !each.log.ending);
		for (const oldest of departed.slice(0, -maxDeparted)) oldest?.giveUp();
		this.listeners.onRequest(request);
		return stream.waitFor(request.ended);
	}

	#hasRoomFor(sender: Sender): boolean {
		const shares = [...this.#places].flatMap(([each, request]) => (request?.isWaiting === false ? [] : shareOf(each)));
		return shares.length < maxWaiting && shares.filter(share => share === shareOf(sender)).length < maxPerSender;
	}
}
