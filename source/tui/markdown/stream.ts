import {type Block, cutPoint, maxBlockLength, maxBlockLines} from '../text/block.js';
import {type Line, readLine, start} from './lines.js';
import {type Look, MarkdownBlock} from './markdown-block.js';

// A block this big ends at the next gap. At the maximum it ends anywhere.
const enoughLines = 6;
const enoughLength = 768;

/** A list that counts up may yet prove to have numbers of its own, which only the rows of one block can take back. */
const mayBeRenumbered = ({containers}: Line): boolean =>
	containers.some(({numbering}) => numbering?.repeats && numbering.position > 0);

/** Cuts a growing message into blocks. Cuts are decided by whole lines only, so how it was chunked cannot matter. */
export class MarkdownStream {
	readonly #blocks: MarkdownBlock[] = [];
	readonly blocks: readonly Block[] = this.#blocks;
	#length = 0;
	/** The whole lines of the last block. `#unfinished` is the line after them, which has no newline yet. */
	#settled = '';
	#unfinished = '';
	#lineCount = 0;
	#last: Line;

	/** `opener` is the line that opened a code block in which the message starts. */
	constructor(
		private readonly look: Look = {},
		opener = '',
	) {
		this.#last = readLine(start, opener);
	}

	get source(): string {
		return this.#blocks.map(block => block.source).join('');
	}

	get length(): number {
		return this.#length;
	}

	/** The line that would close the code block in which the message ends. One in a quote ends with the quote. */
	get missingCloser(): string | undefined {
		const line = this.#unfinished === '' ? this.#last : readLine(this.#last, this.#unfinished);
		const fence = line.kind === 'opener' || line.kind === 'code' ? line.fence : undefined;
		return fence?.quotes === 0 ? fence.indent + fence.marks : undefined;
	}

	append(inertText: string): void {
		if (inertText === '') return;
		if (this.#blocks.length === 0) this.#startBlock();
		this.#length += inertText.length;
		for (let from = 0; from < inertText.length; ) {
			const end = inertText.indexOf('\n', from) + 1 || inertText.length;
			this.#unfinished += inertText.slice(from, end);
			from = end;
			while (this.#unfinished.length > maxBlockLength) this.#take(cutPoint(this.#unfinished));
			if (inertText[end - 1] === '\n') this.#take(this.#unfinished.length);
		}

		this.#blocks.at(-1)?.update(this.#settled + this.#unfinished);
	}

	/** Settles a line, or the next piece of one that is too long for a block. */
	#take(length: number): void {
		const text = this.#unfinished.slice(0, length);
		this.#unfinished = this.#unfinished.slice(length);
		const isCut = !text.endsWith('\n');
		const line = readLine(this.#last, isCut ? text : text.slice(0, -1), isCut);
		if (this.#endsBefore(line, length)) this.#startBlock();
		this.#settled += text;
		this.#last = line;
		if (line.kind !== 'blank' && line.kind !== 'start') this.#lineCount++;
		if (isCut) this.#startBlock();
	}

	#endsBefore(line: Line, length: number): boolean {
		// Only its delimiter tells that the line before was a table's header.
		if (this.#settled === '' || line.kind === 'delimiter') return false;
		if (this.#lineCount >= maxBlockLines || this.#settled.length + length > maxBlockLength) return true;
		const isEnough = this.#lineCount >= enoughLines || this.#settled.length >= enoughLength;
		return isEnough && this.#last.kind === 'blank' && line.kind !== 'blank' && !mayBeRenumbered(this.#last);
	}

	#startBlock(): void {
		// Copied, because a slice keeps the whole chunk that it came from in memory.
		this.#blocks.at(-1)?.update(structuredClone(this.#settled), this.#last.isCut);
		this.#blocks.push(new MarkdownBlock(structuredClone(this.#last), this.look));
		this.#settled = '';
		this.#lineCount = 0;
	}
}
