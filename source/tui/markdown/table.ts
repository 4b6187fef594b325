import type {Tokens} from 'marked';
import {style} from '../text/style.js';
import {widthOf} from '../text/width.js';
import {wrap} from '../text/wrap.js';
import {literal, renderInline} from './inline.js';

type Cells = readonly string[];

const separator = ' │ ';
/** Rather than squeeze a column below this, the table is stacked. */
const minColumnWidth = 8;

/** marked drops the cells that a row has more than the header, so they are put back into its last one. */
function bodyOf({raw, header, rows}: Tokens.Table): Cells[] {
	const lines = raw.split('\n').slice(2);
	return rows.map((row, index) => {
		const cells = row.map(cell => renderInline(cell.tokens));
		const written = (lines[index] ?? '').trim().replace(/^\||\|$/g, '');
		const surplus = written.split(/(?<!\\)\|/).slice(header.length);
		return surplus.length > 0 ? cells.with(-1, `${cells.at(-1)} |${literal(surplus.join('|'))}`) : cells;
	});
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

function pad(text: string, width: number, align: Tokens.TableCell['align'] | undefined): string {
	const spare = Math.max(0, width - widthOf(text));
	const before = {left: 0, center: Math.floor(spare / 2), right: spare}[align ?? 'left'];
	return ' '.repeat(before) + text + ' '.repeat(spare - before);
}

function gridRows(cells: Cells, widths: readonly number[], align: Tokens.Table['align']): string[] {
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

export function renderTable(table: Tokens.Table, width: number): string[] {
	const header = table.header.map(cell => style.bold(renderInline(cell.tokens)));
	const body = bodyOf(table);
	const wanted = header.map((title, column) =>
		Math.max(1, widthOf(title), ...body.map(cells => widthOf(cells[column] ?? ''))),
	);
	const widths = shareOut(wanted, width - separator.length * (header.length - 1));
	if (!widths) return stacked(header, body, width);
	return [
		...gridRows(header, widths, table.align),
		style.dim(widths.map(columns => '─'.repeat(columns)).join('─┼─')),
		...body.flatMap(cells => gridRows(cells, widths, table.align)),
	];
}
