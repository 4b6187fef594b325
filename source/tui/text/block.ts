import QuickLRU from 'quick-lru';
import {linkUrls} from './links.js';
import type {Paint} from './style.js';
import {graphemes} from './width.js';
import {indent, wrap, wrapVerbatim} from './wrap.js';

/** A small piece of a long text, rendered only when the viewport asks for it. */
export type Block = {
	readonly source: string;
	rows(width: number): readonly string[];
	/** Called for each of the block's rows that is put on the screen. */
	onShown?(row: number): void;
};

export const maxBlockLines = 64;
export const maxBlockLength = 4096;

type Rendered = {width: number; revision: number; rows: readonly string[]};

// Shared by all blocks, so that memory follows the screen and not the transcript.
const cache = new QuickLRU<number, Rendered>({maxSize: 500});
let nextId = 0;

export abstract class CachedBlock implements Block {
	abstract readonly source: string;
	readonly #id = nextId++;
	#revision = 0;

	rows(width: number): readonly string[] {
		const cached = cache.get(this.#id);
		if (cached?.width === width && cached.revision === this.#revision) return cached.rows;
		const rows = this.render(Math.max(1, width));
		cache.set(this.#id, {width, revision: this.#revision, rows});
		return rows;
	}

	protected invalidate(): void {
		this.#revision++;
	}

	protected abstract render(width: number): readonly string[];
}

/** Where to cut a line that does not fit a block: after a late space, or else between two graphemes. */
export function cutPoint(line: string): number {
	const head = line.slice(0, maxBlockLength);
	const afterSpace = head.lastIndexOf(' ') + 1;
	if (afterSpace > maxBlockLength / 2) return afterSpace;
	// The very last grapheme may be half a surrogate pair that belongs to the one before.
	return head.length - graphemes(head.slice(-32)).slice(1).slice(-2).join('').length;
}

export type TextOptions = {readonly prefix?: string; readonly paint?: Paint};

class TextBlock extends CachedBlock {
	constructor(
		readonly source: string,
		private readonly isLast: boolean,
		private readonly options: TextOptions,
	) {
		super();
	}

	protected render(width: number): readonly string[] {
		const {prefix = '', paint = (row: string) => row} = this.options;
		// The row after a final newline is the next block's first.
		const text = this.isLast ? this.source : this.source.replace(/\n$/, '');
		return indent(prefix, width, room => wrapVerbatim(linkUrls(text), room).map(row => paint(row)));
	}
}

function nextBlockLength(text: string, start: number): number {
	const head = text.slice(start, start + maxBlockLength);
	let end = 0;
	for (let lines = 0; lines < maxBlockLines; lines++) {
		const newline = head.indexOf('\n', end);
		if (newline === -1) return start + head.length === text.length ? head.length : end || cutPoint(head);
		end = newline + 1;
	}

	return end;
}

/** Cuts a text into the sources of blocks, after a line's end wherever it can. */
export function splitText(text: string): string[] {
	const sources: string[] = [];
	for (let start = 0; start < text.length; ) {
		const end = start + nextBlockLength(text, start);
		sources.push(text.slice(start, end));
		start = end;
	}

	return sources;
}

/** Shows inert text as it is, without markdown and without dropping a character. Empty text has no blocks. */
export const textBlocks = (text: string, options: TextOptions = {}): Block[] =>
	splitText(text).map((source, index, all) => new TextBlock(source, index === all.length - 1, options));

/** A block that is drawn afresh each time, for short text that changes, such as a timer. */
export const liveBlock = (rows: Block['rows'], source = ''): Block => ({source, rows});

/** A short styled text of our own, wrapped as prose. */
export const paragraph = (styled: string): Block => liveBlock(width => wrap(styled, width));
