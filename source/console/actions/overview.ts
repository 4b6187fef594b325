import {Failure} from '../../library/protocol/failure.js';
import type {App} from '../state/app.js';
import {type Order, orders, paneOrders} from '../state/orders.js';
import {type Action, type Context, lists, needsAgent, on} from './action.js';

const isInOverview = ({app}: Context): boolean => app.focus.isInOverview;

export function closeOverview({focus, fleet}: App): void {
	focus.hasOverview = false;
	// The pane has no column for any other order, which would only keep the sweeps going.
	if (!paneOrders.includes(fleet.order)) fleet.arrange({order: 'name', isReversed: false});
}

function toggleOverview({app}: Context): void {
	if (app.focus.isInOverview) closeOverview(app);
	else app.focus.hasOverview = true;
	app.focus.toList('fleet');
}

function sortBy(app: App, order: Order, isReversed = false): void {
	const {fleet, focus, notices, opening} = app;
	fleet.arrange({order, isReversed});
	focus.hasOverview ||= !paneOrders.includes(order);
	focus.toList('fleet');
	if (focus.hasOverview) opening.stayOnTop();
	notices.say(`Sorted by ${order}${isReversed ? ', reversed' : ''}.`);
}

function step(app: App, by: 1 | -1): void {
	const offered = app.focus.isInOverview ? orders : paneOrders;
	sortBy(app, offered.at((offered.indexOf(app.fleet.order) + by) % offered.length) ?? 'name');
}

function sort({app}: Context, argument: string): void {
	const order = orders.find(name => name.startsWith(argument));
	if (!order) throw new Failure('invalid', `Sort by one of: ${orders.join(', ')}.`);
	if (argument === '') step(app, 1);
	else sortBy(app, order);
}

function pin({app: {fleet, pinned, notices, history}}: Context): void {
	const row = fleet.selected;
	if (!row) return;
	pinned.toggle(row);
	const pinnedText = `Pinned ${row.label}${history ? '' : ' for this run'}. The bell rings if it goes missing.`;
	notices.say(row.isPinned ? pinnedText : `Unpinned ${row.label}.`);
}

export const overviewActions: Action[] = [
	{
		description: 'open or close the overview of requests and errors',
		bindings: [on(lists, 'o')],
		command: 'overview',
		hint: 'overview',
		run: toggleOverview,
	},
	{
		description: 'sort by name, owner or liveness, or in the overview by the next column',
		bindings: [on('fleet', 's', '>')],
		command: 'sort',
		argument: '[order]',
		hint: 'sort',
		isHinted: isInOverview,
		run: sort,
	},
	{description: 'sort by the order before', bindings: [on('fleet', '<')], run: ({app}) => step(app, -1)},
	{
		description: 'reverse the order',
		bindings: [on('fleet', 'S')],
		command: 'reverse',
		run: ({app}) => sortBy(app, app.fleet.order, !app.fleet.isReversed),
	},
	{
		description: 'pin or unpin an agent that should always be there',
		bindings: [on('fleet', 'P')],
		command: 'pin',
		hint: 'pin',
		isHinted: isInOverview,
		unavailable: needsAgent,
		run: pin,
	},
];
