import type {QueryOutcome} from '../../core/history/records.js';
import type {Query} from '../../library/caller/query.js';
import {Failure} from '../../library/protocol/failure.js';
import type {Editor} from '../../tui/editor/editor.js';
import type {QueryPart} from '../transcript/query-part.js';
import {newEditor} from './editor.js';
import type {Recorder} from './recorder.js';
import type {Services} from './services.js';

/** Longer than it takes a person to notice a change and hold back their keys. */
const noticeMs = 3000;

/** A live query from an agent, with the draft that belongs to it and to nothing else. */
export class Question {
	readonly draft = newEditor();
	/** On the monotonic clock, which orders everything that waits. */
	readonly since = performance.now();
	#expiredAt = Number.NEGATIVE_INFINITY;
	#isOver = false;
	#isDraftBorrowed = false;

	constructor(
		private readonly services: Services,
		private readonly recorder: Recorder,
		private readonly query: Query,
		readonly part: QueryPart,
	) {
		part.isAnswerable = true;
	}

	get isWaiting(): boolean {
		return this.part.isAnswerable;
	}

	/** Whether an answer was published, so that nothing more can come of it. */
	get isAnswered(): boolean {
		return this.part.state === 'sent' || this.part.state === 'not delivered';
	}

	get hasJustExpired(): boolean {
		return this.part.state === 'expired' && performance.now() - this.#expiredAt < noticeMs;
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
		const isStray = this.part.state === 'expired' || (this.#isDraftBorrowed && this.part.state === 'waiting');
		this.#isDraftBorrowed = false;
		if (!isStray) return '';
		this.draft.reset();
		return text;
	}

	/** Sends the draft as typed, or throws and sends nothing. */
	answer(): void {
		if (!this.isWaiting) throw new Failure('invalid', 'This question has expired, so nothing was sent. Esc closes it.');
		this.services.bus.require();
		const {text} = this.draft;
		this.part.isAnswerable = false;
		this.part.settle('sending');
		this.query.answer(text).then(
			delivery => {
				this.#settle(delivery, text);
				if (delivery === 'unconfirmed') this.part.isAnswerable = !this.#isOver;
				else this.draft.reset();
				if (delivery !== 'sent') this.services.notices.fail(`Your answer: ${delivery}. Its card says more.`);
			},
			(error: unknown) => {
				this.services.notices.fail(error);
				if (this.#isOver) this.#settle('expired', text);
				else this.#reopen();
			},
		);
	}

	/** The stream is over, or its agent is gone. */
	expire(): void {
		this.#isOver = true;
		if (!this.isWaiting) return;
		this.part.isAnswerable = false;
		this.#expiredAt = performance.now();
		// An open card keeps its text in the composer.
		if (this.part.state === 'waiting') this.#settle('expired', this.part.isOpen ? '' : this.draft.text);
	}

	/** The agent is back, and may still be waiting. */
	revive(): void {
		this.#isOver = false;
		if (this.part.state === 'expired') this.#reopen();
		else if (this.part.state === 'unconfirmed') this.part.isAnswerable = true;
	}

	#reopen(): void {
		this.part.settle('waiting');
		this.part.isAnswerable = true;
	}

	#settle(outcome: QueryOutcome, text: string): void {
		this.recorder.record({type: 'answer', query: this.part.number, outcome, text});
	}
}
