import type {Block} from './text/block.js';
import {highlightRows, rowsMatching, sourcePattern} from './text/matching.js';

export type Document = {
	blocks(): readonly Block[];
	/** Loads more blocks, for a document of which only a part is in memory. */
	readonly paging?: Paging;
};

export type Paging = {
	readonly hasNewer: boolean;
	/** Adds blocks before the first for -1, and after the last for 1. False when there are none. */
	extend(direction: -1 | 1): boolean;
	/** Loads the start of the document for -1, and its end for 1. */
	jump(direction: -1 | 1): void;
};

type Position = {readonly index: number; readonly row: number};

/** A position that survives changes around it. `index` is the fallback for when its block is gone. */
type Anchor = Position & {readonly block: Block | undefined};

/** A window on a document. It renders only the blocks in view, and holds still unless it is following the end. */
export class Viewport {
	/** Where each row of the latest window came from. */
	shown: {readonly block: Block; readonly row: number}[] = [];
	hasMoreBelow = false;
	/** The text that a search highlights. */
	needle = '';
	#anchor?: Anchor;
	#match?: Anchor;
	#goal?: readonly Block[];
	#blocks: readonly Block[] = [];
	#width = 80;
	#height = 20;

	constructor(private readonly document: Document) {}

	get isFollowing(): boolean {
		return this.#anchor === undefined && this.#goal === undefined;
	}

	/** The block at the top of the window, unless that is following the end. */
	get heldBlock(): Block | undefined {
		return this.#goal?.[0] ?? this.#anchor?.block;
	}

	get width(): number {
		return this.#width;
	}

	get pageRows(): number {
		return Math.max(1, this.#height - 2);
	}

	/** The rows to paint. Call it only to paint them, since their blocks are told that they were shown. */
	window(width: number, height: number): string[] {
		this.#width = width;
		this.#height = height;
		this.#blocks = this.document.blocks();
		if (this.#goal) this.#reach(this.#goal);

		const top = this.#top();
		const rows: string[] = [];
		this.shown = [];
		this.hasMoreBelow = false;
		for (let index = top.index; index < this.#blocks.length && !this.hasMoreBelow; index++) {
			for (const [row, text] of this.#rows(index).entries()) {
				if (rows.length >= height) this.hasMoreBelow ||= text !== '';
				else if (index > top.index || row >= top.row) {
					rows.push(text);
					this.shown.push({block: this.#blocks[index] as Block, row});
				}
			}
		}

		for (const {block, row} of this.shown) block.onShown?.(row);
		this.hasMoreBelow ||= this.#hasNewer;
		return highlightRows(rows, this.needle, width);
	}

	/** Puts a row at the top of the window, as far as the document's end allows. */
	show(block: Block, row = 0): void {
		this.#goal = undefined;
		this.#anchor = {block, index: this.document.blocks().indexOf(block), row};
	}

	follow(): void {
		this.document.paging?.jump(1);
		this.#anchor = undefined;
		this.#goal = undefined;
		this.#match = undefined;
	}

	toTop(): void {
		this.document.paging?.jump(-1);
		this.#blocks = this.document.blocks();
		this.#anchor = this.#anchorAt({index: 0, row: 0});
	}

	scroll(rows: number): void {
		this.#blocks = this.document.blocks();
		const from = this.#anchorAt(this.#top());
		const to = (): Position => this.#move(this.#resolve(from), rows);
		while (rows < 0 && isStart(to()) && this.#extend(-1));
		while (!isBefore(to(), this.#lastPage()) && this.#extend(1));
		this.#anchor = isBefore(to(), this.#lastPage()) ? this.#anchorAt(to()) : undefined;
	}

	/** Holds these blocks in view from the next paint on, starting with their first row if they do not all fit. */
	reveal(blocks: readonly Block[]): void {
		this.#goal = blocks;
	}

	/**
	 * Goes to the next row with this text among the blocks in memory, upwards for -1. It starts at the last match, at
	 * the bottom of the window, or with a given block.
	 */
	find(needle: string, direction: -1 | 1, start: 'match' | 'window' | Block): boolean {
		this.#blocks = this.document.blocks();
		let from = this.#move(this.#top(), this.#height);
		if (start === 'match' && this.#match && this.#blocks.includes(this.#match.block as Block)) {
			from = this.#resolve(this.#match);
		} else if (typeof start === 'object') from = {index: this.#blocks.indexOf(start), row: -direction * Infinity};

		const first = Math.min(from.index, this.#blocks.length - 1);
		for (let index = first; index >= 0 && index < this.#blocks.length; index += direction) {
			const ahead = this.rowsWith(needle, this.#blocks[index] as Block).filter(
				row => index !== from.index || (row - from.row) * direction > 0,
			);
			const row = ahead.at(direction < 0 ? -1 : 0);
			if (row === undefined) continue;
			this.#match = this.#anchorAt({index, row});
			this.#anchor = this.#anchorAt(this.#move({index, row}, -Math.floor(this.#height / 3)));
			return true;
		}

		return false;
	}

	/** The rows of a block that hold this text, in any case. */
	rowsWith(needle: string, block: Block): number[] {
		// The source rules out most blocks without rendering them. Short live ones have none.
		if (block.source && !sourcePattern(needle).test(block.source)) return [];
		const hits = rowsMatching(block.rows(this.#width), needle, this.#width);
		// A match with a marker in it is on no row, so its block stands for it.
		return hits.length === 0 && block.source.toLowerCase().includes(needle.toLowerCase()) ? [0] : hits;
	}

	get #hasNewer(): boolean {
		return this.document.paging?.hasNewer ?? false;
	}

	#reach(goal: readonly Block[]): void {
		this.#goal = undefined;
		const first = {index: this.#blocks.indexOf(goal[0] as Block), row: 0};
		if (first.index < 0) return;
		const endingAtBottom = this.#move({index: first.index + goal.length, row: 0}, 2 - this.#height);
		this.#anchor = this.#anchorAt(isBefore(endingAtBottom, first) ? endingAtBottom : first);
	}

	#extend(direction: -1 | 1): boolean {
		if (!this.document.paging?.extend(direction)) return false;
		this.#blocks = this.document.blocks();
		return true;
	}

	#rows(index: number): readonly string[] {
		return this.#blocks[index]?.rows(this.#width) ?? [];
	}

	#top(): Position {
		if (!this.#anchor) return this.#lastPage();
		const top = this.#resolve(this.#anchor);
		this.#anchor = {...this.#anchor, index: top.index, block: this.#blocks[top.index]};
		const lastPage = this.#lastPage();
		return isBefore(top, lastPage) ? top : lastPage;
	}

	#lastPage(): Position {
		return this.#move({index: this.#blocks.length, row: 0}, -this.#height);
	}

	#anchorAt(position: Position): Anchor {
		return {...position, block: this.#blocks[position.index]};
	}

	#resolve({block, index: fallback, row}: Anchor): Position {
		if (!block) return {index: this.#blocks.length, row: 0};
		const found = this.#blocks[fallback] === block ? fallback : this.#blocks.indexOf(block);
		const index = found < 0 ? Math.min(fallback, this.#blocks.length) : found;
		return {index, row: Math.max(0, Math.min(row, this.#rows(index).length - 1))};
	}

	#move(from: Position, rows: number): Position {
		let {index} = from;
		let row = from.row + rows;
		while (row < 0 && index > 0) row += this.#rows(--index).length;
		while (index < this.#blocks.length && row > 0 && row >= this.#rows(index).length) row -= this.#rows(index++).length;
		return {index, row: index < this.#blocks.length ? Math.max(0, row) : 0};
	}
}

const isStart = ({index, row}: Position): boolean => index === 0 && row === 0;

const isBefore = (a: Position, b: Position): boolean => a.index < b.index || (a.index === b.index && a.row < b.row);
