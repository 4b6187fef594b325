import {type Block, CachedBlock, maxBlockLines, splitText, type TextOptions, textBlocks} from '../text/block.js';
import {linkUrls} from '../text/links.js';
import {type Paint, plain, style} from '../text/style.js';
import {widthOf} from '../text/width.js';
import {wrapExact, wrapVerbatim} from '../text/wrap.js';
import {type LineKind, readDiff} from './read.js';

const unpainted: Paint = text => text;

const paints: Record<LineKind, Paint> = {
	header: style.dim,
	hunk: style.cyan,
	added: style.green,
	removed: style.red,
	context: unpainted,
};

export type LineOptions = TextOptions & {
	/** What each line is in a diff. `paint` is for the lines that have no kind. */
	readonly kinds?: readonly (LineKind | undefined)[];
	/** The same lines with styles of their own, which count for those that have no kind. */
	readonly styled?: readonly string[];
	/** Takes the place of `prefix` in the further rows of a wrapped line, and is as wide. */
	readonly wrappedPrefix?: string;
};

/** Some lines, coloured where they are a diff's. It knows which of them have been on screen whole. */
export class LineBlock extends CachedBlock {
	/** A line too long for one block ends this one and starts the next, and counts in both. */
	readonly lineCount: number;
	#lineOfRow: number[] = [];
	#width = 0;
	#shownRows?: Set<number>;
	#seenLines?: Set<number>;

	constructor(
		readonly source: string,
		/** The number of its first line in the whole document. */
		readonly firstLine: number,
		protected readonly options: LineOptions,
	) {
		super();
		this.lineCount = this.#lines.length;
	}

	get unseenCount(): number {
		return this.lineCount - (this.#seenLines?.size ?? 0);
	}

	isUnseen(line: number): boolean {
		return line >= this.firstLine && line < this.firstLine + this.lineCount && !this.#seenLines?.has(line);
	}

	/** The line of the text that a screen row shows, as it was wrapped when last drawn. */
	lineAt(row: number): number {
		return this.#lineOfRow[row] ?? this.firstLine;
	}

	rowOf(line: number, width: number): number {
		this.rows(width);
		return Math.max(0, this.#lineOfRow.indexOf(line));
	}

	firstUnseenRow(width: number): number {
		return this.rows(width).findIndex((_, row) => this.isUnseen(this.lineAt(row)) && !this.#shownRows?.has(row));
	}

	onShown(row: number): void {
		const line = this.lineAt(row);
		if (!this.isUnseen(line)) return;
		this.#shownRows ??= new Set();
		this.#seenLines ??= new Set();
		const shown = this.#shownRows.add(row);
		if (this.#lineOfRow.every((each, index) => each !== line || shown.has(index))) this.#seenLines.add(line);
	}

	protected render(width: number): readonly string[] {
		if (width !== this.#width) this.#shownRows = undefined;
		this.#width = width;
		this.#lineOfRow = [];
		return this.rowsByLine(width).flatMap((rows, index) => {
			// Formatting may leave a line without a row of its own.
			if (rows.length === 0) this.#seenLines = (this.#seenLines ?? new Set()).add(this.firstLine + index);
			for (const _ of rows) this.#lineOfRow.push(this.firstLine + index);
			return rows;
		});
	}

	protected rowsByLine(width: number): string[][] {
		const {prefix = '', wrappedPrefix = prefix, paint = unpainted, kinds, styled} = this.options;
		const room = width - widthOf(prefix);
		// The rest of a wrapped line must not pass for a line of the diff, even without colour.
		const dottedPrefix = prefix.replace('│', '┆').replace('┃', '┇');
		return this.#lines.map((text, index) => {
			const kind = kinds?.[index];
			// A line that is too long for one block is here only in part.
			const own = styled?.[index] && plain(styled[index]) === text ? styled[index] : text;
			const rows = kind ? wrapExact(text, room).map(paints[kind]) : wrapVerbatim(linkUrls(own), room).map(paint);
			return rows.map((row, at) => (at === 0 ? prefix : kind ? dottedPrefix : wrappedPrefix) + row);
		});
	}

	get #lines(): string[] {
		return this.source.replace(/\n$/, '').split('\n');
	}
}

/** Shows inert lines as they are. They are numbered from `firstLine`. */
export function lineBlocks(lines: readonly string[], firstLine: number, options: LineOptions): LineBlock[] {
	let index = 0;
	return splitText(lines.length > 0 ? `${lines.join('\n')}\n` : '').map(source => {
		const kinds = options.kinds?.slice(index, index + maxBlockLines);
		const styled = options.styled?.slice(index, index + maxBlockLines);
		const block = new LineBlock(source, firstLine + index, {...options, kinds, styled});
		index += block.lineCount - Number(!source.endsWith('\n'));
		return block;
	});
}

/** Like `textBlocks`, and any unified diff in the text is coloured. */
export function diffBlocks(text: string, options: TextOptions = {}): Block[] {
	const lines = text.split('\n');
	const kinds = readDiff(lines)?.kinds;
	return kinds ? lineBlocks(lines, 0, {...options, kinds}) : textBlocks(text, options);
}
