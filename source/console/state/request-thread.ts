import type {Outgoing} from '../../core/calls/source.js';
import {readFiles} from '../../core/files/attachments.js';
import {inboxKey} from '../../core/history/layout.js';
import {contentsOf} from '../../core/inbox/contents.js';
import {callerAnswered} from '../../core/inbox/desk-exchange.js';
import type {InboxRequest} from '../../core/inbox/request.js';
import {decisionIn} from '../../core/text/decision-words.js';
import {safeLine} from '../../core/text/safe.js';
import type {KeyList} from '../../library/approvals/key-list.js';
import {maxPayloadOf} from '../../library/connection/delivery.js';
import type {Decision} from '../../library/identity/receipt.js';
import type {Act} from '../../library/protocol/desk.js';
import {Failure} from '../../library/protocol/failure.js';
import type {Viewport} from '../../tui/viewport.js';
import {Review} from '../review/review.js';
import {whoDecided} from '../review/title.js';
import {senderLabel} from '../transcript/captions.js';
import {Transcript} from '../transcript/transcript.js';
import {Draft} from './draft.js';
import {recording} from './recording.js';
import type {Services} from './services.js';
import type {Thread} from './thread.js';

const onlyYesOrNo = 'Nothing was sent: only yes or no decides. To add words, use /approve <note> or /reject <reason>.';

const failures = {
	'not delivered': 'Your reply was not delivered: the caller left. It is back in the draft.',
	unconfirmed: 'Your reply may have been lost. It is back in the draft, to send again.',
};

/** An inbox request as the console shows it, with its transcript and the draft of a reply. */
export class RequestThread implements Thread {
	readonly draft: Draft;
	readonly transcript: Transcript;
	readonly viewport: Viewport;
	readonly review: Review;
	/** The start of what it asks, on one line. */
	readonly gist: string;
	isUnread = true;
	/** The note of an approval that was held up. The next approval takes it, unless that has its own. */
	#heldNote = '';

	constructor(
		private readonly services: Services,
		readonly request: InboxRequest,
	) {
		const {log} = request;
		this.draft = new Draft(services, `${inboxKey}:${log.id}`);
		this.transcript = new Transcript('', services.display);
		this.viewport = this.transcript.viewport;
		const contents = contentsOf(request.envelope);
		const review = new Review(contents, () => whoDecided(request.deciders.names(this.keys)));
		this.review = review;
		const record = recording(services, {key: inboxKey, transcript: this.transcript, live: {log, review}});
		log.read(event => {
			record(event);
			if (event.type === 'interruption' && request.isWaiting) services.alert(`${this.title} is back, and waiting`);
			if (event.type === 'end' && event.outcome === 'not used')
				services.notices.fail(`Your reply to ${this.title} was not used: ${safeLine(event.text)}.`);
			const isAnswer = event.type === 'answer' && event.outcome === 'answered';
			if (!isAnswer && !(event.type === 'notice' && event.heading === callerAnswered && request.desk?.isOurs)) return;
			this.isUnread = true;
			services.alert(`${this.title} answered you`);
		});
		request.deciders.onChange = () => services.changed();
		this.gist = safeLine(this.transcript.turns[0]?.opening.text.slice(0, 400) ?? '');
		// What is approved must be read from its start, however long it is.
		this.viewport.toTop();
		services.alert(`a ${this.asksForDecision ? 'decision for' : 'request from'} ${this.title} (${request.from.trust})`);
	}

	get asksForDecision(): boolean {
		return this.request.terms?.confirm === true;
	}

	/** Whether it opens as a review: it has files, or something goes ahead on the answer. */
	get isReviewed(): boolean {
		const {terms, envelope} = this.request;
		return this.asksForDecision || terms?.expect !== undefined || envelope.attachments.length > 0;
	}

	get keys(): KeyList {
		return this.services.trusted.latest;
	}

	get title(): string {
		return senderLabel(this.request.from, this.services.trusted);
	}

	/** Sends the draft as the reply, and ends the request. */
	send(): void {
		this.#checkCanSend();
		if (!this.asksForDecision) {
			const passes = this.draft.text.trim().toLowerCase() === this.request.terms?.expect?.trim().toLowerCase();
			if (passes && this.#holdApproval('')) this.draft.reset();
			else {
				this.viewport.follow();
				void this.#deliver(this.draft.take(), true);
			}

			return;
		}

		const decision = decisionIn(this.draft.text);
		if (!decision) throw new Failure('invalid', onlyYesOrNo);
		const typed = this.draft.take();
		this.decide(decision, '').catch((error: unknown) => {
			this.draft.restore(typed);
			this.services.notices.fail(error);
		});
	}

	decide(decision: Decision, note: string): Promise<void> {
		this.#checkCanSend();
		if (decision === 'approve' && this.#holdApproval(note)) return Promise.resolve();
		this.viewport.follow();
		return this.request.decide(decision, decision === 'approve' ? note || this.#heldNote : note);
	}

	/** Does something with a request from a desk. */
	act(kind: Act['kind'], text?: string): void {
		this.#prepare();
		this.request.desk?.act(kind, text);
	}

	/** Keeps the caller waiting. The text is a line of the reply, or through a desk a status. */
	say(text: string): void {
		this.#prepare();
		if (this.request.desk) this.request.desk.act('say', text);
		else void this.#deliver({text, files: []}, false);
	}

	ask(question: string): void {
		this.#prepare();
		if (this.request.desk) this.request.desk.act('ask', question);
		else this.request.ask(question).catch(this.services.notices.fail);
	}

	decline(reason: string): void {
		this.#prepare();
		if (this.request.desk) this.request.desk.act('decline', reason);
		else this.request.decline(reason);
	}

	fileLimit(): number {
		this.request.checkWaiting();
		if (this.asksForDecision) throw new Failure('invalid', 'A decision carries no files.');
		return maxPayloadOf(this.services.bus.require().nc);
	}

	#checkCanSend(): void {
		this.request.checkWaiting();
		this.services.bus.require();
	}

	#prepare(): void {
		this.#checkCanSend();
		this.viewport.follow();
	}

	#holdApproval(note: string): boolean {
		const missed = this.review.holdApproval(this.viewport);
		if (!missed) return false;
		this.#heldNote = note;
		this.services.notices.fail(`Not signed yet: ${missed}. Approve again to sign${note && ', with your note'}.`);
		return true;
	}

	async #deliver(outgoing: Outgoing, isFinal: boolean): Promise<void> {
		this.draft.sending = outgoing;
		let failure: unknown;
		try {
			const text = isFinal ? outgoing.text : `${outgoing.text}\n`;
			const delivery = await this.request.send(
				text,
				outgoing.files.length > 0 ? readFiles(outgoing.files, this.fileLimit()) : [],
				{isFinal},
			);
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
