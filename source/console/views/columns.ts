import {compact, dash, errorsText, lastErrorText, meanText, pairs, uptimeText} from '../../core/fleet/wording.js';
import {safeLine} from '../../core/text/safe.js';
import {type Paint, style} from '../../tui/text/style.js';
import type {FleetRow} from '../state/fleet-row.js';
import type {Order} from '../state/orders.js';
import {alarmOf, livenessStyles} from './fleet-line.js';

export type Column = {
	readonly order: Order;
	readonly heading: string;
	/** The least, for one that `grows`. It leaves room for the arrow beside the heading. */
	readonly width: number;
	readonly grows?: true;
	readonly isNumber?: true;
	/** When room is short, the column that is worth least is dropped first. */
	readonly worth: number;
	cell(row: FleetRow, now: number): string;
};

const bars = '▁▂▃▄▅▆▇█';
const graphSpans = 8;

/** Scaled to the row's own busiest span. The lowest bar is for no request at all. */
function graphOf({figures, summary}: FleetRow): string {
	if (!figures || summary?.rate === undefined) return dash;
	const spans = figures.history(graphSpans);
	const highest = Math.max(...spans.map(span => span ?? 0));
	const barOf = (span: number): string =>
		span === 0 ? style.dim(bars.charAt(0)) : style.cyan(bars.charAt(Math.ceil((span / highest) * (bars.length - 1))));
	return spans.map(span => (span === undefined ? ' ' : barOf(span))).join('');
}

function rateOf({summary}: FleetRow): string {
	const rate = summary?.rate;
	if (rate === undefined) return dash;
	return rate > 0 && rate < 1 ? '<1' : compact(Math.round(rate));
}

function errorsOf({summary, isFailing}: FleetRow): string {
	const paint: Paint = isFailing ? style.red : style.yellow;
	return summary?.errors ? paint(errorsText(summary)) : errorsText(summary);
}

function openOf({summary, isStuck}: FleetRow, state: 'running' | 'queued'): string {
	const number = summary?.load?.[state];
	if (number === undefined) return dash;
	return number === 0 ? style.dim('0') : (isStuck ? style.red : style.cyan)(compact(number));
}

export const lastErrorOf = ({summary}: FleetRow): string => lastErrorText(summary, Date.now());

export const extrasOf = ({lead, copies}: FleetRow): string => (lead && copies > 0 ? pairs(lead.extras) : '');

/** The overview's columns, apart from the agent's name, which always comes first. */
export const columns: readonly Column[] = [
	{
		order: 'liveness',
		heading: 'STATE',
		width: 7,
		worth: 13,
		cell: row => alarmOf(row) ?? livenessStyles[row.liveness].paint(row.liveness),
	},
	{
		order: 'instances',
		heading: 'INST',
		width: 5,
		isNumber: true,
		worth: 5,
		cell: ({liveness, copies}) => (liveness === 'unknown' ? dash : compact(copies)),
	},
	{
		order: 'version',
		heading: 'VERSION',
		width: 8,
		worth: 3,
		cell: ({lead}) => safeLine(lead?.agent.version ?? '', 20) || dash,
	},
	{
		order: 'uptime',
		heading: 'UP',
		width: 4,
		isNumber: true,
		worth: 6,
		cell: (row, now) => uptimeText(row.summary, now),
	},
	{order: 'running', heading: 'RUN', width: 4, isNumber: true, worth: 12, cell: row => openOf(row, 'running')},
	{order: 'queued', heading: 'QUEUE', width: 6, isNumber: true, worth: 11, cell: row => openOf(row, 'queued')},
	{
		order: 'requests',
		heading: 'REQS',
		width: 5,
		isNumber: true,
		worth: 9,
		cell: ({summary}) => (summary ? compact(summary.requests) : dash),
	},
	{order: 'errors', heading: 'ERR', width: 4, isNumber: true, worth: 10, cell: errorsOf},
	{order: 'mean', heading: 'MEAN', width: 5, isNumber: true, worth: 8, cell: row => meanText(row.summary)},
	{order: 'rate', heading: '/MIN', width: 5, isNumber: true, worth: 4, cell: rateOf},
	{order: 'rate', heading: 'RECENT', width: graphSpans, worth: 7, cell: graphOf},
	{order: 'last-error', heading: 'LAST ERROR', width: 22, grows: true, worth: 2, cell: row => lastErrorOf(row) || dash},
	{order: 'extras', heading: 'EXTRAS', width: 12, grows: true, worth: 1, cell: row => extrasOf(row) || dash},
];
