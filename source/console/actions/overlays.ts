import type {Effect} from '../state/overlay.js';
import {type Action, type Context, on, overlays} from './action.js';
import {isWorthKeeping, suggestions} from './palette.js';

export function dismissOverlay(context: Context): void {
	const {focus} = context.app;
	const {overlay} = focus;
	focus.closeOverlay();
	if (overlay?.type === 'palette' && isWorthKeeping(context, overlay)) focus.draft?.insert(`/${overlay.editor.text}`);
}

function cancel(context: Context): void {
	const {overlay} = context.app.focus;
	dismissOverlay(context);
	if (overlay?.type === 'field') overlay.onCancel?.();
}

function accept({app: {focus}}: Context): Effect {
	const {overlay} = focus;
	if (overlay?.type === 'picker' && overlay.choices.length === 0) return;
	focus.closeOverlay();
	if (overlay?.type === 'field') return overlay.onAccept?.(overlay.editor.text);
	if (overlay?.type === 'picker') return overlay.choices[overlay.index]?.pick();
	if (overlay?.type === 'confirm') return overlay.onYes();
}

function step(context: Context, by: number): void {
	const {overlay} = context.app.focus;
	if (overlay?.type !== 'picker' && overlay?.type !== 'palette') return;
	const {length} = overlay.type === 'picker' ? overlay.choices : suggestions(context, overlay);
	overlay.index = (overlay.index + by + length) % length || 0;
}

/** In a picker with a filter, a letter is text. */
const isNotTyping = ({app, key = ''}: Context): boolean => key.length > 1 || !app.focus.editor;

export const overlayActions: Action[] = [
	{description: 'say yes to a confirmation', bindings: [on('confirm', 'y', 'Y')], hint: 'yes', run: accept},
	{description: 'say no to a confirmation', bindings: [on('confirm', 'n', 'N', 'escape')], hint: 'no', run: cancel},
	{
		description: 'keep the filter, search, or take the choice',
		bindings: [on(['field', 'picker'], 'enter')],
		hint: 'ok',
		run: accept,
	},
	{
		description: 'the choice above',
		bindings: [on(['picker', 'palette'], 'up', 'ctrl+p'), on('picker', 'k')],
		applies: isNotTyping,
		run: context => step(context, -1),
	},
	{
		description: 'the choice below',
		bindings: [on(['picker', 'palette'], 'down', 'ctrl+n'), on('picker', 'j')],
		applies: isNotTyping,
		run: context => step(context, 1),
	},
	{
		description: 'close it, and drop what is typed',
		bindings: [on('palette', 'ctrl+c')],
		run({app}) {
			app.focus.overlay = undefined;
		},
	},
	{
		description: 'close it; a filter is cleared',
		bindings: [
			on(
				overlays.filter(scope => scope !== 'confirm'),
				'escape',
			),
			on(['page', 'picker', 'field', 'no question'], 'ctrl+c'),
			on('page', 'q', '?', 'enter'),
		],
		hint: 'close',
		run: cancel,
	},
	{
		description: 'close it, when nothing is typed',
		bindings: [on(['palette', 'field'], 'backspace')],
		applies: ({app}) => app.focus.editor?.isEmpty ?? false,
		run: cancel,
	},
];
