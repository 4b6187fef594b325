import {listContexts, settingsOfContext} from '../../core/bus/contexts.js';
import {safeLine} from '../../core/text/safe.js';
import {dotted} from '../../core/text/words.js';
import {Failure} from '../../library/protocol/failure.js';
import type {App} from '../state/app.js';
import type {Thread} from '../state/thread.js';
import type {Action, Context} from './action.js';
import {lossesOf} from './program.js';

function wouldForget({history, threads, pinned}: App): boolean {
	const isUsed = ({draft, transcript}: Thread): boolean => !draft.isEmpty || transcript?.isEmpty === false;
	return !history && (pinned.rows.length > 0 || threads.some(isUsed));
}

function switchTo({app, shell}: Context, name: string): void {
	// Read first, so that a damaged context leaves everything as it was.
	const settings = settingsOfContext(name, shell.connect ?? {});
	const onYes = (): void => shell.moveTo(settings);
	const losses = lossesOf(app);
	if (wouldForget(app)) losses.push('History is off, so conversations, drafts and pins will be lost.');
	const question = [`Switch to ${safeLine(name)}?`, ...losses].join(' ');
	if (losses.length === 0) onYes();
	else app.focus.overlay = {type: 'confirm', question, onYes};
}

function choose(context: Context): void {
	const {focus, label, bus, notices} = context.app;
	const listed = listContexts();
	if (listed.length === 0) throw new Failure('invalid', 'There are no NATS contexts. Make one with: nats context add');
	const current = listed.findIndex(({name}) => name === bus.settings.contextName && name === label);
	const choices = listed.map(({name, hosts}, index) => ({
		label: safeLine(name),
		detail: dotted(safeLine(hosts?.join(', ') ?? 'damaged'), index === current && 'in use'),
		isDimmed: !hosts,
		pick: () => (index === current ? notices.say(`This is ${name} already.`) : switchTo(context, name)),
	}));
	focus.overlay = {type: 'picker', title: 'Switch to which context?', choices, index: Math.max(0, current)};
}

export const contextActions: Action[] = [
	{
		description: 'switch to another NATS context',
		command: 'context',
		argument: '[name]',
		unavailable: ({shell}) => !shell.connect && 'The demo stays on its own server.',
		run: (context, name) => (name === '' ? choose(context) : switchTo(context, name)),
	},
];
