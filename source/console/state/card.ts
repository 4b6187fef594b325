import type {Question} from '../../core/calls/question.js';
import {mayAllow} from '../../core/text/decision-words.js';
import type {AnswerChoice} from '../../library/protocol/controls.js';
import {Failure} from '../../library/protocol/failure.js';
import type {Editor} from '../../tui/editor/editor.js';
import type {Viewport} from '../../tui/viewport.js';
import type {QueryPart} from '../transcript/query-part.js';
import {newEditor} from './editor.js';
import type {Services} from './services.js';

/** An agent's question on screen, with the draft that belongs to it and to nothing else. */
export class Card {
	readonly draft = newEditor();
	/** Which of the choices Enter takes. Only a permission starts with one: its first, which allows the step once. */
	marked?: AnswerChoice;
	/** When a part of it was first on screen. */
	shownAt?: number;
	#isDraftBorrowed = false;

	constructor(
		private readonly services: Services,
		readonly question: Question,
		readonly part: QueryPart,
	) {
		if (question.query.isPermission) this.marked = this.choices[0];
	}

	get choices(): readonly AnswerChoice[] {
		return this.question.query.choices ?? [];
	}

	/** What history keeps of an answer that expired half written. An open card keeps its text in the composer. */
	get strandedText(): string {
		return this.part.isOpen ? '' : this.draft.text;
	}

	/** It stops at either end, so that a held key cannot go round from "no" to "yes". */
	moveMark(by: 1 | -1): void {
		const {choices, marked} = this;
		this.marked = marked ? (choices[choices.indexOf(marked) + by] ?? marked) : choices[0];
	}

	noteIfShown({shown}: Viewport): void {
		if (this.shownAt !== undefined) return;
		const blocks = new Set(this.part.blocks);
		if (shown.some(({block}) => blocks.has(block))) this.shownAt = performance.now();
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
		const {state, isWithdrawn} = this.question;
		const isStray = state === 'expired' || isWithdrawn || (this.#isDraftBorrowed && state === 'waiting');
		this.#isDraftBorrowed = false;
		if (!isStray) return '';
		this.draft.reset();
		return text;
	}

	/** Sends the text as it is, or throws and sends nothing. False if it allows something not yet seen, and was held up. */
	answer(text: string, viewport: Viewport): boolean {
		const {bus, notices} = this.services;
		if (!this.question.isWaiting) {
			throw new Failure('invalid', 'This question has expired, so nothing was sent. Esc closes it.');
		}

		bus.require();
		const missed = mayAllow(text) && this.part.review?.holdApproval(viewport);
		if (missed) {
			// A single word is quickly typed again, and an empty draft leaves the keys to the review.
			if (!/\s/.test(text.trim())) this.draft.reset();
			notices.fail(`Not sent yet: ${missed}. Answer again to send.`);
			return false;
		}

		this.question.answer(text).then(delivery => {
			if (delivery !== 'unconfirmed') this.draft.reset();
			if (delivery !== 'sent') notices.fail(`Your answer: ${delivery}. Its card says more.`);
		}, notices.fail);
		return true;
	}
}
