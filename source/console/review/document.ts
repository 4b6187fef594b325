import {barOf, blankRunAt, blankRunText, type Section, signOf} from '../../core/inbox/contents.js';
import type {ColourRun} from '../../core/text/colours.js';
import {safeLine} from '../../core/text/safe.js';
import {count, dotted} from '../../core/text/words.js';
import {type LineOptions, lineBlocks} from '../../tui/diff/blocks.js';
import {type Diff, type DiffFile, readDiff} from '../../tui/diff/read.js';
import {proseBlocks} from '../../tui/markdown/prose.js';
import {type Block, paragraph} from '../../tui/text/block.js';
import {style} from '../../tui/text/style.js';

/** An attachment, or a file of a diff: a place that the keys for the next and previous file go to. */
export type FileStop = {readonly line: number; readonly block: Block; readonly name: string; readonly detail: string};

export const linesText = ({added, removed}: {added: number; removed: number}): string =>
	added || removed ? `${style.green(`+${added}`)} ${style.red(`−${removed}`)}` : '';

function changesOf(files: readonly DiffFile[]): string {
	const total = (key: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[key], 0);
	return linesText({added: total('added'), removed: total('removed')});
}

const summaryOf = ({files, malformed}: Diff): string =>
	dotted(
		files.length > 1 && dotted(count(files.length, 'file'), changesOf(files)),
		malformed > 0 && style.yellow(`${count(malformed, 'malformed hunk')}, not coloured or counted`),
	);

function coloured(line: string, runs: readonly ColourRun[] = []): string {
	const pieces = runs.map(
		({start, end, hue}, index) => line.slice(runs[index - 1]?.end ?? 0, start) + style[hue](line.slice(start, end)),
	);
	return pieces.join('') + line.slice(runs.at(-1)?.end ?? 0);
}

/**
 * Lays out the sections of a request or a question as blocks. Lines are numbered through all of them, from 0. A
 * `paragraph` is the console's own, so it is not signed and need not be seen.
 */
export class ReviewDocument {
	readonly blocks: Block[] = [];
	readonly files: FileStop[] = [];
	readonly hunks: number[] = [];
	/** Where there is something that cannot be shown, such as a binary file. */
	readonly unreadable: Block[] = [];
	lineCount = 0;

	constructor(sections: readonly Section[]) {
		for (const section of sections) this.#addSection(section);
	}

	#addSection(section: Section): void {
		const lines = section.text === '' ? [] : section.text.split('\n');
		const diff = section.kind === 'fields' || section.markdown ? undefined : readDiff(lines);
		if (section.heading) {
			const [line, at] = [this.lineCount, this.blocks.length];
			// Only a heading's first row has the file sign, or a long name that wraps could pass for a second file.
			const [prefix, wrappedPrefix] = [signOf(section), '┆'].map(sign => `${style.cyan(sign)} `);
			this.#addLines([section.heading], {prefix, wrappedPrefix, paint: style.cyan});
			const block = this.blocks[at] as Block;
			if (section.isUnreadable) this.unreadable.push(block);
			if (section.kind === 'file' && !diff?.files.length)
				this.files.push({line, block, name: safeLine(section.heading), detail: ''});
		}

		for (const note of section.notes) this.blocks.push(paragraph(style.yellow(`! ${note}`)));
		const summary = diff && summaryOf(diff);
		if (summary) this.blocks.push(paragraph(summary));
		const prefix = `${(section.kind === 'text' ? style.yellow : style.cyan)(barOf(section))} `;
		const styled = section.colours && lines.map((line, index) => coloured(line, section.colours?.[index]));
		if (section.markdown)
			this.#add(proseBlocks(section.text, this.lineCount, {prefix}, section.markdown), lines.length);
		else this.#addBody(lines, {prefix, styled}, diff);
	}

	#addBody(lines: readonly string[], {prefix, styled}: LineOptions, diff?: Diff): void {
		const files = new Map(diff?.files.map(file => [file.line, file]));
		let start = 0;
		const addUpTo = (end: number): void => {
			const kinds = diff?.kinds.slice(start, end);
			this.#addLines(lines.slice(start, end), {prefix, kinds, styled: styled?.slice(start, end)});
			start = end;
		};

		for (let index = 0; index < lines.length; ) {
			const file = files.get(index);
			const blanks = blankRunAt(lines, index);
			if (file || blanks > 0) addUpTo(index);
			if (file) this.#addFile(file);
			if (blanks > 0) this.#addLines([blankRunText(blanks)], {paint: style.yellow});
			if (diff?.kinds[index] === 'hunk') this.hunks.push(this.lineCount + index - start);
			// What follows this header is the file's content, compressed.
			if (diff?.kinds[index] && lines[index] === 'GIT binary patch') this.unreadable.push(this.blocks.at(-1) as Block);
			start += blanks;
			index += blanks || 1;
		}

		addUpTo(lines.length);
	}

	#addFile(file: DiffFile): void {
		const name = safeLine(file.name);
		const detail = dotted(changesOf([file]), file.status && style.yellow(file.status));
		const block = paragraph(`${style.bold(`▸ ${name}`)}  ${detail}`);
		if (this.files.at(-1) && file.line > 0) this.blocks.push(paragraph(''));
		this.blocks.push(block);
		this.files.push({line: this.lineCount, block, name, detail});
	}

	#addLines(lines: readonly string[], options: LineOptions): void {
		this.#add(lineBlocks(lines, this.lineCount, options), lines.length);
	}

	#add(blocks: readonly Block[], lineCount: number): void {
		for (const block of blocks) this.blocks.push(block);
		this.lineCount += lineCount;
	}
}
