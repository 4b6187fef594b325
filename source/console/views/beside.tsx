import type {ReactElement} from 'react';
import {safeLine} from '../../core/text/safe.js';
import {Border, paneName} from '../../tui/border.js';
import {Rows} from '../../tui/rows.js';
import {style} from '../../tui/text/style.js';
import type {App} from '../state/app.js';
import type {Conversation} from '../state/conversation.js';
import type {ChatColumn} from './layout.js';
import {previewOf} from './preview.js';
import {statusLine} from './status-line.js';

/** What a conversation that lacks the focus has for the person, in a word. */
export function newsOf({cards, isBusy, cannotStart, hasFailed, isUnread}: Conversation): string {
	if (cards.length > 0) return style.bold(style.yellow('waiting'));
	if (isBusy) return style.cyan('working');
	if (cannotStart) return style.red('cannot start');
	if (hasFailed) return style.red('failed');
	return isUnread ? style.bold('replied') : '';
}

/** A conversation next to the one that has the focus. It has the chat's shape, so that nothing moves when it takes over. */
export function Beside({
	app,
	column,
	height,
}: {
	readonly app: App;
	readonly column: ChatColumn;
	readonly height: number;
}): ReactElement {
	const {width, conversation} = column;
	const {address, title, viewport, draft} = conversation;
	const border = new Border(width, false);
	const bodyHeight = Math.max(0, height - 4);
	const shown = viewport.window(width - 4, bodyHeight);
	const state = newsOf(conversation);
	const rows = [
		border.top(paneName(title, false) + (state ? ` ${state} ` : '')),
		...border.sides(shown.length > 0 ? shown : previewOf(app, address, width - 4, bodyHeight), bodyHeight),
		border.divider(viewport.hasMoreBelow ? style.yellow(' ↓ more below ') : ''),
		...border.sides([style.dim(`> ${safeLine(draft.text, width)}`)], 1),
		border.bottom(statusLine(conversation.controls, width)),
	];
	return <Rows rows={rows} width={width} height={height} />;
}
