import type {ResponseStream} from '../../library/host/response-stream.js';
import type {Sender} from '../../library/identity/gate.js';
import type {Envelope} from '../../library/protocol/envelope.js';
import {RequestRejectedError} from '../../library/protocol/failure.js';
import {Selection} from '../../tui/selection.js';
import {Archive} from './archive.js';
import {Request} from './request.js';
import type {Services} from './services.js';

const maxWaiting = 100;
const maxPerSender = 20;
/** Requests whose caller left are probed for a while, and must not pile up without end either. */
const maxDeparted = 100;
const endedInList = 3;

/** Anyone can claim any key, so everyone unverified shares one share. */
const shareOf = (sender: Sender): string => (sender.trust === 'verified' ? sender.id.user : 'unverified');

/** The requests to the person, and the limits on how many may wait. */
export class Inbox {
	readonly archive: Archive;
	readonly selection = new Selection<Request | Archive>();
	/** Oldest first. Ended ones stay until `tidy` moves them to the archive. */
	requests: Request[] = [];
	readonly #places = new Set<{share: string; request?: Request}>();

	constructor(private readonly services: Services) {
		this.archive = new Archive(services);
	}

	get waiting(): Request[] {
		return this.requests.filter(request => request.isWaiting);
	}

	/** Waiting requests come first, so that old news never pushes one out of sight. */
	get entries(): (Request | Archive)[] {
		const hasPast = !this.archive.transcript.isEmpty || !this.archive.draft.isEmpty;
		return [
			...this.waiting,
			...this.requests.filter(request => !request.isWaiting),
			...(hasPast ? [this.archive] : []),
		];
	}

	/** Holds a place for a request while `next` runs it, or refuses it before the ack. */
	async admit(sender: Sender, next: () => Promise<void>): Promise<void> {
		const share = shareOf(sender);
		const taken = [...this.#places].filter(({request}) => request?.isWaiting ?? true);
		if (taken.length >= maxWaiting || taken.filter(place => place.share === share).length >= maxPerSender) {
			this.services.notices.raise(
				'inbox',
				'The inbox, or one sender’s share of it, is full. More get error 429.',
				30_000,
			);
			throw new RequestRejectedError(429, 'too many requests are waiting for this person', {retry_after_s: 60});
		}

		const place = {share};
		this.#places.add(place);
		await next().finally(() => this.#places.delete(place));
	}

	receive(envelope: Envelope, stream: ResponseStream, answerWithinMs: number): Promise<void> {
		const request = new Request(this.services, envelope, stream, answerWithinMs);
		const place = [...this.#places].find(each => !each.request && each.share === shareOf(stream.sender));
		if (place) place.request = request;
		this.requests.push(request);
		const departed = this.requests.filter(({turn}) => turn.interruption && !turn.ending);
		for (const oldest of departed.slice(0, -maxDeparted)) oldest.giveUp();
		this.services.alert(`a request from ${request.title} (${request.from.trust})`);
		this.services.changed();
		return request.done;
	}

	/** Moves all but the last few ended requests to the archive. One that is selected or has a draft stays. */
	tidy(): void {
		const isSpent = (request: Request): boolean => request.turn.ending !== undefined && request.draft.isEmpty;
		const leaving = this.requests
			.filter(isSpent)
			.slice(0, -endedInList)
			.filter(each => each !== this.selection.item);
		if (leaving.length === 0) return;
		this.archive.transcript.turns.push(...leaving.map(request => request.turn));
		this.requests = this.requests.filter(request => !leaving.includes(request));
	}

	/** Forgets every ended request, here and on disk. */
	clear(): void {
		this.requests = this.requests.filter(request => !request.turn.ending || !request.draft.isEmpty);
		this.archive.clear();
	}
}
