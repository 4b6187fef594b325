import type {Block} from './text/block.js';
import {plain} from './text/style.js';

export type Document = {
	blocks(): readonly Block[];
	/** Puts more blocks before the first. False when there are none. */
	loadOlder?(): boolean;
};

type Position = {readonly index: number; readonly row: number};

/** A position that survives changes around it. `index` is the fallback for when its block is gone. */
type Anchor = Position & {readonly block: Block | undefined};

/** A window on a document. It renders only the blocks in view, and holds still unless it is following the end. */
export class Viewport {
	/** The block that each row of the latest window came from. */
	owners: Block[] = [];
	hasMoreBelow = false;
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

	get pageRows(): number {
		return Math.max(1, this.#height - 2);
	}

	window(width: number, height: number): string[] {
		this.#width = width;
		this.#height = height;
		this.#blocks = this.document.blocks();
		if (this.#goal) this.#reach(this.#goal);
		// A short conversation fills the screen from its history.
		while (!this.#anchor && isStart(this.#lastPage()) && this.#loadOlder());

		const top = this.#top();
		const rows: string[] = [];
		this.owners = [];
		this.hasMoreBelow = false;
		for (let index = top.index; index < this.#blocks.length && !this.hasMoreBelow; index++) {
			for (const row of this.#rows(index).slice(index === top.index ? top.row : 0)) {
				if (rows.length >= height) this.hasMoreBelow ||= row !== '';
				else {
					rows.push(row);
					this.owners.push(this.#blocks[index] as Block);
				}
			}
		}

		return rows;
	}

	follow(): void {
		this.#anchor = undefined;
		this.#goal = undefined;
		this.#match = undefined;
	}

	/** Each call reads one more page of history. */
	toTop(): void {
		this.#blocks = this.document.blocks();
		if (this.#anchor && isStart(this.#top())) this.#loadOlder();
		this.#anchor = this.#anchorAt({index: 0, row: 0});
	}

	scroll(rows: number): void {
		this.#blocks = this.document.blocks();
		const from = this.#anchorAt(this.#top());
		while (rows < 0 && isStart(this.#move(this.#resolve(from), rows)) && this.#loadOlder());
		const to = this.#move(this.#resolve(from), rows);
		this.#anchor = isBefore(to, this.#lastPage()) ? this.#anchorAt(to) : undefined;
	}

	/** Holds these blocks in view from the next paint on, starting with their first row if they do not all fit. */
	reveal(blocks: readonly Block[]): void {
		this.#goal = blocks;
	}

	/** Goes to the next row with this text, upwards for -1. A new search starts from the bottom of the window. */
	find(needle: string, direction: -1 | 1, {isNew = false} = {}): boolean {
		this.#blocks = this.document.blocks();
		const from = (!isNew && this.#match) || this.#anchorAt(this.#move(this.#top(), this.#height));
		do {
			const found = this.#search(needle.toLowerCase(), this.#resolve(from), direction);
			if (!found) continue;
			this.#match = this.#anchorAt(found);
			this.#anchor = this.#anchorAt(this.#move(found, -Math.floor(this.#height / 3)));
			return true;
		} while (direction < 0 && this.#loadOlder());
		return false;
	}

	#search(needle: string, from: Position, direction: -1 | 1): Position | undefined {
		const start = Math.min(from.index, this.#blocks.length - 1);
		for (let index = start; index >= 0 && index < this.#blocks.length; index += direction) {
			// The source rules out most blocks without rendering them. Short live ones have none.
			const source = this.#blocks[index]?.source.toLowerCase();
			if (source && !source.includes(needle)) continue;
			const hits = this.#rows(index).flatMap((row, at) => (plain(row).toLowerCase().includes(needle) ? at : []));
			// A match that wraps is on no single row, so its block stands for it.
			const ahead = (hits.length === 0 && source ? [0] : hits).filter(
				row => index !== from.index || (row - from.row) * direction > 0,
			);
			const row = ahead.at(direction < 0 ? -1 : 0);
			if (row !== undefined) return {index, row};
		}

		return undefined;
	}

	#reach(goal: readonly Block[]): void {
		this.#goal = undefined;
		const first = {index: this.#blocks.indexOf(goal[0] as Block), row: 0};
		if (first.index < 0) return;
		const endingAtBottom = this.#move({index: first.index + goal.length, row: 0}, 2 - this.#height);
		this.#anchor = this.#anchorAt(isBefore(endingAtBottom, first) ? endingAtBottom : first);
	}

	#loadOlder(): boolean {
		if (!this.document.loadOlder?.()) return false;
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
