import type {App} from '../state/app.js';
import type {Scope} from '../state/focus.js';
import {type Action, browsing, type Context, lists, needsThread, on, panes, writing} from './action.js';
import {closeOverview} from './overview.js';

const scrolling: readonly Scope[] = [...browsing, 'page'];

/** A step longer than any list, which therefore goes to its start or end. */
export const allTheWay = 1e9;

/** Moves the selection if a list has the focus, and otherwise scrolls. */
export function move(app: App, step: number): void {
	const {focus, fleet, inbox} = app;
	if (focus.page?.diff?.moveCursor(step) === false) return;
	if (focus.scope === 'fleet') fleet.selection.move(fleet.listed, step);
	else if (focus.scope === 'inbox') inbox.selection.move(inbox.entries, step);
	else if (step === allTheWay) focus.viewport?.follow();
	else if (step === -allTheWay && focus.card && !focus.overlay) focus.thread?.transcript?.reveal(focus.card.part);
	else if (step === -allTheWay) focus.viewport?.toTop();
	else focus.viewport?.scroll(step);
	if (focus.scope === 'fleet' || focus.scope === 'inbox') focus.toList(focus.scope);
}

export const pageSize = (app: App): number =>
	lists.includes(app.focus.scope) ? Math.max(1, app.fleet.inView.length - 1) : (app.focus.viewport?.pageRows ?? 1);

function open({app: {focus}}: Context): void {
	if (focus.pane === 'inbox') focus.toList('inbox');
	if (focus.thread) focus.pane = 'composer';
}

function nextPane({app}: Context): void {
	const {focus} = app;
	if (focus.pane === 'transcript' || (focus.pane === 'fleet' && focus.thread)) focus.pane = 'composer';
	else focus.toList(focus.pane !== 'inbox' && app.inbox.entries.length > 0 ? 'inbox' : 'fleet');
}

function back({app}: Context): void {
	const {focus, fleet} = app;
	if (focus.pane === 'transcript') {
		if (focus.thread) focus.thread.viewport.needle = '';
		focus.pane = 'composer';
	} else if (focus.card) focus.closeCard();
	else if (focus.isChatOnly) focus.isChatOnly = false;
	else if (focus.pane === 'composer') focus.back();
	else {
		if (focus.pane === 'fleet' && (fleet.filter || fleet.showsOnlyNeedy))
			fleet.arrange({filter: '', showsOnlyNeedy: false});
		else if (focus.pane === 'fleet' && fleet.marked.size > 0) fleet.marked.clear();
		else if (focus.isInOverview) closeOverview(app);
		else if (focus.pane === 'fleet') app.notices.dismissProblems();
		focus.toList('fleet');
	}
}

/** Under `run`, people press Esc to stop an agent and then type on, so it must not lead to where letters are commands. */
const staysInComposer = ({app}: Context): boolean => app.isWithOwn && !app.focus.isChatOnly;

function stopReply({app: {focus, notices}, before, after}: Context): void {
	const {conversation} = focus;
	after.wasEscape = false;
	if (conversation?.cards.length)
		notices.say('A question is waiting here. Ctrl+O opens it, and Ctrl+C stops the reply.');
	else if (!conversation?.isListening) return;
	else if (before.wasEscape) notices.say('Press Esc again to stop the reply.');
	else conversation.cancel();
}

export const paneActions: Action[] = [
	{description: 'open the conversation or request', bindings: [on(lists, 'enter')], hint: 'open', run: open},
	{
		description: 'next pane',
		bindings: [on(panes, 'tab')],
		hint: 'pane',
		isHinted: ({app}) => app.own.length < 2 || !writing.includes(app.focus.scope),
		run: nextPane,
	},
	{
		description: 'under run, stop the reply',
		bindings: [on('composer', 'escape')],
		hint: 'stop',
		applies: staysInComposer,
		isHinted: ({app: {focus, answering}}) =>
			Boolean(focus.conversation?.isListening && focus.conversation.cards.length === 0 && !answering.isOn),
		run: stopReply,
	},
	{
		description: 'close the innermost thing; it never answers',
		bindings: [on([...writing, 'transcript'], 'escape'), on(lists, 'escape')],
		hint: 'back',
		isHinted: context => context.app.focus.scope !== 'composer' || !staysInComposer(context),
		run: back,
	},
	{
		description: 'browse the transcript with single keys',
		bindings: [on([...writing, ...lists], 'shift+tab')],
		command: 'browse',
		unavailable: needsThread,
		run({app}) {
			app.focus.pane = 'transcript';
		},
	},
];

export const movingActions: Action[] = [
	{description: 'up', bindings: [on(scrolling, 'up', 'k')], run: ({app}) => move(app, -1)},
	{description: 'down', bindings: [on(scrolling, 'down', 'j')], run: ({app}) => move(app, 1)},
	{
		description: 'up a page',
		bindings: [on([...panes, 'page'], 'pageup'), on(scrolling, 'ctrl+b')],
		run: ({app}) => move(app, -pageSize(app)),
	},
	{
		description: 'down a page',
		bindings: [on([...panes, 'page'], 'pagedown'), on(scrolling, 'ctrl+f'), on('page', 'space')],
		run: ({app}) => move(app, pageSize(app)),
	},
	{description: 'to the top', bindings: [on(scrolling, 'g', 'home')], run: ({app}) => move(app, -allTheWay)},
	{description: 'to the end', bindings: [on(scrolling, 'G', 'end')], run: ({app}) => move(app, allTheWay)},
	{
		description: 'follow the output again, when scrolled up',
		bindings: [on('composer', 'end')],
		applies: ({app}) => app.focus.viewport?.isFollowing === false,
		run({app}) {
			move(app, allTheWay);
			app.focus.draft?.handleKey('end');
		},
	},
];
