import type {Waiting} from '../state/focus.js';
import {count} from '../text/words.js';
import {type Action, anywhere, type Context, guardEnter, on, writing} from './action.js';
import {dismissOverlay} from './overlays.js';

/** This conversation's first, else the oldest. From one that is open already, the next in turn. */
function nextWaiting({app}: Context): Waiting | undefined {
	const {focus, waiting} = app;
	const isWriting = writing.includes(focus.scope);
	const current = waiting.findIndex(({thread, question}) => thread === focus.thread && question === focus.card);
	if (current >= 0 && isWriting) return waiting[(current + 1) % waiting.length];
	return waiting.find(({thread}) => thread === focus.thread) ?? waiting[0];
}

function openWaiting(context: Context): void {
	const {app, before} = context;
	const item = nextWaiting(context);
	if (!item) return;
	const {thread, question} = item;
	if (before.offersDraft && question?.draft.isEmpty && thread === app.focus.thread) {
		question.draft.set(thread.draft.text);
		thread.draft.reset();
	}

	dismissOverlay(context);
	app.focus.open(thread, question);
}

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
	} else thread.submit();
}

export const sendActions: Action[] = [
	{description: 'send the prompt, answer or reply', bindings: [on(writing, 'enter')], hint: 'send', run: send},
	{
		description: 'open a waiting question or request',
		bindings: [on(anywhere, 'ctrl+o')],
		command: 'answer',
		hint: 'answer',
		unavailable: ({app}) => app.waiting.length === 0 && 'No question or request needs you.',
		run: openWaiting,
	},
];
