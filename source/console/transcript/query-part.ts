import type {Question, QuestionState} from '../../core/calls/question.js';
import {planHeading} from '../../core/coding-agents/tool-call.js';
import {textSection} from '../../core/inbox/contents.js';
import {safeLine} from '../../core/text/safe.js';
import {stopwatch} from '../../core/text/time.js';
import {diffBlocks} from '../../tui/diff/blocks.js';
import {proseBlocks} from '../../tui/markdown/prose.js';
import {type Block, liveBlock, textBlocks} from '../../tui/text/block.js';
import {type Paint, style} from '../../tui/text/style.js';
import {truncate} from '../../tui/text/width.js';
import {indent, wrap} from '../../tui/text/wrap.js';
import {Review} from '../review/review.js';
import {type Display, fenced, type Part, partOverhead} from './part.js';

const captions: Record<Exclude<QuestionState, 'waiting'>, {text: string; paint: Paint}> = {
	sending: {text: 'sending…', paint: style.yellow},
	sent: {text: 'sent', paint: style.green},
	answered: {text: 'answered', paint: style.green},
	'not delivered': {text: 'not delivered · the agent no longer listens', paint: style.red},
	unconfirmed: {text: 'may have been lost as the connection broke', paint: style.red},
	expired: {text: 'expired', paint: style.dim},
	unanswerable: {text: 'cannot be answered: the agent gave no safe reply subject', paint: style.red},
};

/** Of the conversation's pane, what its frame, the composer and the reply's last lines take. */
const rowsAround = 6;

/** A question and what became of it. The question is shown whole, and verbatim unless it is a plan. */
export class QueryPart implements Part {
	/** Whether its card is the open one. */
	isOpen = false;
	/** Set for a question that the person can answer in this run. */
	readonly review?: Review;
	/** The call that it asks leave for, if a card shows the same command or diff. */
	tool?: {readonly isExpanded: boolean};
	#answer = '';
	#recorded: QuestionState = 'waiting';
	#built?: {readonly state: QuestionState; readonly blocks: Block[]};

	constructor(
		readonly number: number,
		readonly question: string,
		readonly askedAt: number,
		/** Whether the person put this question to a caller, as opposed to an agent asking them. */
		private readonly isOurs: boolean,
		private readonly display: Display,
		/** The open call's own question. While it is set, its state wins over what the records say. */
		readonly live?: Question,
	) {
		this.review =
			live && new Review([{...textSection(live.query.prompt), markdown: this.#isPlan ? display : undefined}]);
	}

	get state(): QuestionState {
		return this.live?.state ?? this.#recorded;
	}

	/** An answered question gives way to the card that repeats it, and opens with that card. */
	get isFolded(): boolean {
		return this.state === 'sent' && this.tool?.isExpanded === false;
	}

	get answer(): string {
		return this.#answer;
	}

	get blocks(): readonly Block[] {
		if (this.isFolded) return [];
		if (this.#built?.state !== this.state) this.#built = {state: this.state, blocks: this.#build()};
		return this.#built.blocks;
	}

	get size(): number {
		return partOverhead + this.question.length + (this.review?.size ?? 0) + this.#answer.length;
	}

	settle(state: QuestionState, answer = ''): void {
		this.#recorded = state;
		this.#answer = answer;
		this.#built = undefined;
	}

	toMarkdown(): string {
		const answer =
			this.#answer && `\n\n${this.state === 'expired' ? 'Unsent answer' : 'Answer'}:\n\n${fenced(this.#answer)}`;
		return `Question (${this.state}):\n\n${fenced(this.question)}${answer}`;
	}

	#build(): Block[] {
		const isPending = this.state === 'waiting' || this.state === 'unconfirmed';
		const prefix = `${(isPending ? style.yellow : style.dim)('┃')} `;
		const heading = liveBlock(width => indent(prefix, width, room => wrap(this.#caption(), room)));
		const label = this.state === 'expired' ? 'unsent: ' : '→ ';
		return [
			heading,
			...(isPending && this.review ? this.review.blocks : this.#bodyBlocks(prefix)),
			...(isPending ? [liveBlock(width => this.#reminderRows(prefix, width))] : []),
			...textBlocks(this.#answer && label + this.#answer, {prefix, paint: style.bold}),
		];
	}

	get #isPlan(): boolean {
		return !this.isOurs && this.question.startsWith(`${planHeading}\n`);
	}

	#bodyBlocks(prefix: string): Block[] {
		return this.#isPlan ? proseBlocks(this.question, 0, {prefix}, this.display) : diffBlocks(this.question, {prefix});
	}

	/** The start of a long question is above the window until it is opened, so its first line is repeated at its end. */
	#reminderRows(prefix: string, width: number): string[] {
		const room = (this.display.height ?? 0) - rowsAround;
		if (this.isOpen || !this.live?.isWaiting || this.review?.fits(width, room) !== false) return [];
		const [first = ''] = this.question.split('\n', 1);
		return [this.#caption(), style.bold(safeLine(first, 1000))].map(row => truncate(prefix + row, width));
	}

	#caption(): string {
		const verb = this.isOurs ? 'you ask' : 'asks';
		const age = `waiting ${stopwatch(this.display.now - this.askedAt)}`;
		const {text, paint} = this.state === 'waiting' ? {text: age, paint: style.yellow} : captions[this.state];
		if (!this.live?.isWaiting) return paint(`${verb} · ${text}`);
		if (this.isOpen) return style.inverse(paint(` ${verb} · ${text} · answer below `));
		return style.bold(paint(`${verb} · ${text} · ^O to answer`));
	}
}
