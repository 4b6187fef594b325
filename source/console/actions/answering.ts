import {seedMask} from '../../core/text/secrets.js';
import {count} from '../../core/text/words.js';
import type {App} from '../state/app.js';
import type {Card} from '../state/card.js';
import {newEditor} from '../state/editor.js';
import type {Waiting} from '../state/focus.js';
import {type Action, anywhere, type Context, guardEnter, heldNote, isEnterHeld, on, writing} from './action.js';
import {dismissOverlay} from './overlays.js';
import {rescueCommand} from './palette.js';
import {offerTask} from './tasks.js';

/** Longer than it takes a person to notice a change and hold back their keys. */
const noticeMs = 3000;

/** Where in the waiting list the open card or request is, or -1. */
const openIndex = ({focus, waiting}: App): number =>
	waiting.findIndex(({thread, card}) => thread === focus.thread && card === focus.card);

const hasChoices = ({focus}: App): boolean => Boolean(focus.card?.choices.length);

/** What the person may be about to answer, not having seen that it is over. A second Ctrl+O goes on from it. */
function justLapsed({focus, fleet, inbox}: App): Waiting[] {
	const isRecent = (lapsedAt = -Infinity): boolean => performance.now() - lapsedAt < noticeMs;
	const cards = [...fleet.conversations].flatMap(thread =>
		thread.lastCards
			.filter(({question}) => question.state === 'expired' && isRecent(question.lapsedAt))
			.map(card => ({thread, card, since: card.question.since})),
	);
	const requests = inbox.threads.filter(({request}) => isRecent(request.lapsedAt));
	const all: Waiting[] = [...cards, ...requests.map(thread => ({thread, since: thread.request.since}))];
	return focus.hasOpenedToAnswer && all.some(({thread, card}) => thread === focus.thread && card === focus.card)
		? []
		: all;
}

/** Ctrl+O, y, Enter must go to what was on screen, whatever has arrived or lapsed since it was read. */
function firstWaiting(app: App): Waiting | undefined {
	const {focus, waiting} = app;
	const lapsed = justLapsed(app);
	const isHere = ({thread}: Waiting): boolean => thread === focus.thread;
	const [oldest] = [...lapsed, ...waiting].sort((a, b) => a.since - b.since);
	return waiting[openIndex(app)] ?? lapsed.find(isHere) ?? waiting.find(isHere) ?? oldest;
}

function open(context: Context, item: Waiting | undefined): void {
	const {app, before} = context;
	const {focus} = app;
	if (focus.overlay?.type === 'field') focus.overlay.onLeave?.(focus.overlay.editor.text);
	dismissOverlay(context);
	// Dismissing a confirmation brings back the page under it, which would take the answer's keys.
	focus.overlay = item ? undefined : {type: 'no question', editor: newEditor()};
	if (!item) return;

	const {thread, card} = item;
	if (before.offersDraft && thread === focus.thread) card?.borrow(thread.draft);
	if (!card || card !== focus.card) focus.open(thread, card);
	focus.pane = 'composer';
	focus.hasOpenedToAnswer = true;
	app.answering.start();
}

function answer(context: Context, card: Card, text: string): void {
	const {focus, notices, answering} = context.app;
	if (answering.isTooSoonFor(card)) notices.say('This question has only just appeared, so nothing was sent.');
	else if (focus.thread && card.answer(text, focus.thread.viewport)) focus.closeCard();
	guardEnter(context);
}

function send(context: Context): void {
	const {app, after} = context;
	const {focus, notices, broadcast, answering} = app;
	const {thread, draft, card} = focus;
	const choice = answering.choosing?.marked;
	// A question may open in place while this key is still down.
	if (answering.isOn) guardEnter(context);
	if (isEnterHeld(context)) {
		guardEnter(context);
		if (choice || !draft?.isEmpty) notices.say(heldNote);
	} else if (card && choice) answer(context, card, choice.answer);
	else if (!card && focus.conversation?.cards.length) {
		after.offersDraft = true;
		const more = draft?.isEmpty ? 'opens it' : 'now opens it with this draft';
		notices.say(`Nothing was sent: a question is waiting here. Ctrl+O ${more}.`);
	} else if (!thread || !draft || draft.text.trim() === '') {
		if (!card && thread?.draft.files.length) notices.say('Add some text to go with the files.');
	} else if (draft.text.includes(seedMask)) {
		notices.fail(`Nothing was sent: ${seedMask} stands for text that was not kept. Replace it, or take it out.`);
	} else if (card) answer(context, card, draft.text);
	else if (thread === broadcast) {
		broadcast.check();
		const question = `Send this prompt to ${count(app.fleet.marked.size, 'agent')}?`;
		focus.overlay = {type: 'confirm', question, onYes: () => broadcast.send()};
	} else if (!thread.send) notices.fail(thread.whyNoSending);
	else if (!rescueCommand(context) && !offerTask(app)) thread.send();
}

export const sendActions: Action[] = [
	{description: 'send the prompt, answer or reply', bindings: [on(writing, 'enter')], hint: 'send', run: send},
	{
		description: 'open a waiting question or request',
		bindings: [on(anywhere, 'ctrl+o')],
		command: 'answer',
		hint: 'answer',
		// On an open card with choices, it starts answering anew.
		applies: ({app}) => openIndex(app) < 0 || !writing.includes(app.focus.scope) || hasChoices(app),
		isHinted: ({app}) => app.waiting.length > 0 && !(app.focus.card && app.answering.isOn),
		run: context => open(context, firstWaiting(context.app)),
	},
	{
		description: 'go on to the next waiting question or request',
		bindings: [on(writing, 'ctrl+n')],
		command: 'next',
		hint: 'next',
		applies: ({app}) => app.waiting.length > 1 && openIndex(app) >= 0,
		unavailable: ({app}) => app.waiting.length === 0 && 'No question or request needs you.',
		run: context => open(context, context.app.waiting[openIndex(context.app) + 1] ?? context.app.waiting[0]),
	},
];
