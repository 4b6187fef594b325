import {graphemes, isNarrow, truncate, widthOf} from '../text/width.js';
import type {Folds} from './folds.js';

/** How a draft is drawn. Neither function changes what the editor holds. */
export type Screening = {
	/** Covers the secrets in a line, and keeps its length. */
	hide(line: string): string;
	/** A form of some text that is safe to print. */
	reveal(text: string): string;
};

/** A place where the cursor can stand: its offset in the buffer, and what is drawn there. */
type Cell = {offset: number; shown: string; width: number};
export type Row = {start: number; cells: Cell[]};

const tab = '    ';
/** Chinese and Japanese have no spaces, and may break after any character. */
const breaksAfter = /^[ \t\u3001-\u9fff]/;

function cellOf(grapheme: string, offset: number, room: number, folds: Folds, {reveal}: Screening): Cell {
	if (isNarrow(grapheme)) return {offset, shown: grapheme, width: grapheme.length};
	const shown = truncate(grapheme === '\t' ? tab : reveal(folds.label(grapheme)), room);
	return {offset, shown, width: widthOf(shown)};
}

/** Wraps one line of the buffer between words. An empty last cell keeps a column for the cursor. */
export function wrapLine(line: string, start: number, width: number, folds: Folds, screening: Screening): Row[] {
	const rows: Row[] = [];
	let cells: Cell[] = [];
	let used = 0;
	let wordStart = 0;
	let offset = start;

	const endRow = (length: number): void => {
		rows.push({start: cells[0]?.offset ?? offset, cells: cells.slice(0, length)});
		cells = cells.slice(length);
		used = cells.reduce((sum, cell) => sum + cell.width, 0);
		wordStart = 0;
	};

	for (const grapheme of graphemes(screening.hide(line))) {
		const cell = cellOf(grapheme, offset, width, folds, screening);
		while (used + cell.width > width) endRow(wordStart || cells.length);
		cells.push(cell);
		used += cell.width;
		offset += grapheme.length;
		if (breaksAfter.test(grapheme)) wordStart = cells.length;
	}

	if (used >= width) endRow(cells.length);
	cells.push({offset, shown: '', width: 1});
	endRow(cells.length);
	return rows;
}

export const textOf = (row: Row): string => row.cells.map(cell => cell.shown).join('');

export function columnAt(row: Row, offset: number): number {
	const index = row.cells.findLastIndex(cell => cell.offset <= offset);
	return row.cells.slice(0, index).reduce((sum, cell) => sum + cell.width, 0);
}

export function offsetAt(row: Row, column: number): number {
	let used = 0;
	for (const cell of row.cells) {
		used += cell.width;
		if (used > column) return cell.offset;
	}

	return row.cells.at(-1)?.offset ?? row.start;
}
