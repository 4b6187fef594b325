// A coding agent's mode, model, effort and other options. Its host says which there are, and which may be chosen.
import {hasControls} from '../../core/calls/controls.js';
import {safeLine} from '../../core/text/safe.js';
import {dotted} from '../../core/text/words.js';
import type {AgentOption, ModeLevel, OptionValue} from '../../library/protocol/controls.js';
import {Failure} from '../../library/protocol/failure.js';
import {currentOf} from '../state/agent-controls.js';
import type {App} from '../state/app.js';
import type {Conversation} from '../state/conversation.js';
import {filterPicker} from '../state/overlay.js';
import {type Action, type Context, needsAgent, on} from './action.js';

const cycle: readonly ModeLevel[] = ['asks', 'edits', 'plan'];

export function needsControls(context: Context): string | false {
	const agent = context.app.focus.row?.agent;
	return needsAgent(context) || (!(agent && hasControls(agent)) && 'Only a coding agent that is online offers this.');
}

/** Waits for the agent, and is false if the person has moved on meanwhile, so that nothing opens under their keys. */
export async function isStillWanted(app: App, answer: Promise<unknown>): Promise<boolean> {
	const {acts} = app;
	app.notices.say('Asking the agent…');
	await answer;
	if (app.acts === acts) app.notices.current = undefined;
	return app.acts === acts;
}

function set(
	{notices}: App,
	conversation: Conversation,
	id: string,
	{value, confirm}: Omit<OptionValue, 'name'>,
): void {
	conversation.controls.set(id, value, {confirmed: confirm}).then(() => {
		if (conversation.isListening) notices.say(`The reply that is running may keep its old ${id} until it ends.`);
	}, notices.fail);
}

/** `onSkip` lets Shift+Tab pass over a mode that the person does not want. */
function choose(app: App, conversation: Conversation, id: string, value: OptionValue, onSkip?: () => void): void {
	const onYes = (): void => set(app, conversation, id, value);
	if (!value.confirm) {
		onYes();
		return;
	}

	const memory = value.level === 'unguarded' ? 'It will not be remembered.' : 'It will be remembered for this project.';
	const question = safeLine(`Switch to ${value.name}? ${value.description ?? ''} ${memory}`, 1000);
	app.focus.overlay = {type: 'confirm', question, onYes, onSkip};
}

function pickValue(app: App, conversation: Conversation, {id, name, current, values}: AgentOption, filter = ''): void {
	const choices = values.map(value => ({
		label: safeLine(value.name),
		detail: dotted(value.value === current && 'in use', safeLine(value.description ?? value.value, 300)),
		keywords: value.value,
		pick: () => choose(app, conversation, id, value),
	}));
	const index = values.findIndex(({value}) => value === current);
	app.focus.overlay = filterPicker(safeLine(name), choices, {filter, index});
}

function pickOption(app: App, conversation: Conversation): void {
	const choices = (conversation.controls.state.options ?? []).map(option => ({
		label: safeLine(option.name),
		detail: safeLine(currentOf(option).name),
		keywords: option.id,
		pick: () => pickValue(app, conversation, option),
	}));
	if (choices.length === 0) throw new Failure('invalid', 'This agent offers no options.');
	app.focus.overlay = filterPicker('Option', choices);
}

function changeOption(app: App, conversation: Conversation, id: string, wanted: string): void {
	const option = conversation.controls.option(id);
	if (!option) throw new Failure('invalid', `This agent offers no choice of ${id}.`);
	const isWanted = ({value, name}: OptionValue): boolean =>
		value === wanted || name.toLowerCase() === wanted.toLowerCase();
	const named = option.values.find(isWanted);
	if (named) choose(app, conversation, id, named);
	else pickValue(app, conversation, option, wanted);
}

/** Runs at once if the option `id` is known, and else when the agent has said what it offers. */
const withOption =
	(id: string, run: (app: App, conversation: Conversation) => void): Action['run'] =>
	({app}) => {
		const {conversation} = app.focus;
		if (!conversation) return undefined;
		const {controls} = conversation;
		const go = (): void => run(app, conversation);
		if (controls.option(id)) return go();
		const asking = controls.state.options ? controls.apply() : controls.refresh();
		return isStillWanted(app, asking).then(isWanted => (isWanted ? go() : undefined));
	};

const optionAction = (id: string, description: string): Action => ({
	description,
	command: id,
	argument: '[name]',
	unavailable: needsControls,
	run(context, wanted) {
		const {conversation} = context.app.focus;
		// The host can check a name by itself, so a prompt that is typed next need not be held back for the list.
		if (conversation && wanted && !conversation.controls.option(id))
			return set(context.app, conversation, id, {value: wanted});
		return withOption(id, (app, each) => changeOption(app, each, id, wanted))(context, wanted);
	},
});

function cycleMode(app: App, conversation: Conversation, from?: string): void {
	const {controls} = conversation;
	const option = controls.option('mode');
	const modes = cycle.flatMap(level => option?.values.find(value => value.level === level) ?? []);
	const current = from || (controls.pending?.id === 'mode' ? controls.pending.value : option?.current);
	const next = modes[(modes.findIndex(({value}) => value === current) + 1) % modes.length];
	if (!next || next.value === current)
		throw new Failure('invalid', 'There is no mode to go on to. /mode lists them all.');
	choose(app, conversation, 'mode', next, () => cycleMode(app, conversation, next.value));
}

export const optionActions: Action[] = [
	{
		description: 'under run, cycle the mode: ask, accept edits, plan',
		bindings: [on('composer', 'shift+tab')],
		hint: 'mode',
		applies: ({app}) => app.isWithOwn && app.focus.conversation?.cards.length === 0,
		run: withOption('mode', cycleMode),
	},
	{
		description: 'pass over this mode',
		bindings: [on('confirm', 'shift+tab')],
		hint: 'next mode',
		applies: ({app: {focus}}) => focus.overlay?.type === 'confirm' && focus.overlay.onSkip !== undefined,
		run({app: {focus}}) {
			const {overlay} = focus;
			focus.closeOverlay();
			if (overlay?.type === 'confirm') overlay.onSkip?.();
		},
	},
	optionAction('mode', 'choose what a coding agent may do unasked'),
	optionAction('model', "choose a coding agent's model"),
	optionAction('effort', "choose how hard a coding agent's model thinks"),
	{
		description: "change any of a coding agent's options",
		command: 'options',
		unavailable: needsControls,
		// Of all options, the effort depends most on the model.
		run: withOption('effort', pickOption),
	},
];
