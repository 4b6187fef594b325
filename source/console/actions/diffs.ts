// The keys of a diff's page, beyond those that every review has.
import {type DiffOptions, ShownDiff} from '../review/shown-diff.js';
import {readingMs} from '../state/answering.js';
import type {App} from '../state/app.js';
import type {Conversation} from '../state/conversation.js';
import {newEditor} from '../state/editor.js';
import type {Effect} from '../state/overlay.js';
import {type Action, type Context, heldNote, isEnterHeld, on} from './action.js';
import {findMatch, startSearch} from './searching.js';

export function showDiff({focus}: App, conversation: Conversation, patch: Uint8Array, options: DiffOptions): void {
	// What has been read stays read, when a merge follows on a diff.
	const diff = focus.page?.diff?.reopened(patch, options) ?? new ShownDiff(conversation, patch, options);
	focus.overlay = {type: 'page', title: options.title, viewport: diff.viewport, diff};
}

/** An action that applies only on a diff's page, and there only if `isPossible`. */
function inDiff(
	action: Omit<Action, 'run'>,
	run: (diff: ShownDiff, context: Context) => Effect,
	isPossible = (_: ShownDiff): boolean => true,
): Action {
	return {
		...action,
		applies: ({app: {focus}}) => focus.page?.diff !== undefined && isPossible(focus.page.diff),
		run: context => context.app.focus.page?.diff && run(context.app.focus.page.diff, context),
	};
}

function writeComment(diff: ShownDiff, {app: {focus}}: Context): void {
	const {cursor} = diff;
	const keep = (text: string): void => diff.comment(cursor, text.trim());
	focus.overlay = {
		type: 'field',
		label: `comment on ${diff.subjectAt(cursor).place}`,
		sigil: '> ',
		editor: newEditor(diff.comments.get(cursor)?.text),
		over: focus.page,
		onAccept: keep,
		onLeave: keep,
	};
}

function sendComments({conversation, hasDraftAlone}: ShownDiff, context: Context): void {
	const {focus, notices} = context.app;
	if (isEnterHeld(context)) {
		notices.say(heldNote);
		return;
	}

	focus.overlay = undefined;
	focus.open(conversation);
	conversation.draft.set(conversation.draft.text.trimEnd());
	if (hasDraftAlone) conversation.send();
	else notices.say('The comments are in the draft, after what was there. Enter sends it.');
}

async function sayYes(diff: ShownDiff, {app: {focus, notices}}: Context): Promise<void> {
	if (performance.now() - diff.openedAt < readingMs) return notices.say('This has only just appeared. Read it first.');
	const missed = diff.holdApproval(diff.viewport);
	if (missed) return notices.say(`Not yet: ${missed}. Read on, or press y again.`);
	focus.overlay = undefined;
	await diff.options.offer?.onYes();
}

const hasNeedle = ({viewport}: ShownDiff): boolean => viewport.needle !== '';

export const diffActions: Action[] = [
	inDiff(
		{description: 'in the diff of a merge, say yes', bindings: [on('page', 'y')], hint: 'merge'},
		sayYes,
		({options}) => options.offer !== undefined,
	),
	inDiff({description: 'in a diff, comment on the line', bindings: [on('page', 'c')], hint: 'comment'}, writeComment),
	inDiff(
		{description: 'in a diff, send the comments as one prompt', bindings: [on('page', 'enter')], hint: 'send'},
		sendComments,
		({comments}) => comments.size > 0,
	),
	inDiff({description: 'in a diff, search', bindings: [on('page', '/')], hint: 'search'}, (_, context) =>
		startSearch(context),
	),
	inDiff(
		{description: 'in a diff, the next match', bindings: [on('page', 'n')], hint: 'next'},
		(_, context) => findMatch(context, 1),
		hasNeedle,
	),
	inDiff(
		{description: 'in a diff, the match before', bindings: [on('page', 'N')]},
		(_, context) => findMatch(context, -1),
		hasNeedle,
	),
];
