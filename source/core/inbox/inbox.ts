import type {RequestContext} from '../../library/host/interceptors.js';
import type {ResponseStream} from '../../library/host/response-stream.js';
import type {Sender} from '../../library/identity/sender.js';
import {deskOf} from '../../library/protocol/desk.js';
import type {Envelope} from '../../library/protocol/envelope.js';
import {hasRoom, inboxLimits, type Limits, tooManyWaiting} from './limits.js';
import {InboxRequest, type RequestOptions} from './request.js';

/** Requests from desks are counted apart, so that they never crowd out a decision. */
const deskLimits: Limits = {total: 3 * inboxLimits.total, each: inboxLimits.total};
/** Requests whose caller left are probed for a while, and must not pile up without end either. */
const maxDeparted = 100;

type Place = {readonly isFromDesk: boolean; request?: InboxRequest};

type Listeners = {onRequest(request: InboxRequest): void; onFull(): void};

/** The open requests to the person, and the limits on how many may wait. */
export class Inbox {
	/** The places that are taken. They are keyed by `Sender`, since each request has its own such object. */
	readonly #places = new Map<Sender, Place>();

	constructor(private readonly listeners: Listeners) {}

	get waitingCount(): number {
		return [...this.#places.values()].filter(({request}) => request?.isWaiting).length;
	}

	/** Whether a request from somebody would be refused now. */
	get isFull(): boolean {
		return [...this.#places].some(([sender, {isFromDesk}]) => !this.#hasRoomFor(sender, isFromDesk));
	}

	/** Holds a place for a request while `next` runs it, or refuses it before the ack. */
	async admit({sender, envelope}: RequestContext, next: () => Promise<void>): Promise<void> {
		const isFromDesk = deskOf(envelope) !== undefined;
		if (!this.#hasRoomFor(sender, isFromDesk)) {
			this.listeners.onFull();
			throw tooManyWaiting('for this person');
		}

		this.#places.set(sender, {isFromDesk});
		await next().finally(() => this.#places.delete(sender));
	}

	receive(envelope: Envelope, stream: ResponseStream, options: RequestOptions): Promise<void> {
		const request = new InboxRequest(envelope, stream, options);
		this.#places.set(stream.sender, {isFromDesk: request.desk !== undefined, request});
		const departed = [...this.#places.values()].filter(({request: each}) => each?.log.interruption && !each.log.ending);
		for (const oldest of departed.slice(0, -maxDeparted)) oldest.request?.giveUp();
		this.listeners.onRequest(request);
		return stream.waitFor(request.ended);
	}

	#hasRoomFor(sender: Sender, isFromDesk: boolean): boolean {
		const rivals = [...this.#places].filter(
			([, each]) => each.isFromDesk === isFromDesk && each.request?.isWaiting !== false,
		);
		return hasRoom(
			rivals.map(([each]) => each),
			sender,
			isFromDesk ? deskLimits : inboxLimits,
		);
	}
}
