import type {QueryOutcome} from '../../core/history/records.js';
import {stopwatch} from '../../core/text/time.js';
import {type Block, liveBlock, textBlocks} from '../../tui/text/block.js';
import {type Paint, style} from '../../tui/text/style.js';
import {indent, wrap} from '../../tui/text/wrap.js';
import {type Display, fenced, type Part, partOverhead} from './part.js';

export type QueryState = 'waiting' | 'sending' | QueryOutcome;

const captions: Record<Exclude<QueryState, 'waiting'>, {text: string; paint: Paint}> = {
	sending: {text: 'sending…', paint: style.yellow},
	sent: {text: 'sent', paint: style.green},
	answered: {text: 'answered', paint: style.green},
	'not delivered': {text: 'not delivered · the agent no longer listens', paint: style.red},
	unconfirmed: {text: 'may have been lost as the connection broke', paint: style.red},
	expired: {text: 'expired', paint: style.dim},
	unanswerable: {text: 'cannot be answered: the agent gave no safe reply subject', paint: style.red},
};

/** A question and what became of it. The question is shown verbatim and whole, never as markdown. */
export class QueryPart implements Part {
	state: QueryState = 'waiting';
	/** Whether the person can answer it now, which only the live turn knows. */
	isAnswerable = false;
	/** Whether its card is the open one. */
	isOpen = false;
	#answer = '';
	#blocks: Block[] = [];

	constructor(
		readonly number: number,
		readonly question: string,
		readonly askedAt: number,
		/** Ours is one that the person asked a caller. */
		private readonly isOurs: boolean,
		private readonly display: Display,
	) {
		this.#build();
	}

	get blocks(): readonly Block[] {
		return this.#blocks;
	}

	get size(): number {
		return partOverhead + this.question.length + this.#answer.length;
	}

	settle(state: QueryState, answer = ''): void {
		this.state = state;
		this.#answer = answer;
		this.#build();
	}

	toMarkdown(): string {
		const answer =
			this.#answer && `\n\n${this.state === 'expired' ? 'Unsent answer' : 'Answer'}:\n\n${fenced(this.#answer)}`;
		return `Question (${this.state}):\n\n${fenced(this.question)}${answer}`;
	}

	#build(): void {
		const isPending = this.state === 'waiting' || this.state === 'unconfirmed';
		const prefix = `${(isPending ? style.yellow : style.dim)('┃')} `;
		const heading = liveBlock(width => indent(prefix, width, room => wrap(this.#caption(), room)));
		const label = this.state === 'expired' ? 'unsent: ' : '→ ';
		this.#blocks = [
			heading,
			...textBlocks(this.question, {prefix}),
			...textBlocks(this.#answer && label + this.#answer, {prefix, paint: style.bold}),
		];
	}

	#caption(): string {
		const verb = this.isOurs ? 'you ask' : 'asks';
		const age = `waiting ${stopwatch(this.display.now - this.askedAt)}`;
		const {text, paint} = this.state === 'waiting' ? {text: age, paint: style.yellow} : captions[this.state];
		if (!this.isAnswerable) return paint(`${verb} · ${text}`);
		if (this.isOpen) return style.inverse(paint(` ${verb} · ${text} · answer below `));
		return style.bold(paint(`${verb} · ${text} · ^O to answer`));
	}
}
