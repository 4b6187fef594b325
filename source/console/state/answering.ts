import type {CallLog} from '../../core/calls/log.js';
import {Deadline} from '../../library/protocol/deadline.js';
import type {Card} from './card.js';
import type {Conversation} from './conversation.js';
import type {Focus} from './focus.js';

/** About the least time in which a person can take in a question. */
export const readingMs = 700;
const lapseMs = 60_000;

/**
 * The state in which one reply's questions open in place, and Enter takes the marked choice. It is the one case in
 * which something that arrives changes where Enter sends, so only a person starts it, and it lapses.
 */
export class Answering {
	#reply?: CallLog;
	#thread?: Conversation;
	#lapse?: Deadline;
	/** The card that the person opened, as opposed to one that opened in place. */
	#opened?: Card;

	constructor(private readonly focus: Focus) {}

	get isOn(): boolean {
		const isHere = this.#thread === this.focus.conversation;
		return isHere && this.#reply !== undefined && !this.#reply.verdict && this.#lapse?.hasPassed === false;
	}

	/** The open card, while its choices take the keys. */
	get choosing(): Card | undefined {
		const {card} = this.focus;
		return this.isOn && card?.question.isWaiting && card.choices.length > 0 && card.draft.isEmpty ? card : undefined;
	}

	/** Starts with the card that the person has just opened, if that has choices. */
	start(): void {
		const {card, conversation} = this.focus;
		this.stop();
		if (!card?.choices.length) return;
		this.#reply = card.question.log;
		this.#thread = conversation;
		this.#opened = card;
		this.#lapse = new Deadline(lapseMs);
	}

	stop(): void {
		this.#reply = undefined;
	}

	/** Whether an Enter now may have been meant for something that was on screen before this card. */
	isTooSoonFor(card: Card): boolean {
		const isTypedAnswer = !this.choosing && card === this.#opened;
		return this.isOn && !isTypedAnswer && performance.now() - (card.shownAt ?? Infinity) < readingMs;
	}

	/** Runs what one key or paste does. Typing a prompt, or closing a question unanswered, ends the state. */
	around(isText: boolean, act: () => void): void {
		const {card, draft} = this.focus;
		const text = draft?.text;
		if (this.isOn) this.#lapse = new Deadline(lapseMs);
		else this.stop();
		const lapse = this.#lapse;
		act();
		// The key itself may have started the state anew.
		if (lapse !== this.#lapse) return;
		const hasLeftCard = card?.question.isWaiting && card !== this.focus.card;
		const hasTyped = !card && (isText || text !== draft?.text);
		if (hasLeftCard || hasTyped) this.stop();
	}

	/** Call it after each paint of the chat. */
	noteShown(): void {
		const {conversation} = this.focus;
		if (conversation) for (const card of conversation.cards) card.noteIfShown(conversation.viewport);
	}

	/** Opens the reply's next question, unless the person is busy with something else. */
	openNext(): void {
		const {focus} = this;
		const {card, conversation} = focus;
		if (!this.isOn || !conversation || focus.overlay || focus.pane !== 'composer') return;
		if (card && (card.question.isWaiting || !card.draft.isEmpty)) return;
		const next = conversation.cards.find(({question}) => question.log === this.#reply);
		if (!next) return;
		// It may have been on screen for long, but beside the question that the person was reading.
		next.shownAt = undefined;
		focus.open(conversation, next);
	}
}
