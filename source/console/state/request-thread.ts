import type {Outgoing} from '../../core/calls/source.js';
import {readFiles} from '../../core/files/attachments.js';
import {inboxKey} from '../../core/history/layout.js';
import type {InboxRequest} from '../../core/inbox/request.js';
import {safeLine} from '../../core/text/safe.js';
import {maxPayloadOf} from '../../library/connection/delivery.js';
import type {Viewport} from '../../tui/viewport.js';
import {senderLabel} from '../transcript/captions.js';
import {Transcript} from '../transcript/transcript.js';
import {Draft} from './draft.js';
import {recording} from './recording.js';
import type {Services} from './services.js';
import type {Thread} from './thread.js';

const failures = {
	'not delivered': 'Your reply was not delivered: the caller left. It is back in the draft.',
	unconfirmed: 'Your reply may have been lost. It is back in the draft, to send again.',
};

/** The console's face of an inbox request. */
export class RequestThread implements Thread {
	readonly draft: Draft;
	readonly transcript: Transcript;
	readonly viewport: Viewport;
	/** The start of what it asks, on one line. */
	readonly gist: string;
	isUnread = true;
	/** The draft was begun with `//`, so it is text even if it reads like a command. */
	meansSlash = false;

	constructor(
		private readonly services: Services,
		readonly request: InboxRequest,
	) {
		const {log} = request;
		this.draft = new Draft(services, `${inboxKey}:${log.id}`);
		this.transcript = new Transcript('', services.display);
		this.viewport = this.transcript.viewport;
		const record = recording(services, {key: inboxKey, transcript: this.transcript, live: {log}});
		log.read(event => {
			record(event);
			if (event.type === 'interruption' && request.isWaiting) services.alert(`${this.title} is back, and waiting`);
			if (event.type !== 'answer' || event.outcome !== 'answered') return;
			this.isUnread = true;
			services.alert(`${this.title} answered you`);
		});
		this.gist = safeLine(this.transcript.turns[0]?.opening.text.slice(0, 400) ?? '');
		// What is approved must be read from its start, however long it is.
		this.viewport.toTop();
		services.alert(`a request from ${this.title} (${request.from.trust})`);
	}

	get title(): string {
		return senderLabel(this.request.from);
	}

	/** Sends the draft as the reply, and ends the request. */
	send(): void {
		this.#prepare();
		void this.#deliver(this.draft.take(), true);
	}

	/** Sends part of the reply, on a line of its own, and keeps the caller waiting. */
	say(text: string): void {
		this.#prepare();
		void this.#deliver({text, files: []}, false);
	}

	ask(question: string): void {
		this.#prepare();
		this.request.ask(question).catch(this.services.notices.fail);
	}

	decline(reason: string): void {
		this.#prepare();
		this.request.decline(reason);
	}

	fileLimit(): number {
		this.request.checkWaiting();
		return maxPayloadOf(this.services.bus.require().nc);
	}

	#prepare(): void {
		this.request.checkWaiting();
		this.services.bus.require();
		this.viewport.follow();
	}

	async #deliver(outgoing: Outgoing, isFinal: boolean): Promise<void> {
		this.draft.sending = outgoing;
		let failure: unknown;
		try {
			const text = isFinal ? outgoing.text : `${outgoing.text}\n`;
			const delivery = await this.request.send(text, readFiles(outgoing.files, this.fileLimit()), {isFinal});
			if (delivery !== 'sent') failure = failures[delivery];
		} catch (error) {
			failure = error;
		}

		this.draft.sending = undefined;
		this.draft.save();
		if (failure === undefined) return;
		this.draft.restore(outgoing);
		this.services.notices.fail(failure);
	}
}
