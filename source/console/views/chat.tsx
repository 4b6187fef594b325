import type {ReactElement} from 'react';
import {safeLine} from '../../core/text/safe.js';
import {roughly} from '../../core/text/time.js';
import {dotted} from '../../core/text/words.js';
import {Border, firstFitting, paneName} from '../../tui/border.js';
import {Rows} from '../../tui/rows.js';
import {style} from '../../tui/text/style.js';
import {shorten, truncate, widthOf} from '../../tui/text/width.js';
import {wrap} from '../../tui/text/wrap.js';
import {linesText} from '../review/document.js';
import {titleFacts} from '../review/title.js';
import type {App} from '../state/app.js';
import {paintVerdict, trustPaint, verdictText} from '../transcript/captions.js';
import {emptyChatText} from './empty.js';
import {availabilityOf, livenessStyles} from './fleet-line.js';
import type {Layout} from './layout.js';
import {previewOf} from './preview.js';
import {positionIn, progressIn} from './review.js';
import {statusLine} from './status-line.js';
import {chatTitle} from './task-line.js';

/** From the fullest to the shortest. A warning is the last thing to go. */
function subtitles({focus: {row, requestThread}, isWithOwn, project}: App): string[] {
	if (requestThread) return titleFacts(requestThread.request, requestThread.keys);
	if (!row) return [''];
	const task = project?.tasks.all.get(row.address);
	if (task) return [dotted(project?.tasks.workOn(row.address), task.lines && linesText(task.lines))];
	// For an agent that runs in this process, its heartbeat and key are not worth showing.
	if (isWithOwn && row.liveness === 'online') return [''];
	const lastBeat = row.lead?.beats.at(-1);
	const beat = lastBeat !== undefined && style.dim(`beat ${roughly(performance.now() - lastBeat)} ago`);
	const liveness = livenessStyles[row.liveness].paint(row.liveness);
	const trust = row.warning ? style.red(row.warning) : row.trust && trustPaint[row.trust](row.trust);
	const version = row.foreignVersion && style.yellow(`protocol ${row.foreignVersion}`);
	return [
		dotted(liveness, beat, trust, version, availabilityOf(row)),
		dotted(liveness, trust, version),
		dotted(liveness, (row.warning && trust) || version),
	];
}

function titleOf(app: App, width: number): string {
	const {thread, conversation, requestThread, isInChat} = app.focus;
	if (!thread) return '';
	const title = requestThread?.asksForDecision ? `${thread.title} asks` : thread.title;
	const titleIn = (room: number): string => (conversation ? chatTitle(app, conversation, room) : shorten(title, room));
	const subtitle = firstFitting(subtitles(app), width - widthOf(titleIn(width)) - 7);
	const name = paneName(titleIn(Math.max(12, width - widthOf(subtitle) - 7)), isInChat);
	return subtitle ? `${name} ${subtitle} ` : name;
}

function bodyOf(app: App, width: number, height: number): string[] {
	const {thread, conversation} = app.focus;
	const rows = thread?.viewport.window(width, height) ?? [];
	if (rows.length > 0) return rows;
	return conversation ? previewOf(app, conversation.address, width, height) : wrap(emptyChatText(app), width);
}

function dividerText({focus: {thread, card, pane, review, requestThread}, display}: App, width: number): string {
	const needle = thread?.viewport.needle;
	const isCardOver = card && !card.question.isWaiting;
	const verdict = requestThread?.request.log.verdict;
	const isOver = isCardOver || verdict !== undefined;
	const ending = verdict && paintVerdict(verdict, ` ${safeLine(verdictText(verdict), Math.max(20, width - 30))} `);
	const searchKeys = review ? ' n next · N previous ' : ' n older · N newer ';
	const text = dotted(
		isCardOver && style.red('expired: Enter sends nothing'),
		// A request's last line says how it ended, and someone who reads a long one must not go on in vain.
		ending && thread?.viewport.hasMoreBelow && style.inverse(ending),
		pane === 'transcript' && style.inverse(needle ? searchKeys : ' browsing '),
		review && thread && progressIn(review, thread.viewport, width, isOver),
		display.showsSource && style.yellow('/source is on'),
		thread?.viewport.hasMoreBelow && style.yellow(dotted('↓ more below', !needle && (review ? 'PgDn' : 'End'))),
	);
	return text && ` ${text} `;
}

export function Chat({app, layout}: {readonly app: App; readonly layout: Layout}): ReactElement | undefined {
	const {chat, bodyHeight} = layout;
	if (!chat) return undefined;
	const {width, height, composer} = chat;
	const {isChatOnly, isInChat, review, thread, conversation} = app.focus;
	const body = bodyOf(app, isChatOnly ? width : width - 4, height);
	const position = review && thread ? positionIn(review, thread.viewport) : '';
	const border = new Border(width, isInChat);
	const rows = isChatOnly
		? [
				titleOf(app, width),
				...Array.from({length: height}, (_, line) => body[line] ?? ''),
				truncate(dividerText(app, width) || style.dim(' chat only · Esc leaves'), width),
				...(composer?.rows ?? []),
			]
		: [
				border.top(titleOf(app, width - widthOf(position)), position),
				...border.sides(body, height),
				...(composer
					? [border.divider(dividerText(app, width)), ...border.sides(composer.rows, composer.rows.length)]
					: []),
				border.bottom(conversation && statusLine(conversation.controls, width)),
			];
	return <Rows rows={rows} width={width} height={bodyHeight} />;
}
