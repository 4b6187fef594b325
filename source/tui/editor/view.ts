import type {TextBuffer} from './buffer.js';
import type {Folds} from './folds.js';
import {lineEnd, lineStart} from './motions.js';
import {columnAt, offsetAt, type Row, type Screening, textOf, wrapLine} from './rows.js';

export type EditorLayout = {rows: string[]; cursor: {x: number; y: number}};

/** The buffer as rows on screen. Only the lines near the cursor are ever wrapped. */
export class View {
	#width = Number.POSITIVE_INFINITY;
	/** The offset of the first row shown, which stays put until the cursor leaves the window. */
	#top = 0;
	/** The column that moving up and down aims for, for as long as nothing else happens. */
	#goal: {column: number; text: string; cursor: number} | undefined;
	#latest: {text: string; key: string; layout: EditorLayout} | undefined;

	constructor(
		private readonly buffer: TextBuffer,
		private readonly folds: Folds,
		private readonly screening: Screening,
	) {}

	layout(width: number, maxRows: number): EditorLayout {
		const {text, cursor} = this.buffer;
		const key = `${cursor} ${width} ${maxRows}`;
		if (this.#latest?.key !== key || this.#latest.text !== text) {
			this.#width = Math.max(1, width);
			this.#latest = {text, key, layout: this.#scroll(Math.max(1, maxRows))};
		}

		return this.#latest.layout;
	}

	/** Moves the cursor a row up or down, and says whether there was one. */
	moveByRow(step: 1 | -1): boolean {
		const {text, cursor} = this.buffer;
		const {rows, index, x} = this.#around(1);
		const row = rows[index + step];
		if (!row) return false;
		const column = this.#goal?.cursor === cursor && this.#goal.text === text ? this.#goal.column : x;
		this.buffer.move(() => offsetAt(row, column));
		this.#goal = {column, text, cursor: this.buffer.cursor};
		return true;
	}

	#scroll(height: number): EditorLayout {
		const {rows, index, x} = this.#around(height - 1);
		const wanted = rows.findLastIndex(row => row.start <= this.#top);
		const first = Math.max(0, index - height + 1, Math.min(wanted, index, rows.length - height));
		this.#top = rows[first]?.start ?? 0;
		return {rows: rows.slice(first, first + height).map(textOf), cursor: {x, y: index - first}};
	}

	/** The cursor's row, with at least `margin` more on each side where the text has them. */
	#around(margin: number): {rows: Row[]; index: number; x: number} {
		const {text, cursor} = this.buffer;
		const wrap = (from: number, to: number): Row[] =>
			wrapLine(text.slice(from, to), from, this.#width, this.folds, this.screening);
		let start = lineStart(text, cursor);
		let end = lineEnd(text, cursor);
		let rows = wrap(start, end);
		let index = rows.findLastIndex(row => row.start <= cursor);
		while (index < margin && start > 0) {
			const previous = lineStart(text, start - 1);
			const above = wrap(previous, start - 1);
			rows = above.concat(rows);
			index += above.length;
			start = previous;
		}

		while (rows.length - index <= margin && end < text.length) {
			const next = lineEnd(text, end + 1);
			rows = rows.concat(wrap(end + 1, next));
			end = next;
		}

		const row = rows[index];
		return {rows, index, x: row ? columnAt(row, cursor) : 0};
	}
}
