import {count} from '../../core/text/words.js';
import type {App} from '../state/app.js';
import type {Waiting} from '../state/focus.js';
import {type Action, anywhere, type Context, guardEnter, on, writing} from './action.js';
import {dismissOverlay} from './overlays.js';
import {rescueCommand} from './palette.js';

/** Where in the waiting list the open card or request is, or -1. */
const openIndex = ({focus, waiting}: App): number =>
	waiting.findIndex(({thread, question}) => thread === focus.thread && question === focus.card);

function justExpired({focus: {conversation: thread, card}}: App): Waiting | undefined {
	const question = card ? undefined : thread?.justExpired;
	return thread && question && {thread, question, since: question.since};
}

/** Ctrl+O, y, Enter must go to what was on screen, whatever has arrived or expired since it was read. */
function firstWaiting(app: App): Waiting | undefined {
	const {focus, waiting} = app;
	return (
		waiting[openIndex(app)] ?? justExpired(app) ?? waiting.find(({thread}) => thread === focus.thread) ?? waiting[0]
	);
}

function open(context: Context, item: Waiting | undefined): void {
	const {app, before} = context;
	if (!item) return;
	const {thread, question} = item;
	if (before.offersDraft && thread === app.focus.thread) question?.borrow(thread.draft);
	dismissOverlay(context);
	if (!question || question !== app.focus.card) app.focus.open(thread, question);
	else app.focus.pane = 'composer';
}

const nothingWaits = ({app}: Context): string | false =>
	app.waiting.length === 0 && 'No question or request needs you.';

function send(context: Context): void {
	const {app, before, after} = context;
	const {focus, notices, broadcast} = app;
	const {thread, draft, card} = focus;
	if (performance.now() < (before.enterHeldUntil ?? 0)) {
		guardEnter(context);
		if (!draft?.isEmpty) notices.say('Enter seems to be held down, so nothing was sent. Let go, then press it again.');
	} else if (!card && focus.conversation?.questions.length) {
		after.offersDraft = true;
		const more = draft?.isEmpty ? 'opens it' : 'now opens it with this draft';
		notices.say(`Nothing was sent: a question is waiting here. Ctrl+O ${more}.`);
	} else if (!thread || !draft || draft.text.trim() === '') {
		if (!card && thread?.files.length) notices.say('Add some text to go with the files.');
	} else if (card) {
		card.answer();
		focus.closeCard();
		guardEnter(context);
	} else if (thread === broadcast) {
		broadcast.check();
		const question = `Send this prompt to ${count(app.fleet.marked.size, 'agent')}?`;
		focus.overlay = {type: 'confirm', question, onYes: () => broadcast.submit()};
	} else if (!rescueCommand(context)) thread.submit();
}

export const sendActions: Action[] = [
	{description: 'send the prompt, answer or reply', bindings: [on(writing, 'enter')], hint: 'send', run: send},
	{
		description: 'open a waiting question or request',
		bindings: [on(anywhere, 'ctrl+o')],
		command: 'answer',
		hint: 'answer',
		applies: ({app}) => openIndex(app) < 0 || !writing.includes(app.focus.scope),
		unavailable: context => !justExpired(context.app) && nothingWaits(context),
		run: context => open(context, firstWaiting(context.app)),
	},
	{
		description: 'go on to the next waiting question or request',
		bindings: [on(writing, 'ctrl+n')],
		command: 'next',
		hint: 'next',
		applies: ({app}) => app.waiting.length > 1 && openIndex(app) >= 0,
		unavailable: nothingWaits,
		run: context => open(context, context.app.waiting[openIndex(context.app) + 1] ?? context.app.waiting[0]),
	},
];
