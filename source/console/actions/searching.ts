import {newEditor} from '../state/editor.js';
import type {Effect} from '../state/overlay.js';
import {search} from '../transcript/search.js';
import {type Action, type Context, needsTurns, on} from './action.js';

/** A conversation is searched from its end upwards, and a review downwards. A `step` of -1 goes back. */
export async function findMatch({app}: Context, step: -1 | 1, isNew = false): Promise<void> {
	const {acts, focus, notices} = app;
	const {thread, page, review, viewport} = focus;
	const needle = viewport?.needle ?? '';
	const direction = step > 0 === Boolean(review) ? 1 : -1;
	const start = isNew ? (review?.blocks[0] ?? 'window') : 'match';
	const isWanted = (): boolean => app.acts === acts;
	const slow = setTimeout(() => isWanted() && notices.say('Searching history… Any key stops it.'), 200);
	const isFound = page?.diff
		? page.diff.find(direction)
		: thread?.transcript && (await search(thread.transcript, {needle, direction, start, isWanted}));
	clearTimeout(slow);
	if (!isWanted()) return;
	notices.current = undefined;
	if (!isFound) notices.say(`No ${isNew ? '' : 'further '}match for "${needle}" ${direction < 0 ? 'above' : 'below'}.`);
}

export function startSearch(context: Context, argument = ''): Effect {
	const {focus} = context.app;
	const onAccept = (text: string): Effect => {
		if (focus.viewport) focus.viewport.needle = text;
		if (text === '') return;
		if (!focus.page) focus.pane = 'transcript';
		return findMatch(context, 1, true);
	};
	if (argument !== '') return onAccept(argument);
	focus.overlay = {type: 'field', label: 'search', editor: newEditor(), over: focus.page, onAccept};
}

const needsNeedle = ({app}: Context): string | false => !app.focus.viewport?.needle && 'Search first, with /.';

export const searchActions: Action[] = [
	{
		description: 'search a conversation upwards, or a review from its top',
		bindings: [on('transcript', '/'), on('composer', 'ctrl+r')],
		command: 'search',
		argument: '[text]',
		hint: 'search',
		unavailable: needsTurns,
		run: startSearch,
	},
	{
		description: 'the next match',
		bindings: [on('transcript', 'n')],
		hint: 'next',
		unavailable: needsNeedle,
		run: context => findMatch(context, 1),
	},
	{
		description: 'the previous match',
		bindings: [on('transcript', 'N')],
		hint: 'previous',
		unavailable: needsNeedle,
		run: context => findMatch(context, -1),
	},
];
