import {errorPercent} from '../../core/fleet/stats.js';
import {pairs} from '../../core/fleet/wording.js';
import {type FleetRow, livenessOrder, sortKey} from './fleet-row.js';

type Key = string | number | undefined;

const most = (value: number | undefined): Key => (value === undefined ? undefined : -value);

/** What each order sorts by, smallest first. The keys put on top what an operator looks for. */
const keys = {
	name: row => row.nameKey,
	owner: row => row.nameKey.split('/')[1] ?? '',
	liveness: row => livenessOrder.indexOf(row.liveness),
	instances: row => most(row.copies),
	version: row => (row.lead?.agent.version ? sortKey(row.lead.agent.version) : undefined),
	uptime: row => most(row.summary?.started),
	running: row => most(row.summary?.load?.running),
	queued: row => most(row.summary?.load?.queued),
	requests: row => most(row.summary?.requests),
	errors: row => most(row.summary && errorPercent(row.summary)),
	mean: row => most(row.summary?.averageMs),
	rate: row => most(row.summary?.rate),
	'last-error': row => row.summary?.lastError,
	extras: row => pairs(row.lead?.extras ?? {}) || undefined,
} satisfies Record<string, (row: FleetRow) => Key>;

export type Order = keyof typeof keys;

export const orders = Object.keys(keys) as Order[];
/** Those that the fleet pane offers. The others need the overview's columns. */
export const paneOrders: readonly Order[] = ['name', 'owner', 'liveness'];
/** The sort orders that need the statistics of every agent. */
export const figureOrders: readonly Order[] = [
	'uptime',
	'running',
	'queued',
	'requests',
	'errors',
	'mean',
	'rate',
	'last-error',
];

const compare = (a: string | number, b: string | number): number => (a < b ? -1 : Number(a > b));

export const keyOf = (row: FleetRow, order: Order): Key => keys[order](row);

/** Sorts in place, by `orderKey`. A row with nothing to sort by comes last in either direction. */
export function sortRows(rows: FleetRow[], isReversed: boolean): void {
	const sign = isReversed ? -1 : 1;
	// Nearly sorted already, which the engine's sort takes in about one pass.
	rows.sort(({orderKey: a, nameKey: aName}, {orderKey: b, nameKey: bName}) => {
		if (a === b) return compare(aName, bName);
		if (a === undefined || b === undefined) return a === undefined ? 1 : -1;
		return sign * compare(a, b);
	});
}
