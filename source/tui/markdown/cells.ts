import {codeSpanSource} from './inline.js';

const pipes = /\\\||\|/g;
const pipesOutsideCode = new RegExp(`${codeSpanSource}|${pipes.source}`, 'g');

function split(row: string, pattern: RegExp): string[] {
	const cells: string[] = [];
	let start = 0;
	for (const {0: found, index} of row.matchAll(pattern)) {
		if (found !== '|') continue;
		if (index > 0) cells.push(row.slice(start, index));
		start = index + 1;
	}

	return start < row.length ? [...cells, row.slice(start)] : cells;
}

/** The cells of a table's row. A pipe in code divides none, unless that leaves too few: the backticks were stray. */
export function cellsOf(row: string, columns = 0): string[] {
	const cells = split(row.trim(), pipesOutsideCode);
	const atEveryPipe = cells.length < columns ? split(row.trim(), pipes) : [];
	return atEveryPipe.length === columns && columns > 0 ? atEveryPipe : cells;
}

export const isDelimiterRow = (row: string): boolean =>
	/^[ \t|:-]+$/.test(row) && row.includes('|') && row.includes('-') && cellsOf(row).every(isDelimiter);

const isDelimiter = (cell: string): boolean => /^:?-+:?$/.test(cell.trim());
