import {plain} from '../../tui/text/style.js';
import type {Scope} from '../state/focus.js';
import {type Action, type Context, on, writing} from './action.js';
import {allTheWay, move, pageSize} from './moving.js';
import {startSearch} from './searching.js';

const reviewing: readonly Scope[] = ['transcript', 'page', ...writing];

/** Whether letters are commands, as nothing can be typed. */
const isBrowsing = ({app: {focus}}: Context): boolean => focus.page !== undefined || focus.pane === 'transcript';

/** Whether keys move through the request under review. Once something is typed, they edit the draft. */
const isReviewing = (context: Context): boolean =>
	context.app.focus.review !== undefined && (isBrowsing(context) || context.app.focus.draft?.isEmpty === true);

/** A decision is one of a few words, so its empty draft can spare letters. Any other answer may start with one. */
const sparesLetters = (context: Context): boolean =>
	isReviewing(context) && (isBrowsing(context) || isDecision(context));

const isDecision = ({app}: Context): boolean => app.focus.requestThread?.asksForDecision === true;

const has = ({app}: Context, unit: 'files' | 'hunks'): boolean => Boolean(app.focus.review?.document[unit].length);

const hasSeveralFiles = ({app}: Context): boolean => (app.focus.review?.document.files.length ?? 0) > 1;

function isLong({app}: Context): boolean {
	const {review, viewport} = app.focus;
	return viewport !== undefined && review?.fits(viewport.width, viewport.pageRows) === false;
}

/** Whether Left and Right have anywhere to go. */
export const hasHunksToStep = (context: Context): boolean => has(context, 'hunks') && isLong(context);

function step({app}: Context, unit: 'file' | 'hunk', direction: -1 | 1): void {
	const {review, viewport} = app.focus;
	if (!viewport || review?.step(viewport, unit, direction)) return;
	app.notices.say(`There is no further ${unit} ${direction > 0 ? 'below' : 'above'}.`);
}

function pickFile({app}: Context): void {
	const {review, viewport, page: over} = app.focus;
	if (!review || !viewport) return;
	const {files} = review.document;
	const choices = files.map(({name, detail, line}) => ({
		label: name,
		detail: plain(detail),
		pick: () => review.goTo(viewport, line),
	}));
	const current = review.fileInView(viewport);
	const index = current ? files.indexOf(current) : 0;
	app.focus.overlay = {type: 'picker', title: 'Go to which file?', choices, index, over};
}

/** Each of these has a key that is no letter, and a letter as in vi. */
function scrolling(description: string, key: string, letter: string, rows: number): Action {
	return {
		description,
		bindings: [on(writing, key, letter)],
		applies: context => (context.key === letter ? sparesLetters : isReviewing)(context),
		run: ({app}) => move(app, rows),
	};
}

function stepping(description: string, keys: [string, string], unit: 'file' | 'hunk', direction: -1 | 1): Action {
	return {
		description,
		bindings: [on(reviewing, ...keys)],
		applies: context => has(context, `${unit}s`) && (context.key === keys[1] ? sparesLetters : isReviewing)(context),
		run: context => step(context, unit, direction),
	};
}

const actions: Action[] = [
	{
		description: 'a page further',
		bindings: [on(reviewing, 'space')],
		hint: 'page',
		applies: context => sparesLetters(context) || (isReviewing(context) && isLong(context)),
		isHinted: isLong,
		run: ({app}) => move(app, pageSize(app)),
	},
	{...stepping('the next file', [']', 'J'], 'file', 1), hint: 'next file', isHinted: hasSeveralFiles},
	stepping('the previous file', ['[', 'K'], 'file', -1),
	{...stepping('the next hunk', ['right', 'l'], 'hunk', 1), hint: 'hunk', isHinted: isLong},
	stepping('the previous hunk', ['left', 'h'], 'hunk', -1),
	{
		description: 'choose a file from a list',
		bindings: [on(reviewing, 'f')],
		command: 'files',
		hint: 'files',
		applies: context => has(context, 'files') && sparesLetters(context),
		isHinted: hasSeveralFiles,
		unavailable: context => !has(context, 'files') && 'Open a decision or a question that has files first.',
		run: pickFile,
	},
	{
		description: 'search from the top',
		bindings: [on(writing, 'ctrl+r')],
		hint: 'search',
		applies: ({app}) => app.focus.review !== undefined,
		isHinted: isLong,
		run: startSearch,
	},
	scrolling('a line further', 'down', 'j', 1),
	scrolling('a line back', 'up', 'k', -1),
	scrolling('to the start', 'home', 'g', -allTheWay),
	scrolling('to the last line', 'end', 'G', allTheWay),
];

export const reviewActions = actions.map(action => ({...action, isForReview: true}));
