import {editingKeys} from '../../tui/editor/keys.js';
import type {Block} from '../../tui/text/block.js';
import {field, heading} from '../pages/fields.js';
import type {Scope} from '../state/focus.js';
import {type Action, overlays, panes, writing} from './action.js';
import {keyName} from './key-names.js';

export type HelpSection = {readonly title: string; readonly entries: readonly (readonly [string, string])[]};

const titles: readonly (readonly [Scope, string])[] = [
	['fleet', 'In the fleet'],
	['inbox', 'In the inbox'],
	['composer', 'In the composer'],
	['transcript', 'In the transcript'],
];

const legend: HelpSection = {
	title: 'Marks in the fleet',
	entries: [
		['● ◐ ○ ◌', 'online, late, offline, and unknown while the console is disconnected'],
		['?', 'it has a question for you'],
		['!', 'it is stuck: a running prompt has been silent for too long'],
		['1+40', 'one prompt has started, and 40 are queued'],
		['✗', 'it is failing: its last five prompts, or half of its latest, ended in an error'],
		['◆', 'it is pinned, and reads "missing" while it is offline'],
		['×2', 'two instances share the address'],
		['▂▂·▂', 'recent heartbeats, with a dot for each one missed, and the time since the last'],
		['✓ ~', 'its registration is verified, or only claimed; with neither, it is unsigned'],
		['+', 'marked for a broadcast'],
	],
};

const keysIn = ({bindings = []}: Action, scopes: readonly Scope[]): string[] => [
	...new Set(
		bindings.filter(binding => scopes.some(scope => binding.scopes.includes(scope))).flatMap(({keys}) => keys),
	),
];

function section(title: string, actions: readonly Action[], keysOf: (action: Action) => string[]): HelpSection {
	const entries = actions.map(action => [keysOf(action).map(keyName).join(' '), action.description] as const);
	return {title, entries: entries.filter(([keys]) => keys !== '')};
}

/** Every key and command, with those of `first` at the top. The manual's tables are made from this too. */
export function helpSections(all: readonly Action[], first?: Scope | 'review'): HelpSection[] {
	const actions = all.filter(({isForReview}) => !isForReview);
	const review = section('In a review, while nothing is typed', all, action =>
		action.isForReview ? keysIn(action, panes) : [],
	);
	const everywhere = (action: Action): string[] =>
		keysIn(action, panes).filter(key => panes.every(scope => keysIn(action, [scope]).includes(key)));
	const pane = first === 'review' ? 'composer' : first;
	const [lead, ...others] = titles
		.toSorted(([a], [b]) => Number(b === pane) - Number(a === pane))
		.map(([scope, title]) =>
			section(title, actions, action =>
				keysIn(action, scope === 'composer' ? writing : [scope]).filter(key => !everywhere(action).includes(key)),
			),
		);
	const commands = all.flatMap(({command, argument, description}) =>
		command ? [[`/${command}${argument ? ` ${argument}` : ''}`, description] as const] : [],
	);
	return [
		...(first === 'review' ? [review] : []),
		...(lead ? [lead] : []),
		section('In every pane', actions, everywhere),
		...others,
		...(first === 'review' ? [] : [review]),
		{title: 'Editing', entries: editingKeys.map(({keys, description}) => [keys.map(keyName).join(' '), description])},
		section('In a menu, a field or a page', actions, action =>
			keysIn(action, panes).length > 0 ? [] : keysIn(action, overlays),
		),
		{title: 'Commands', entries: commands},
		legend,
	];
}

export const helpFor = (actions: readonly Action[], scope: Scope | 'review'): Block[] =>
	helpSections(actions, scope === 'card' ? 'composer' : scope).flatMap(({title, entries}) => [
		heading(title),
		...entries.map(([keys, description]) => field(`  ${keys}`, description, 24)),
	]);
