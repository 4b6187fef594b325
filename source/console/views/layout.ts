import {style} from '../../tui/text/style.js';
import {wrap} from '../../tui/text/wrap.js';
import type {Spot} from '../actions/mouse.js';
import type {Router} from '../actions/router.js';
import type {App} from '../state/app.js';
import type {FleetRow} from '../state/fleet-row.js';
import type {Thread} from '../state/thread.js';
import {composerOf, type Panel} from './composer.js';
import {footerOf} from './footer.js';

const twoPaneColumns = 80;
/** The header, footer, borders, composer and captions. It is fixed, so that a notice or a menu never changes the panes. */
const rowsAroundReview = 12;

export type Size = {readonly columns: number; readonly rows: number};

type List<T> = {readonly y: number; readonly height: number; readonly items: readonly T[]; readonly top: number};

/** Where everything goes in one frame. Drawing, the cursor and the mouse all go by it. */
export type Layout = {
	readonly columns: number;
	readonly banner: readonly string[];
	readonly bodyHeight: number;
	readonly sidebar?: {readonly width: number; readonly inbox?: List<Thread>; readonly fleet: List<FleetRow>};
	readonly chat?: {readonly width: number; readonly y: number; readonly height: number; readonly composer?: Panel};
	readonly footer: Panel;
	readonly cursor?: {readonly x: number; readonly y: number};
};

const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(most, value));

function sidebarOf({inbox, fleet, hosting, focus}: App, width: number, y: number, height: number): Layout['sidebar'] {
	const {entries} = inbox;
	const hasInbox =
		hosting.isWanted || focus.pane === 'inbox' || inbox.threads.length > 0 || !inbox.archive.draft.isEmpty;
	const inboxHeight = hasInbox ? clamp(entries.length, 1, Math.floor(height / 3)) : -1;
	// The overview has a row of headings above its list, and a row of text below.
	const margin = Number(focus.isInOverview);
	const fleetHeight = Math.max(0, height - inboxHeight - 3 - 2 * margin);
	return {
		width,
		inbox: hasInbox ? {y: y + 1, height: inboxHeight, ...inbox.selection.window(entries, inboxHeight)} : undefined,
		fleet: {y: y + inboxHeight + 2 + margin, height: fleetHeight, ...fleet.selection.window(fleet.listed, fleetHeight)},
	};
}

function chatOf(app: App, width: number, y: number, height: number): Layout['chat'] {
	const isBare = app.focus.isChatOnly;
	const composer = composerOf(app, isBare ? width : width - 4, clamp(Math.floor(height / 3), 1, 10));
	const frameRows = (isBare ? 1 : 2) + (composer ? composer.rows.length + 1 : 0);
	return {width, y: y + 1, height: Math.max(0, height - frameRows), composer};
}

export function layoutOf(app: App, router: Router, {columns, rows}: Size): Layout {
	const {focus, notices} = app;
	const footer = footerOf(app, router, columns, Math.max(1, rows - 4));
	const banner = notices.problems
		.flatMap(problem => wrap(style.yellow(problem), columns - 3).map((row, line) => `${line ? '  ' : ' !'} ${row}`))
		.slice(0, Math.floor(rows / 5));
	const y = 1 + banner.length;
	const bodyHeight = Math.max(0, rows - y - footer.rows.length);
	const footerCursor = footer.cursor && {x: footer.cursor.x, y: y + bodyHeight + footer.cursor.y};
	const frame = {columns, banner, bodyHeight, footer, cursor: footerCursor};
	if (focus.page) return frame;

	const besideChat = clamp(Math.round(columns * 0.4), 36, 60);
	const needsWidth = focus.review?.fits(columns - besideChat - 4, rows - rowsAroundReview) === false;
	const hasOnePane = columns < twoPaneColumns || focus.isChatOnly || focus.isInOverview || needsWidth;
	const sidebarWidth = hasOnePane ? (focus.isInChat ? 0 : columns) : besideChat;
	const sidebar = sidebarWidth > 0 ? sidebarOf(app, sidebarWidth, y, bodyHeight) : undefined;
	const chat = sidebarWidth < columns ? chatOf(app, columns - sidebarWidth, y, bodyHeight) : undefined;
	const typing = chat && focus.pane === 'composer' && !focus.overlay ? chat.composer?.cursor : undefined;
	const x = sidebarWidth + (focus.isChatOnly ? 0 : 2);
	const cursor = chat && typing ? {x: x + typing.x, y: chat.y + chat.height + 1 + typing.y} : footerCursor;
	const isOnScreen = cursor && cursor.x < columns && cursor.y < rows;
	return {...frame, sidebar, chat, cursor: isOnScreen ? cursor : undefined};
}

export function spotAt({sidebar, chat}: Layout, x: number, y: number): Spot | undefined {
	if (!sidebar || x >= sidebar.width) return chat && {area: 'chat', row: y - chat.y};
	const {inbox, fleet} = sidebar;
	if (inbox && y < fleet.y - 1) return {area: 'inbox', item: inbox.items[y - inbox.y]};
	return {area: 'fleet', item: fleet.items[y - fleet.y]};
}
