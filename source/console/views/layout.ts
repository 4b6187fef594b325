import {style} from '../../tui/text/style.js';
import {wrap} from '../../tui/text/wrap.js';
import type {Spot} from '../actions/mouse.js';
import type {Router} from '../actions/router.js';
import type {App} from '../state/app.js';
import type {Conversation} from '../state/conversation.js';
import type {FleetRow} from '../state/fleet-row.js';
import type {Thread} from '../state/thread.js';
import {composerOf, type Panel} from './composer.js';
import {footerOf} from './footer.js';

const twoPaneColumns = 80;
/** The header, footer, borders, composer and captions. It is fixed, so that a notice or a menu never changes the panes. */
const rowsAroundReview = 12;

/** The least that each of the agents of `run` needs, to stand beside another. */
const sideBySideColumns = 70;
/** From this width on, the list of tasks stays beside their chats, of which each then needs less. */
const [taskListColumns, besideListColumns] = [120, 55];

export type Size = {readonly columns: number; readonly rows: number};

type List<T> = {readonly y: number; readonly height: number; readonly items: readonly T[]; readonly top: number};

export type ChatColumn = {readonly x: number; readonly width: number; readonly conversation: Conversation};

/** Where everything goes in one frame. Drawing, the cursor and the mouse all go by it. */
export type Layout = {
	readonly columns: number;
	readonly banner: readonly string[];
	readonly bodyHeight: number;
	readonly sidebar?: {readonly width: number; readonly inbox?: List<Thread>; readonly fleet: List<FleetRow>};
	readonly chat?: {
		readonly x: number;
		readonly width: number;
		readonly y: number;
		readonly height: number;
		readonly composer?: Panel;
	};
	/** Other conversations, to the left and right of the chat. */
	readonly beside?: readonly ChatColumn[];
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

/** A task stands beside its rivals, and any other agent of `run` beside the rest of those. */
function neighboursOf({own, project}: App, {address}: Conversation): Conversation[] {
	const startOf = (each: string) => project?.tasks.all.get(each)?.createdAt;
	return own.filter(each => startOf(each.address) === startOf(address));
}

/** While the person works with one of the agents of `run`, as many of those as fit take the room from `left` on. */
function ownColumns(app: App, left: number, size: Size): ChatColumn[] {
	const {focus} = app;
	const {conversation: shown} = focus;
	const [columns, rows] = [size.columns - left, size.rows];
	const own = shown && (focus.isInChat || left > 0) ? neighboursOf(app, shown) : [];
	const index = shown ? own.indexOf(shown) : -1;
	if (index < 0) return [];
	const fitting = clamp(Math.floor(columns / (left > 0 ? besideListColumns : sideBySideColumns)), 1, own.length);
	const needsWidth = focus.review?.fits(Math.floor(columns / fitting) - 4, rows - rowsAroundReview) === false;
	const count = focus.isChatOnly || needsWidth ? 1 : fitting;
	const first = Math.min(index - (index % count), own.length - count);
	const edge = (at: number): number => left + Math.round((at * columns) / count);
	return own
		.slice(first, first + count)
		.map((conversation, at) => ({conversation, x: edge(at), width: edge(at + 1) - edge(at)}));
}

function chatOf(app: App, {x, width}: {x: number; width: number}, y: number, height: number): Layout['chat'] {
	const isBare = app.focus.isChatOnly;
	const composer = composerOf(app, isBare ? width : width - 4, clamp(Math.floor(height / 3), 1, 10));
	const frameRows = (isBare ? 1 : 2) + (composer ? composer.rows.length + 1 : 0);
	return {x, width, y: y + 1, height: Math.max(0, height - frameRows), composer};
}

function bannerOf(problems: readonly string[], {columns, rows}: Size): string[] {
	const most = Math.floor(rows / 5);
	const all = problems.flatMap(problem =>
		wrap(style.yellow(problem), columns - 3).map((row, line) => `${line ? '  ' : ' !'} ${row}`),
	);
	if (all.length <= most) return all;
	return most > 0 ? [...all.slice(0, most), style.dim('   … /log has the rest.')] : [];
}

export function layoutOf(app: App, router: Router, {columns, rows}: Size): Layout {
	const {focus, notices} = app;
	const footer = footerOf(app, router, columns, Math.max(1, rows - 4));
	const banner = bannerOf(notices.problems, {columns, rows});
	const y = 1 + banner.length;
	const bodyHeight = Math.max(0, rows - y - footer.rows.length);
	const footerCursor = footer.cursor && {x: footer.cursor.x, y: y + bodyHeight + footer.cursor.y};
	const frame = {columns, banner, bodyHeight, footer, cursor: footerCursor};
	if (focus.page) return frame;

	const hasTasks = Boolean(app.project?.tasks.all.size);
	const besideChat = hasTasks ? clamp(Math.round(columns * 0.31), 44, 70) : clamp(Math.round(columns * 0.4), 36, 60);
	const needsWidth = focus.review?.fits(columns - besideChat - 4, rows - rowsAroundReview) === false;
	const isNarrow = columns < (hasTasks ? taskListColumns : twoPaneColumns);
	const isAlone = isNarrow || focus.isChatOnly || focus.isInOverview || needsWidth;
	const own = ownColumns(app, hasTasks && !isAlone ? besideChat : 0, {columns, rows});
	const hasOnePane = isAlone || (own.length > 0 && !hasTasks);
	const sidebarWidth = hasOnePane ? (focus.isInChat ? 0 : columns) : besideChat;
	const sidebar = sidebarWidth > 0 ? sidebarOf(app, sidebarWidth, y, bodyHeight) : undefined;
	const place = own.find(({conversation}) => conversation === focus.thread) ?? {
		x: sidebarWidth,
		width: columns - sidebarWidth,
	};
	const chat = place.width > 0 ? chatOf(app, place, y, bodyHeight) : undefined;
	const typing = chat && focus.pane === 'composer' && !focus.overlay ? chat.composer?.cursor : undefined;
	const x = place.x + (focus.isChatOnly ? 0 : 2);
	const cursor = chat && typing ? {x: x + typing.x, y: chat.y + chat.height + 1 + typing.y} : footerCursor;
	const isOnScreen = cursor && cursor.x < columns && cursor.y < rows;
	return {...frame, sidebar, chat, beside: own.filter(each => each !== place), cursor: isOnScreen ? cursor : undefined};
}

export function spotAt({sidebar, chat, beside}: Layout, x: number, y: number): Spot | undefined {
	const column = beside?.find(each => x >= each.x && x < each.x + each.width);
	if (column) return {area: 'beside', item: column.conversation};
	if (!sidebar || x >= sidebar.width) return chat && {area: 'chat', row: y - chat.y};
	const {inbox, fleet} = sidebar;
	if (inbox && y < fleet.y - 1) return {area: 'inbox', item: inbox.items[y - inbox.y]};
	return {area: 'fleet', item: fleet.items[y - fleet.y]};
}
