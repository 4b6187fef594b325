import type {FileNote} from '../../core/calls/events.js';
import {inertLine} from '../../core/text/inert.js';
import {describeSize} from '../../library/protocol/sizes.js';
import {type Block, liveBlock, textBlocks} from '../../tui/text/block.js';
import {type Paint, style} from '../../tui/text/style.js';
import {truncate} from '../../tui/text/width.js';
import {wrapVerbatim} from '../../tui/text/wrap.js';
import {type Display, fenced, type Part, partOverhead, remark} from './part.js';

const shownSteps = 3;
const keptSteps = 50;

/** A line of the console's own, within a reply. */
export class NotePart implements Part {
	readonly blocks: readonly Block[];
	readonly size: number;

	constructor(
		private readonly text: string,
		paint: Paint,
		/** Set when the note lists a file. */
		readonly file?: FileNote,
	) {
		this.blocks = textBlocks(text, {paint});
		this.size = partOverhead + text.length;
	}

	toMarkdown(): string {
		return remark(this.text);
	}
}

export const fileNote = (file: FileNote): NotePart =>
	new NotePart(`▤ ${inertLine(file.name)} (${describeSize(file.size)})`, style.cyan, file);

/** The person's own words, within a reply. */
export class WordsPart implements Part {
	readonly blocks: readonly Block[];
	readonly size: number;

	constructor(
		private readonly text: string,
		private readonly when: string,
	) {
		const caption = `${style.bold(style.blue('you'))}  ${style.dim(when)}`;
		this.blocks = [liveBlock(width => ['', truncate(caption, width)]), ...textBlocks(text), liveBlock(() => [''])];
		this.size = partOverhead + text.length;
	}

	toMarkdown(): string {
		return `You (${this.when}):\n\n${fenced(this.text)}`;
	}
}

/** What somebody did with a request at its desk. Their words are barred off from the console's own. */
export class NoticePart implements Part {
	readonly blocks: readonly Block[];
	readonly size: number;

	constructor(
		private readonly heading: string,
		private readonly text: string,
	) {
		this.blocks = [
			...textBlocks(`· ${heading}`, {paint: style.cyan}),
			...textBlocks(text, {prefix: `${style.dim('┃')} `}),
		];
		this.size = partOverhead + text.length;
	}

	toMarkdown(): string {
		return remark(this.heading) + (this.text && `\n\n${fenced(this.text)}`);
	}
}

/** A run of plain statuses, of which only the latest few are shown. */
export class ProgressPart implements Part {
	readonly size = partOverhead + keptSteps * 100;
	readonly blocks = [liveBlock(width => this.#rows(width))];
	readonly #steps: string[] = [];

	constructor(private readonly display: Display) {}

	add(status: string): void {
		const step = inertLine(status);
		if (step !== this.#steps.at(-1) && this.#steps.push(step) > keptSteps) this.#steps.shift();
	}

	toMarkdown(): string {
		return this.#steps.map(step => `- ${remark(step)}`).join('\n');
	}

	#rows(width: number): string[] {
		if (this.display.showsTools) return this.#steps.flatMap(step => wrapVerbatim(style.dim(`· ${step}`), width));
		return this.#steps.slice(-shownSteps).map(step => style.dim(truncate(`· ${step}`, width)));
	}
}
