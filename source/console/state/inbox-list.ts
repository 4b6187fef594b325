import {inboxKey} from '../../core/history/layout.js';
import type {InboxRequest} from '../../core/inbox/request.js';
import {Selection} from '../../tui/selection.js';
import {Transcript} from '../transcript/transcript.js';
import {Draft} from './draft.js';
import {RequestThread} from './request-thread.js';
import type {Services} from './services.js';
import type {Thread} from './thread.js';

const endedInList = 3;

/** The inbox pane's rows. */
export class InboxList {
	/** The inbox's past: who asked, and what was answered. Its draft holds replies that were never sent. */
	readonly archive: Thread & {readonly transcript: Transcript};
	readonly selection = new Selection<Thread>();
	/** Oldest first. Ended ones stay until `tidy` moves them to the archive. */
	threads: RequestThread[] = [];

	constructor(private readonly services: Services) {
		const transcript = new Transcript('', services.display, () => services.history?.reader(inboxKey));
		this.archive = {
			title: 'earlier requests',
			draft: new Draft(services, inboxKey),
			transcript,
			viewport: transcript.viewport,
			whyNoSending: 'These requests are over, so nothing can be sent from here.',
		};
	}

	get waiting(): RequestThread[] {
		return this.threads.filter(({request}) => request.isWaiting);
	}

	/** The decisions that their callers have yet to confirm. */
	get unconfirmed(): InboxRequest[] {
		return this.threads.map(({request}) => request).filter(({isUnconfirmed}) => isUnconfirmed);
	}

	/** Waiting requests come first, so that old news never pushes one out of sight. */
	get entries(): Thread[] {
		const hasPast = !this.archive.transcript.isEmpty || !this.archive.draft.isEmpty;
		return [
			...this.waiting,
			...this.threads.filter(({request}) => !request.isWaiting),
			...(hasPast ? [this.archive] : []),
		];
	}

	has(thread: Thread | undefined): boolean {
		return thread === this.archive || thread instanceof RequestThread;
	}

	add(request: InboxRequest): void {
		this.threads.push(new RequestThread(this.services, request));
	}

	/** Moves all but the last few ended requests to the archive. One that is selected or has a draft stays. */
	tidy(): void {
		const leaving = this.threads
			.filter(isSpent)
			.slice(0, -endedInList)
			.filter(each => each !== this.selection.item);
		for (const turn of leaving.flatMap(({transcript}) => transcript.turns)) this.archive.transcript.add(turn);
		this.threads = this.threads.filter(thread => !leaving.includes(thread));
	}

	/** Forgets every ended request, here and on disk. */
	clear(): void {
		this.threads = this.threads.filter(thread => !isSpent(thread));
		this.services.history?.clear(inboxKey);
		this.archive.transcript.clear();
	}
}

const isSpent = ({request, draft}: RequestThread): boolean => request.log.ending !== undefined && draft.isEmpty;
