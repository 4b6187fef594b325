import type {ReactElement} from 'react';
import {safeLine} from '../../core/text/safe.js';
import {Border, paneName} from '../../tui/border.js';
import {Rows} from '../../tui/rows.js';
import {style} from '../../tui/text/style.js';
import type {App} from '../state/app.js';
import type {ChatColumn} from './layout.js';
import {newsOf} from './news.js';
import {previewOf} from './preview.js';
import {statusLine} from './status-line.js';
import {chatTitle} from './task-line.js';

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
	const {address, viewport, draft} = conversation;
	const border = new Border(width, false);
	const bodyHeight = Math.max(0, height - 4);
	const shown = viewport.window(width - 4, bodyHeight);
	const state = newsOf(conversation);
	const rows = [
		border.top(paneName(chatTitle(app, conversation, width - 20), false) + (state ? ` ${state} ` : '')),
		...border.sides(shown.length > 0 ? shown : previewOf(app, address, width - 4, bodyHeight), bodyHeight),
		border.divider(viewport.hasMoreBelow ? style.yellow(' ↓ more below ') : ''),
		...border.sides([style.dim(`> ${safeLine(draft.text, width)}`)], 1),
		border.bottom(statusLine(conversation.controls, width)),
	];
	return <Rows rows={rows} width={width} height={height} />;
}
