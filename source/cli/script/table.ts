import {truncate, widthOf} from '../../tui/text/width.js';

/** A longer cell pushes its own row out, and not the whole column. */
const maxColumnWidth = 60;

/** Aligns cells that are safe already. Only the last column is cut to fit `columns`. */
export function toTable(rows: readonly string[][], columns = Number.POSITIVE_INFINITY): string {
	const widths = (rows[0] ?? []).map((_, column) =>
		rows.reduce((most, row) => Math.max(most, Math.min(widthOf(row[column] ?? ''), maxColumnWidth)), 0),
	);
	const pad = (cell: string, column: number): string =>
		cell + ' '.repeat(2 + Math.max(0, (widths[column] ?? 0) - widthOf(cell)));
	const lines = rows.map(row => {
		const start = row.slice(0, -1).map(pad).join('');
		return (start + truncate(row.at(-1) ?? '', Math.max(20, columns - widthOf(start)))).trimEnd();
	});
	return `${lines.join('\n')}\n`;
}
