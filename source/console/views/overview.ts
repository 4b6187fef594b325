import {dash} from '../../core/fleet/wording.js';
import {dotted} from '../../core/text/words.js';
import {style} from '../../tui/text/style.js';
import {fit, shorten, truncate, widthOf} from '../../tui/text/width.js';
import type {App} from '../state/app.js';
import type {Fleet} from '../state/fleet.js';
import type {FleetRow} from '../state/fleet-row.js';
import {type Column, columns, extrasOf, lastErrorOf} from './columns.js';
import {glyphOf, pinOf} from './fleet-line.js';

const nameWidths = {least: 26, most: 48};
/** From this width on, there is room for two spaces between columns. */
const roomyWidth = 130;

/** The columns that fit a width, with the room that is left shared out. The one that is sorted by always stays. */
function fitting({order}: Fleet, width: number, gap: number): {nameWidth: number; shown: Column[]} {
	const worthOf = (column: Column): number => column.worth + (column.order === order ? columns.length : 0);
	const kept = columns.toSorted((a, b) => worthOf(b) - worthOf(a));
	const spare = (): number => kept.reduce((left, column) => left - column.width - gap, width - nameWidths.least);
	while (spare() < 0 && kept.length > 1) kept.pop();
	const growing = kept.filter(({grows}) => grows).length;
	const forName = Math.min(nameWidths.most - nameWidths.least, Math.floor(spare() / (growing > 0 ? 2 : 1)));
	const share = Math.floor((spare() - forName) / growing);
	const shown = columns.filter(column => kept.includes(column));
	return {
		nameWidth: Math.max(4, nameWidths.least + forName),
		shown: shown.map(column => (column.grows ? {...column, width: column.width + share} : column)),
	};
}

function align(text: string, {width, isNumber}: Column): string {
	const cell = text === dash ? style.dim(dash) : truncate(text, width);
	return isNumber ? ' '.repeat(Math.max(0, width - widthOf(cell))) + cell : fit(cell, width);
}

/** The fleet as a table, for one frame. */
export function overviewOf({fleet}: App, width: number): {heading: string; lineOf(row: FleetRow): string} {
	const gap = width >= roomyWidth ? '  ' : ' ';
	const {nameWidth, shown} = fitting(fleet, width, gap.length);
	const now = Date.now();
	const sorted = shown.find(({order}) => order === fleet.order);
	const title = (text: string, isSorted: boolean): string =>
		isSorted ? style.bold(style.cyan(text + (fleet.isReversed ? '↑' : '↓'))) : style.bold(text);
	const headings = shown.map(column => align(title(column.heading, column === sorted), column));
	return {
		heading: [fit(`  ${title('AGENT', !sorted)}`, nameWidth), ...headings].join(gap),
		lineOf(row) {
			const label = shorten(row.label, nameWidth - 2 - widthOf(pinOf(row)));
			const name = `${glyphOf(row)} ${row.liveness === 'offline' ? style.dim(label) : label}${pinOf(row)}`;
			return [fit(name, nameWidth), ...shown.map(column => align(column.cell(row, now), column))].join(gap);
		},
	};
}

/** Under the table: the selected row's texts, for which its columns are seldom wide enough. */
export function overviewFoot({fleet: {selected}, polling}: App): string {
	if (polling.obstacle) return style.yellow(`There are no figures. ${polling.obstacle}`);
	const [lastError, extras] = selected ? [lastErrorOf(selected), extrasOf(selected)] : [];
	return (
		dotted(lastError && `${style.dim('last error:')} ${lastError}`, extras) ||
		style.dim('Agents count for themselves, and some SDKs count no failed reply.')
	);
}
