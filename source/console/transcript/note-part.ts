import type {FileNote} from '../../core/calls/events.js';
import {inertLine} from '../../core/text/inert.js';
import {describeSize} from '../../library/protocol/sizes.js';
import {type Block, liveBlock, paragraph, textBlocks} from '../../tui/text/block.js';
import {type Paint, style} from '../../tui/text/style.js';
import {truncate} from '../../tui/text/width.js';
import {wrapVerbatim} from '../../tui/text/wrap.js';
import {type Display, fenced, type Part, partOverhead, remark} from './part.js';

const shownSteps = 3;
const keptSteps = 50;

/** A part that never changes. */
const fixedPart = (text: string, blocks: readonly Block[], toMarkdown: () => string): Part => ({
	blocks,
	size: partOverhead + text.length,
	toMarkdown,
});

/** A line of the console's own, within a reply. */
export const notePart = (text: string, paint: Paint): Part =>
	fixedPart(text, textBlocks(text, {paint}), () => remark(text));

export const fileNote = (file: FileNote): Part => ({
	...notePart(`▤ ${inertLine(file.name)} (${describeSize(file.size)})`, style.cyan),
	file,
});

/** The person's own words, within a reply. */
export function wordsPart(text: string, when: string): Part {
	const caption = `${style.bold(style.blue('you'))}  ${style.dim(when)}`;
	const blocks = [liveBlock(width => ['', truncate(caption, width)]), ...textBlocks(text), paragraph('')];
	return fixedPart(text, blocks, () => `You (${when}):\n\n${fenced(text)}`);
}

/** What somebody did with a request at its desk. Their words are barred off from the console's own. */
export function noticePart(heading: string, text: string): Part {
	const blocks = [
		...textBlocks(`· ${heading}`, {paint: style.cyan}),
		...textBlocks(text, {prefix: `${style.dim('┃')} `}),
	];
	return fixedPart(text, blocks, () => remark(heading) + (text && `\n\n${fenced(text)}`));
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
