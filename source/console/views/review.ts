import {count, dotted} from '../../core/text/words.js';
import {style} from '../../tui/text/style.js';
import {shorten} from '../../tui/text/width.js';
import type {Viewport} from '../../tui/viewport.js';
import type {Review} from '../review/review.js';

/** `120/465`: the last line in view, of how many. Nothing when all are in view. */
export function positionIn(review: Review, viewport: Viewport): string {
	const {lineCount} = review.document;
	const {first = 0, last = lineCount - 1} = review.linesInView(viewport) ?? {};
	return first === 0 && last === lineCount - 1 ? '' : ` ${last + 1}/${lineCount} `;
}

/** The file whose heading may have scrolled away, and how much is left to read. */
export function progressIn(review: Review, viewport: Viewport, width: number, isOver: boolean): string {
	const {files} = review.document;
	const file = files.length > 1 ? review.fileInView(viewport) : undefined;
	const unseen = isOver ? 0 : review.unseenCount;
	return dotted(
		file && `${shorten(file.name, Math.floor(width / 3))} ${style.dim(`${files.indexOf(file) + 1}/${files.length}`)}`,
		unseen > 0 && style.yellow(`${count(unseen, 'line')} unseen`),
	);
}
