import {memo, type ReactElement} from 'react';
import {safeLine} from '../../core/text/safe.js';
import {roughly, stopwatch} from '../../core/text/time.js';
import {dotted} from '../../core/text/words.js';
import {Border, firstFitting, paneName, selectedRow, spread} from '../../tui/border.js';
import {Rows} from '../../tui/rows.js';
import {style} from '../../tui/text/style.js';
import {shorten, truncate, widthOf} from '../../tui/text/width.js';
import {wrap} from '../../tui/text/wrap.js';
import type {App} from '../state/app.js';
import {livenessOrder} from '../state/fleet-row.js';
import {RequestThread} from '../state/request-thread.js';
import type {Thread} from '../state/thread.js';
import {paintVerdict, trustPaint} from '../transcript/captions.js';
import {emptyFleetText} from './empty.js';
import {fleetLine, livenessStyles} from './fleet-line.js';
import type {Layout} from './layout.js';
import {overviewFoot, overviewOf} from './overview.js';

/** In a narrower row, the trust class is only a mark and the age is rough, to leave room for the question. */
const minFullRow = 44;
const minGistWidth = 8;
const trustMarks = {verified: '✓', claimed: '~', unsigned: ''};

type Sidebar = NonNullable<Layout['sidebar']>;

function inboxLine(thread: Thread, width: number, now: number): string {
	if (!(thread instanceof RequestThread))
		return style.dim(`  ${thread.title}${thread.draft.isEmpty ? '' : ' (draft)'}`);
	const {from, log, desk, isWaiting} = thread.request;
	const since = thread.request.since - (from.desk?.waitedMs ?? 0);
	const taken = desk?.taker && style.cyan(`→ ${shorten(desk.taker, 10)}`);
	const outcome = log.verdict ? paintVerdict(log.verdict, log.verdict.outcome) : taken;
	const marked = (text: string) => (isWaiting ? `${style.bold(style.yellow('?'))} ${text}` : style.dim(`  ${text}`));
	if (width < minFullRow) {
		const asker = shorten(thread.title, Math.floor(width / 3)) + trustPaint[from.trust](trustMarks[from.trust]);
		return spread(marked(`${asker}: ${thread.gist}`), outcome ?? style.dim(roughly(now - since)), width);
	}

	const right = `${trustPaint[from.trust](from.trust)} ${outcome ?? stopwatch(now - since)}`;
	const left = marked(shorten(thread.title, width - widthOf(right) - 3));
	// The sender's own words come last, so that none can stand between its name and its trust class.
	const facts = `${left}  ${right}  `;
	const room = width - widthOf(facts);
	return room < minGistWidth ? spread(left, right, width) : facts + style.dim(truncate(thread.gist, room));
}

/** The gutter shows the selection in a pane without the focus, and inverse shows it in the one with. */
function listRow(
	line: string,
	width: number,
	state: {isSelected: boolean; isFocused: boolean; isMarked?: boolean},
): string {
	const {isSelected, isFocused, isMarked} = state;
	const row = (isMarked ? style.bold(style.magenta('+')) : isSelected ? '›' : ' ') + line;
	return isSelected && isFocused ? selectedRow(row, width) : row;
}

function inboxRows(app: App, {width, inbox}: Sidebar, now: number): string[] {
	if (!inbox) return [];
	const isFocused = app.focus.pane === 'inbox';
	const border = new Border(width, isFocused);
	const lines = inbox.items.map(thread =>
		listRow(inboxLine(thread, width - 4, now), width - 2, {isSelected: thread === app.focus.thread, isFocused}),
	);
	const hidden = app.inbox.entries.length - lines.length;
	return [
		border.top(paneName('Inbox', isFocused) + (hidden > 0 ? style.dim(` +${hidden} more `) : '')),
		...border.sides(lines.length > 0 ? lines : [style.dim(' nobody has asked you yet')], inbox.height, ''),
	];
}

function fleetTitle({fleet: {counts}, focus}: App, width: number): string {
	const name = paneName(focus.isInOverview ? 'Overview' : 'Fleet', focus.pane === 'fleet');
	const present = livenessOrder.filter(liveness => counts[liveness] > 0);
	const inWords = present.map(liveness => `${counts[liveness]} ${liveness}`);
	const inGlyphs = present.map(liveness => `${counts[liveness]}${livenessStyles[liveness].glyph}`);
	const options = [` ${dotted(...inWords)} `, dotted(...inWords), ` ${dotted(inWords[0], ...inGlyphs.slice(1))} `];
	return name + (present.length > 0 ? firstFitting(options, width - 3 - widthOf(name)) : '');
}

function fleetStatus({fleet}: App, {fleet: {items, top}}: Sidebar): string {
	const text = dotted(
		fleet.filter && `/${safeLine(fleet.filter, 20)}`,
		fleet.showsOnlyNeedy && 'needs you',
		fleet.marked.size > 0 && `${fleet.marked.size} marked`,
		fleet.order !== 'name' && `by ${fleet.order}`,
		fleet.isReversed && 'reversed',
		items.length < fleet.listed.length && `${top + 1}-${top + items.length} of ${fleet.listed.length}`,
	);
	return text && ` ${text} `;
}

function fleetRows(app: App, sidebar: Sidebar, hasChat: boolean, now: number): string[] {
	const {fleet, focus} = app;
	const {width, inbox} = sidebar;
	const isFocused = focus.pane === 'fleet';
	const border = new Border(width, isFocused);
	const overview = focus.isInOverview ? overviewOf(app, width - 4) : undefined;
	const lines = sidebar.fleet.items.map(row => {
		const isSelected = row === fleet.selected && (isFocused || row.conversation === focus.thread);
		return listRow(overview?.lineOf(row) ?? fleetLine(app, row, width - 4, now), width - 2, {
			isSelected,
			isFocused,
			isMarked: fleet.marked.has(row),
		});
	});
	// Beside a chat pane there is more room for the explanation there.
	const explanation = lines.length > 0 || hasChat ? [] : wrap(emptyFleetText(app), width - 4).map(row => ` ${row}`);
	return [
		inbox ? border.divider(fleetTitle(app, width)) : border.top(fleetTitle(app, width)),
		...(overview ? border.sides([overview.heading], 1) : []),
		...border.sides([...lines, ...explanation], sidebar.fleet.height, ''),
		...(overview ? border.sides([overviewFoot(app)], 1) : []),
		border.bottom(fleetStatus(app, sidebar)),
	];
}

function SidebarPanes({app, layout}: {readonly app: App; readonly layout: Layout}): ReactElement | undefined {
	const {sidebar, chat, bodyHeight} = layout;
	if (!sidebar) return undefined;
	const now = performance.now();
	const rows = [...inboxRows(app, sidebar, now), ...fleetRows(app, sidebar, chat !== undefined, now)];
	return <Rows rows={rows} width={sidebar.width} height={bodyHeight} />;
}

/** The inbox, when there is one, above the fleet. It stays as it was drawn while its layout is the same object. */
export const Sidebar = memo(SidebarPanes, (before, next) => before.layout.sidebar === next.layout.sidebar);
