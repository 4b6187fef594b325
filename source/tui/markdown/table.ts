import {style} from '../text/style.js';
import {widthOf} from '../text/width.js';
import {wrap} from '../text/wrap.js';
import {cellsOf} from './cells.js';
import {codeSpanSource, renderInline} from './inline.js';
import type {Table} from './lines.js';

type Cells = readonly string[];
type Align = 'left' | 'center' | 'right';

const separator = ' │ ';
/** Rather than squeeze a column below this, the table is stacked. */
const minColumnWidth = 8;

const breaksOutsideCode = new RegExp(`${codeSpanSource}|<br ?/?>`, 'gi');

/** A row is one line of source, so `<br>` is the only way to write a line break in a cell. */
const renderCell = (cell: string): string =>
	cell
		.replaceAll('\\|', '|')
		.replace(breaksOutsideCode, found => (found.startsWith('<') ? '\n' : found))
		.split('\n')
		.map(line => renderInline(line.trim()))
		.join('\n');

const widestLine = (cell: string): number => Math.max(...cell.split('\n').map(line => widthOf(line)));

/** The cells that a row has more than the header stay in its last one, pipes and all. */
function renderCells(row: string, columns: number): Cells {
	const cells = cellsOf(row, columns);
	const kept = Array.from({length: columns - 1}, (_, column) => cells[column] ?? '');
	return [...kept, cells.slice(columns - 1).join('|')].map(renderCell);
}

function alignOf(delimiter: string): Align {
	if (!delimiter.endsWith(':')) return 'left';
	return delimiter.startsWith(':') ? 'center' : 'right';
}

/** Narrow columns get all they want, and the wide ones share the rest evenly. */
function shareOut(wanted: readonly number[], room: number): number[] | undefined {
	const widths = [...wanted];
	const narrowestFirst = [...wanted.entries()].sort(([, a], [, b]) => a - b);
	let left = room;
	for (const [rank, [column, want]] of narrowestFirst.entries()) {
		const width = Math.min(want, Math.floor(left / (wanted.length - rank)));
		if (width < Math.min(want, minColumnWidth)) return undefined;
		widths[column] = width;
		left -= width;
	}

	return widths;
}

function pad(text: string, width: number, align: Align = 'left'): string {
	const spare = Math.max(0, width - widthOf(text));
	const before = {left: 0, center: Math.floor(spare / 2), right: spare}[align];
	return ' '.repeat(before) + text + ' '.repeat(spare - before);
}

function gridRows(cells: Cells, widths: readonly number[], align: readonly Align[]): string[] {
	const columns = widths.map((width, column) => wrap(cells[column] ?? '', width));
	return Array.from({length: Math.max(...columns.map(rows => rows.length))}, (_, line) =>
		widths
			.map((width, column) => pad(columns[column]?.[line] ?? '', width, align[column]))
			.join(style.dim(separator))
			.trimEnd(),
	);
}

function stacked(header: Cells, body: readonly Cells[], width: number): string[] {
	if (body.length === 0) return wrap(header.join('\n'), width);
	const records = body.map(cells => cells.map((cell, column) => `${header[column]}: ${cell}`).join('\n'));
	return wrap(records.join('\n\n'), width);
}

/** Each block of a long table sizes its own columns, and so repeats the header. */
export function renderTable(table: Table, rows: readonly string[], width: number): string[] {
	const align = cellsOf(table.delimiter).map(cell => alignOf(cell.trim()));
	const header = renderCells(table.header, align.length).map(style.bold);
	const body = rows.map(row => renderCells(row, align.length));
	const wanted = header.map((title, column) =>
		Math.max(1, widestLine(title), ...body.map(cells => widestLine(cells[column] ?? ''))),
	);
	const widths = shareOut(wanted, width - separator.length * (header.length - 1));
	if (!widths) return stacked(header, body, width);
	return [
		...gridRows(header, widths, align),
		style.dim(widths.map(columns => '─'.repeat(columns)).join('─┼─')),
		...body.flatMap(cells => gridRows(cells, widths, align)),
	];
}
