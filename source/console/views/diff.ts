import {safeLine} from '../../core/text/safe.js';
import {count, dotted} from '../../core/text/words.js';
import {Border, paneName, selectedRow, spread} from '../../tui/border.js';
import {style} from '../../tui/text/style.js';
import {shorten, widthOf} from '../../tui/text/width.js';
import type {ShownDiff} from '../review/shown-diff.js';
import {positionIn, progressIn} from './review.js';

/** In a narrower window, the diff needs all of the width. */
const listColumns = 130;
const listWidth = 40;

function fileRows(diff: ShownDiff, height: number): string[] {
	const {files} = diff.document;
	const current = files.findLastIndex(({line}) => line <= diff.cursor);
	const top = Math.max(0, Math.min(current - Math.floor(height / 2), files.length - height));
	const room = listWidth - 4;
	const rows = files.slice(top, top + height).map(({name, detail}, at) => {
		const row = spread(shorten(name, room - widthOf(detail) - 1), detail, room);
		return top + at === current ? selectedRow(row, room) : row;
	});
	const border = new Border(listWidth, false);
	return [border.top(paneName(count(files.length, 'file'), false)), ...border.sides(rows, height), border.bottom()];
}

/** Each comment stands under its line, so it takes a row from the end of the window. */
function bodyRows(diff: ShownDiff, width: number, height: number): string[] {
	const {viewport, comments} = diff;
	const lineAt = (row: number): number | undefined => diff.lineAt(viewport.shown[row]);
	const {first = 0, last = -1} = diff.linesInView(viewport) ?? {};
	const inView = [...comments.keys()].filter(line => line >= first && line <= last).length;
	const rows = viewport.window(width, Math.max(1, height - inView));
	const {cursor} = diff;
	return rows.flatMap((row, at) => {
		const line = lineAt(at);
		const comment = line !== undefined && line !== lineAt(at + 1) && comments.get(line);
		const shown = line === cursor ? selectedRow(row, width) : row;
		return comment ? [shown, style.bold(style.magenta(`✎ ${safeLine(comment.text, width)}`))] : shown;
	});
}

/** The whole page: the diff, and beside it the list of its files where there is room. */
export function diffRows(diff: ShownDiff, columns: number, height: number): string[] {
	const {viewport, comments, options} = diff;
	const hasList = columns >= listColumns && diff.document.files.length > 1;
	const width = columns - (hasList ? listWidth : 0);
	const body = bodyRows(diff, width - 4, height);
	const border = new Border(width, true);
	const status = dotted(
		options.offer && style.bold(style.yellow(safeLine(options.offer.question))),
		comments.size > 0 && style.magenta(count(comments.size, 'comment')),
		progressIn(diff, viewport, width, options.offer === undefined),
	);
	const rows = [
		border.top(paneName(safeLine(options.title), true), positionIn(diff, viewport)),
		...border.sides(body, height),
		border.bottom(status && ` ${status} `),
	];
	return hasList ? fileRows(diff, height).map((row, at) => row + rows[at]) : rows;
}
