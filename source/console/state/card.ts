import type {Question} from '../../core/calls/question.js';
import {mayAllow} from '../../core/text/decision-words.js';
import {Failure} from '../../library/protocol/failure.js';
import type {Editor} from '../../tui/editor/editor.js';
import type {Viewport} from '../../tui/viewport.js';
import type {QueryPart} from '../transcript/query-part.js';
import {newEditor} from './editor.js';
import type {Services} from './services.js';

/** An agent's question on screen, with the draft that belongs to it and to nothing else. */
export class Card {
	readonly draft = newEditor();
	#isDraftBorrowed = false;

	constructor(
		private readonly services: Services,
		readonly question: Question,
		readonly part: QueryPart,
	) {}

	/** What history keeps of an answer that expired half written. An open card keeps its text in the composer. */
	get strandedText(): string {
		return this.part.isOpen ? '' : this.draft.text;
	}

	/** Moves the conversation's draft into the card, unless the card has text of its own. */
	borrow(draft: Editor): void {
		if (!this.draft.isEmpty) return;
		this.draft.set(draft.text);
		draft.reset();
		this.#isDraftBorrowed = true;
	}

	/** Gives up text that must not stay behind in a closed card: what was borrowed, or can no longer be sent. */
	release(): string {
		const {text} = this.draft;
		const {state} = this.question;
		const isStray = state === 'expired' || (this.#isDraftBorrowed && state === 'waiting');
		this.#isDraftBorrowed = false;
		if (!isStray) return '';
		this.draft.reset();
		return text;
	}

	/** Sends the draft as typed, or throws and sends nothing. False if it allows something not yet seen, and was held up. */
	answer(viewport: Viewport): boolean {
		const {bus, notices} = this.services;
		if (!this.question.isWaiting) {
			throw new Failure('invalid', 'This question has expired, so nothing was sent. Esc closes it.');
		}

		bus.require();
		const missed = mayAllow(this.draft.text) && this.part.review?.holdApproval(viewport);
		if (missed) {
			// A single word is quickly typed again, and an empty draft leaves the keys to the review.
			if (!/\s/.test(this.draft.text.trim())) this.draft.reset();
			notices.fail(`Not sent yet: ${missed}. Answer again to send.`);
			return false;
		}

		this.question.answer(this.draft.text).then(delivery => {
			if (delivery !== 'unconfirmed') this.draft.reset();
			if (delivery !== 'sent') notices.fail(`Your answer: ${delivery}. Its card says more.`);
		}, notices.fail);
		return true;
	}
}
