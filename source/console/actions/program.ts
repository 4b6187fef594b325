import type {Attachment} from '../../core/background/attachment.js';
import {isKeeping} from '../../core/kept/setting.js';
import {count} from '../../core/text/words.js';
import {identityOf} from '../pages/identity.js';
import type {App} from '../state/app.js';
import {type Picker, page} from '../state/overlay.js';
import {type Action, anywhere, browsing, type Context, lists, on, panes} from './action.js';
import {helpFor} from './help.js';

/** What leaving the bus would cut short, in sentences. */
export function lossesOf({waiting, streaming, history, bus, inbox}: App): string[] {
	const unrecorded = history?.unrecorded.length ?? 0;
	const unconfirmed = inbox.unconfirmed.length;
	return [
		unconfirmed > 0 && `${count(unconfirmed, 'answer')} of yours may not have arrived, and will not be sent again.`,
		waiting.length > 0 && `${count(waiting.length, 'question')} will go unanswered.`,
		streaming > 0 && `${count(streaming, 'open stream')} will be cut off.`,
		streaming > 0 && !isKeeping(bus.settings) && 'After agent-console keep on, replies would wait for your return.',
		unrecorded > 0 && `The disk has refused ${count(unrecorded, 'signed decision')}, which audit will never show.`,
	].filter(loss => loss !== false);
}

function leave({app, shell}: Context, parting: Attachment['parting']): void {
	if (app.project?.isAtWork) app.project.attachment.parting = parting;
	shell.quit();
}

function askAboutWork(context: Context): Picker {
	const choices = [
		{label: 'Leave them working', detail: 'run brings you back', pick: () => leave(context, 'leave them')},
		{label: 'Stop them', detail: 'nothing that waits is allowed', pick: () => leave(context, 'stop them')},
	];
	return {type: 'picker', title: 'Quit? Agents are still at work', choices, index: 0};
}

function quit(context: Context): void {
	const {app, shell} = context;
	const losses = lossesOf(app);
	// A reply that the disk has refused to keep cannot be left.
	if (app.project?.isAtWork && app.streaming === 0) app.focus.overlay = askAboutWork(context);
	else if (losses.length === 0) shell.quit();
	else app.focus.overlay = {type: 'confirm', question: ['Quit?', ...losses].join(' '), onYes: shell.quit};
}

function interrupt(context: Context): void {
	const {focus, isChatOnScreen} = context.app;
	const {draft, thread, card, overlay} = focus;
	// A list at full width hides the selected conversation, and its draft or reply must not be lost unseen.
	const isChatHidden = !focus.isInChat && !isChatOnScreen;
	if (overlay?.type === 'confirm') {
		focus.closeOverlay();
		if (overlay.onYes === context.shell.quit) context.shell.quit();
	} else if (isChatHidden) quit(context);
	else if (draft && !draft.isEmpty) draft.clear();
	else if (card) focus.closeCard();
	else if (thread?.isListening) thread.interrupt?.();
	else quit(context);
}

function help(context: Context, typed?: string): void {
	const {focus} = context.app;
	const blocks = helpFor(context.actions, focus.review ? 'review' : focus.scope);
	focus.overlay = {...page('Help', () => blocks), typed};
}

export const helpActions: Action[] = [
	{
		description: 'show help',
		bindings: [on(browsing, '?')],
		command: 'help',
		hint: 'help',
		run: context => help(context),
	},
	{
		description: 'show help, on an empty draft',
		bindings: [on('composer', '?')],
		hint: 'help',
		applies: ({app}) => app.focus.draft?.isEmpty ?? false,
		run: context => help(context, '?'),
	},
];

export const programActions: Action[] = [
	{
		description: 'show the server, your identity and why it does or does not sign',
		command: 'whoami',
		run({app}) {
			app.focus.overlay = page('Who am I', () => identityOf(app));
		},
	},
	{
		description: 'switch the mouse off, so that the terminal can select text, or on',
		bindings: [on(browsing, 'M')],
		command: 'mouse',
		run({app, shell}) {
			shell.hasMouse = !shell.hasMouse;
			app.notices.say(`The mouse is ${shell.hasMouse ? 'on' : 'off'}.`);
		},
	},
	{
		description: 'clear the draft, else cancel or stop listening, else quit',
		bindings: [on([...panes, 'confirm'], 'ctrl+c')],
		hint: 'stop',
		isHinted: ({app: {focus}}) =>
			focus.scope === 'composer' && Boolean(focus.conversation?.isListening && focus.draft?.isEmpty),
		run: interrupt,
	},
	{description: 'redraw the screen', bindings: [on(anywhere, 'ctrl+l')], run: ({shell}) => shell.redraw()},
	{description: 'suspend to the shell', bindings: [on(anywhere, 'ctrl+z')], run: ({shell}) => shell.suspend()},
	{
		description: 'exit to the shell, and leave the agents of run working',
		command: 'background',
		unavailable: ({app}) => !app.project && 'This is for the agents of run.',
		run: context => (context.app.streaming > 0 ? quit(context) : leave(context, 'leave them')),
	},
	{
		description: 'exit to the shell',
		bindings: [on(lists, 'q'), on('transcript', 'q')],
		command: 'quit',
		hint: 'quit',
		run: quit,
	},
];
