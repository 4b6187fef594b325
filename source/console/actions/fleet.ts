import {isLive} from '../../core/fleet/running.js';
import {count} from '../../core/text/words.js';
import {Failure} from '../../library/protocol/failure.js';
import {detailsOf} from '../pages/details.js';
import {logOf} from '../pages/log.js';
import {promptBlocks} from '../pages/prompts.js';
import {senderDetails} from '../pages/sender.js';
import type {App} from '../state/app.js';
import {newEditor} from '../state/editor.js';
import type {Fleet} from '../state/fleet.js';
import {page} from '../state/overlay.js';
import {PromptList} from '../state/prompt-list.js';
import {type Action, type Context, lists, needsAgent, on} from './action.js';

const maxPinged = 5;

function arrange(app: App, change: Parameters<Fleet['arrange']>[0]): void {
	app.fleet.arrange(change);
	app.focus.toList('fleet');
}

function filter({app}: Context): void {
	app.focus.toList('fleet');
	app.focus.overlay = {
		type: 'field',
		label: 'filter',
		editor: newEditor(app.fleet.filter),
		onChange: text => arrange(app, {filter: text}),
		onCancel: () => arrange(app, {filter: ''}),
	};
}

async function ping({app}: Context): Promise<void> {
	const {tracker} = app.bus.require();
	const row = app.fleet.selected;
	const instances = row?.instances.slice(0, Math.min(maxPinged, row.copies || 1)) ?? [];
	if (instances.length === 0)
		throw new Failure('unreachable', 'No instance of this agent is known, so there is none to ping.');
	const results = await Promise.all(instances.map(instance => tracker.ping(instance)));
	const texts = results.map(result => (typeof result === 'number' ? `${result.toFixed(1)} ms` : result));
	app.notices.say(`Ping ${row?.label}: ${texts.join(', ')}`);
}

function markAll({app}: Context): void {
	const {marked, matching} = app.fleet;
	const reachable = matching.filter(row => isLive(row) && row.address !== app.hosting.address);
	const areAllMarked = reachable.every(row => marked.has(row));
	for (const row of reachable) marked[areAllMarked ? 'delete' : 'add'](row);
}

export const fleetActions: Action[] = [
	{
		description: 'filter the fleet as you type',
		bindings: [on(lists, '/')],
		command: 'filter',
		hint: 'filter',
		run: filter,
	},
	{
		description: 'prompt all the marked agents',
		bindings: [on('fleet', 'b')],
		command: 'broadcast',
		hint: 'broadcast',
		unavailable: ({app}) =>
			app.fleet.marked.size === 0 && !app.broadcast.hasRun && 'Mark agents first, with Space or a.',
		run: ({app}) => app.focus.open(app.broadcast),
	},
	{
		description: "show an agent's prompts and details, or a sender's",
		bindings: [on(lists, 'd'), on('transcript', 'd')],
		command: 'details',
		hint: 'details',
		unavailable: context => !context.app.focus.requestThread && needsAgent(context),
		run({app: {fleet, focus, trusted}}) {
			const [row, thread] = [fleet.selected, focus.requestThread];
			if (thread) focus.overlay = page(thread.title, () => senderDetails(thread.request, trusted));
			else if (row) {
				const prompts = new PromptList(row);
				const blocks = () => [...promptBlocks(prompts, trusted), ...detailsOf(row, trusted)];
				focus.overlay = {...page(row.label, blocks), prompts};
			}
		},
	},
	{
		description: 'mark or unmark an agent',
		bindings: [on('fleet', 'space')],
		command: 'mark',
		hint: 'mark',
		unavailable: needsAgent,
		run({app: {fleet}}) {
			if (fleet.selected && !fleet.marked.delete(fleet.selected)) fleet.marked.add(fleet.selected);
		},
	},
	{
		description: 'mark or unmark every listed agent that is up',
		bindings: [on('fleet', 'a')],
		command: 'mark-all',
		run: markAll,
	},
	{
		description: 'list only the agents that need you, are offline, stuck or failing, or all',
		bindings: [on('fleet', '!')],
		command: 'needs-me',
		run: ({app}) => arrange(app, {showsOnlyNeedy: !app.fleet.showsOnlyNeedy}),
	},
	{description: 'ping an agent', bindings: [on('fleet', 'p')], command: 'ping', unavailable: needsAgent, run: ping},
	{
		description: 'run a discovery now',
		bindings: [on('fleet', 'r')],
		command: 'refresh',
		async run({app}) {
			await app.bus.require().tracker.refresh();
			app.notices.say('Discovery is done.');
		},
	},
	{
		description: 'clear the offline rows; their history stays',
		bindings: [on('fleet', 'X')],
		command: 'clear-offline',
		unavailable: ({app}) => app.fleet.counts.offline === 0 && 'No agent is offline.',
		run({app}) {
			app.notices.say(`Cleared ${count(app.fleet.clearOffline(), 'row')}.`);
			app.focus.toList('fleet');
		},
	},
	{
		description: 'show who joined and left',
		bindings: [on('fleet', 'L')],
		command: 'log',
		run({app}) {
			app.focus.overlay = page('Log', () => logOf(app.notices.log), {startsAtEnd: true});
		},
	},
];
