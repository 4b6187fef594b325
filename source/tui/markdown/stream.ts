import {type Block, cutPoint, maxBlockLength, maxBlockLines} from '../text/block.js';
import {Definitions, maxDefinitionLength} from './definitions.js';
import {type Lead, leadBetween, leadWithinLine, noLead} from './lead.js';
import {MarkdownBlock} from './markdown-block.js';
import {advance, emptyOutline, isBlank, type Outline, startsLeaf} from './outline.js';

export {maxNesting} from './outline.js';

// A block this big ends before the next paragraph, item or the like. At the maximum it ends anywhere.
const enoughLines = 12;
const enoughLength = 768;

/**
 * Cuts a growing message into blocks, without parsing it. Cuts are decided by whole lines only, so how the
 * text was chunked cannot matter.
 */
export class MarkdownStream {
	readonly #blocks: MarkdownBlock[] = [];
	readonly blocks: readonly Block[] = this.#blocks;
	readonly #definitions = new Definitions();
	#length = 0;

	// The last block holds these three in a row. Blank lines are kept apart since they go with the line after
	// them, so that no block ends in a gap.
	#settled = '';
	#blanks = '';
	#unfinished = '';
	#lineCount = 0;

	#outline = emptyOutline;
	#outlineBeforeBlanks = emptyOutline;
	#isWithinLongLine = false;

	get source(): string {
		return this.#blocks.map(block => block.source).join('');
	}

	get length(): number {
		return this.#length;
	}

	append(inertText: string): void {
		if (inertText === '') return;
		if (this.#blocks.length === 0) this.#startBlock(noLead);
		this.#length += inertText.length;
		for (let start = 0; start < inertText.length; ) {
			const end = inertText.indexOf('\n', start) + 1 || inertText.length;
			this.#unfinished += inertText.slice(start, end);
			start = end;
			while (this.#unfinished.length > maxBlockLength) this.#takeStartOfLongLine();
			if (inertText[end - 1] === '\n') this.#takeLine();
		}

		this.#blocks.at(-1)?.update(this.#settled + this.#blanks + this.#unfinished);
		this.#definitions.setUnfinished(this.#unfinishedDefinition());
	}

	#takeLine(): void {
		if (this.#isWithinLongLine) {
			this.#settled += this.#unfinished;
			// Ends the block at the next line, since its lead suits only the rest of this one.
			this.#lineCount = maxBlockLines;
			this.#isWithinLongLine = false;
		} else this.#place(this.#unfinished, advance(this.#outline, this.#unfinished.slice(0, -1)));
		this.#unfinished = '';
	}

	#takeStartOfLongLine(): void {
		const start = this.#unfinished.slice(0, cutPoint(this.#unfinished));
		this.#unfinished = this.#unfinished.slice(start.length);
		if (this.#isWithinLongLine) this.#settled += start;
		else this.#place(start, advance(this.#outline, start));
		this.#settleBlanks();
		this.#startBlock(leadWithinLine(this.#outline));
		this.#isWithinLongLine = true;
	}

	#place(line: string, outline: Outline): void {
		if (isBlank(outline.content) && !/[^\s>]/.test(line)) {
			if (this.#blanks.length + line.length > maxBlockLength) {
				this.#settleBlanks();
				this.#cutBefore(outline);
			}

			this.#blanks += line;
		} else {
			if (this.#endsBefore(line, outline)) this.#cutBefore(outline);
			this.#settleBlanks();
			this.#settled += line;
			this.#lineCount++;
			this.#outlineBeforeBlanks = outline;
			if (outline.leaf.kind === 'definition') this.#definitions.add(outline.content);
		}

		this.#outline = outline;
	}

	#endsBefore(line: string, outline: Outline): boolean {
		if (this.#settled === '') return false;
		const length = this.#settled.length + this.#blanks.length;
		if (this.#lineCount >= maxBlockLines || length + line.length > maxBlockLength) return true;
		return (this.#lineCount >= enoughLines || length >= enoughLength) && startsLeaf(this.#outline, outline);
	}

	#settleBlanks(): void {
		this.#lineCount += this.#blanks.split('\n').length - 1;
		this.#settled += this.#blanks;
		this.#blanks = '';
	}

	#cutBefore(outline: Outline): void {
		const before = this.#outlineBeforeBlanks;
		this.#startBlock(before === emptyOutline ? noLead : leadBetween(before, outline));
	}

	#startBlock(lead: Lead): void {
		// Copied, because a slice keeps the whole chunk that it came from in memory.
		this.#blocks.at(-1)?.update(structuredClone(this.#settled));
		this.#blocks.push(new MarkdownBlock(structuredClone(lead), this.#definitions));
		this.#settled = '';
		this.#lineCount = 0;
	}

	#unfinishedDefinition(): string {
		const line = this.#unfinished;
		if (this.#isWithinLongLine || line.length > maxDefinitionLength || !line.includes(']:')) return '';
		const {leaf, content} = advance(this.#outline, line);
		return leaf.kind === 'definition' ? content : '';
	}
}
