// The keys of the list of prompts on an agent's details page.
import {cancelAt, failureLines} from '../../core/fleet/cancelling.js';
import {openCount} from '../../core/fleet/load.js';
import {ageText, loadText, senderText} from '../../core/fleet/wording.js';
import {safeLine} from '../../core/text/safe.js';
import {count} from '../../core/text/words.js';
import type {Agent} from '../../library/protocol/agent.js';
import type {CancelOrder} from '../../library/protocol/cancel-order.js';
import {Failure} from '../../library/protocol/failure.js';
import type {App} from '../state/app.js';
import {type Action, type Context, on} from './action.js';

async function cancel(app: App, agents: readonly Agent[], order: CancelOrder): Promise<void> {
	const {nc} = app.bus.require();
	app.notices.say('Cancelling…');
	const results = (await Promise.all(agents.map(agent => cancelAt(nc, agent, order)))).flat();
	for (const {address} of agents) app.polling.expire(address);
	const ended = results.filter(({failure}) => !failure);
	const done = `Cancelled ${ended.length === 1 ? ended[0]?.id : count(ended.length, 'prompt')}.`;
	const problems = failureLines(results).join(' ');
	if (problems) throw new Failure('agent', ended.length > 0 ? `${done} ${problems}` : problems);
	app.notices.say(done);
}

function cancelAfterAsking(app: App, question: string, agents: readonly Agent[], order: CancelOrder): void {
	const onYes = (): Promise<void> => cancel(app, agents, order);
	app.focus.overlay = {type: 'confirm', question: safeLine(question, 400), over: app.focus.page, onYes};
}

function cancelSelected({app}: Context): void {
	const {prompts, viewport} = app.focus.page ?? {};
	const call = prompts?.selected;
	if (!call || !viewport) return;
	const line = prompts.lines.get(call.id);
	// The question takes the page's last rows, and must not cover the prompt that it is about.
	if (line && !viewport.shown.slice(0, -2).some(({block}) => block === line)) viewport.reveal([line]);
	const which = `${call.state} prompt ${call.id} (${senderText(call, app.trusted)}, ${ageText(call.ageMs)} old)`;
	cancelAfterAsking(app, `Cancel the ${which}?`, [call.agent], [call.id]);
}

function cancelAll({app}: Context): void {
	const list = app.focus.page?.prompts;
	const load = list?.row.summary?.load;
	if (!list || !load) return;
	const busy = list.hosts.filter(({workload}) => openCount(workload) > 0).map(({agent}) => agent);
	cancelAfterAsking(app, `Cancel every prompt at ${list.row.label} (${loadText(load)})?`, busy, 'all');
}

/** The ID that a step selects. Nothing at either end of the list, or once it is out of view, where a step scrolls. */
function idAfterStep({app: {focus}}: Context, by: 1 | -1): string | undefined {
	const {prompts, viewport} = focus.page ?? {};
	if (!prompts || !viewport) return undefined;
	const ids = [...prompts.lines.keys()];
	const inView = ids.filter(id => viewport.shown.some(({block}) => block === prompts.lines.get(id)));
	const selectedId = prompts.selected?.id ?? '';
	return inView.includes(selectedId) ? ids[ids.indexOf(selectedId) + by] : inView.at(by > 0 ? 0 : -1);
}

const stepping = (by: 1 | -1): Pick<Action, 'applies' | 'run'> => ({
	applies: context => idAfterStep(context, by) !== undefined,
	run(context) {
		const {prompts, viewport} = context.app.focus.page ?? {};
		const id = idAfterStep(context, by) ?? '';
		const line = prompts?.lines.get(id);
		prompts?.select(id);
		if (!viewport?.shown.some(({block}) => block === line)) viewport?.scroll(by);
	},
});

const hasPrompts = ({app}: Context): boolean => app.focus.page?.prompts?.selected !== undefined;

export const cancelActions: Action[] = [
	{description: "in an agent's details, the prompt above", bindings: [on('page', 'up', 'k')], ...stepping(-1)},
	{description: "in an agent's details, the prompt below", bindings: [on('page', 'down', 'j')], ...stepping(1)},
	{
		description: "in an agent's details, cancel the selected prompt",
		bindings: [on('page', 'x', 'ctrl+k')],
		hint: 'cancel prompt',
		applies: hasPrompts,
		run: cancelSelected,
	},
	{
		description: "in an agent's details, cancel all its prompts",
		bindings: [on('page', 'X')],
		hint: 'cancel all',
		applies: hasPrompts,
		run: cancelAll,
	},
];
