import QuickLRU from 'quick-lru';
import stringWidth from 'string-width';
import {plain, StyledText} from './sgr.js';

// Characters that never join each other, so that text made of them needs no Intl.Segmenter, which is slow.
const narrow =
	String.raw`\x20-\x7e\xa0-\xac\xae-\u02ff\u0370-\u0482\u048a-\u052f\u2010-\u2027\u2030-\u205e` +
	String.raw`\u2190-\u2319\u2400-\u2426\u2500-\u25fc\u2610-\u2612\u2713-\u2727\u276e\u276f\u2800-\u28ff`;
const wide = String.raw`\u3001-\u3029\u3041-\u3096\u30a1-\u30ff\u4e00-\u9fff\uac00-\ud7a3\uff01-\uff60`;

const notNarrow = new RegExp(`[^${narrow}]`);
const notNarrowOrStyle = new RegExp(String.raw`[^${narrow}\x1b]|\x1b(?!\[[\d;]*m)`);
const notSimple = new RegExp(`[^${narrow}${wide}]`);
const simplePair = new RegExp(`[${narrow}${wide}]{2}`);

/** Made when it is first needed, since that takes 20 ms. */
let segmenter: Intl.Segmenter | undefined;
/** The segmenter is quadratic, so it gets this many code units at a time. A longer grapheme is cut. */
const windowLength = 128;

const maxRememberedLength = 512;
const widths = new QuickLRU<string, number>({maxSize: 2000});

/** The graphemes from `start` up to the next stretch of simple characters, or as many as fit the window. */
function segmentFrom(text: string, start: number): string[] {
	const splitsPair = (text.codePointAt(start + windowLength - 1) ?? 0) > 0xffff;
	const window = text.slice(start, start + windowLength + (splitsPair ? 1 : 0));
	const boundary = window.search(simplePair) + 1;
	segmenter ??= new Intl.Segmenter();
	const found = Array.from(segmenter.segment(boundary ? window.slice(0, boundary) : window), part => part.segment);
	const lastMayGoOn = !boundary && start + window.length < text.length;
	return lastMayGoOn && found.length > 1 ? found.slice(0, -1) : found;
}

/** Splits plain text into what a reader sees as characters, in linear time. */
export function graphemes(text: string): string[] {
	if (!notSimple.test(text)) return text.split('');
	const result: string[] = [];
	let position = 0;
	while (position < text.length) {
		if (!notSimple.test(text.slice(position, position + 2))) {
			result.push(text.charAt(position++));
			continue;
		}

		for (const grapheme of segmentFrom(text, position)) {
			result.push(grapheme);
			position += grapheme.length;
		}
	}

	return result;
}

/** Whether each code unit of a plain text takes exactly one column. */
export const isNarrow = (text: string): boolean => !notNarrow.test(text);

function remembered(text: string, measure: (text: string) => number): number {
	if (text.length > maxRememberedLength) return measure(text);
	let width = widths.get(text);
	if (width === undefined) {
		width = measure(text);
		widths.set(text, width);
	}

	return width;
}

export function graphemeWidth(grapheme: string): number {
	if (grapheme.length === 1 && !notSimple.test(grapheme)) return isNarrow(grapheme) ? 1 : 2;
	return remembered(grapheme, stringWidth);
}

const sumOfWidths = (text: string): number => graphemes(text).reduce((sum, each) => sum + graphemeWidth(each), 0);

/** The columns that a row takes. Agrees with string-width, which Ink lays out with. */
export function widthOf(row: string): number {
	if (notNarrowOrStyle.test(row)) return remembered(plain(row), sumOfWidths);
	// Every row is measured several times a frame, and counting is much cheaper than stripping.
	let width = row.length;
	for (let at = row.indexOf('\x1b'); at >= 0; at = row.indexOf('\x1b', at + 1)) width -= row.indexOf('m', at) + 1 - at;
	return width;
}

/** Cuts a row to at most `width` columns, ending it with … if anything is lost. */
export function truncate(row: string, width: number): string {
	if (width < 1) return '';
	if (widthOf(row) <= width) return row;
	const text = new StyledText(row);
	let end = 0;
	let used = 0;
	for (const grapheme of graphemes(text.plain)) {
		used += graphemeWidth(grapheme);
		if (used >= width) break;
		end += grapheme.length;
	}

	return `${text.take(0, end)}…`;
}

/** Cuts or pads a row to exactly `width` columns. */
export function fit(row: string, width: number): string {
	const used = widthOf(row);
	if (used <= width) return row + ' '.repeat(width - used);
	const cut = truncate(row, width);
	return cut + ' '.repeat(Math.max(0, width - widthOf(cut)));
}

/** Cuts the middle out, since addresses tend to differ at their ends. */
export function shorten(label: string, width: number): string {
	if (widthOf(label) <= width) return label;
	const tail = graphemes(label)
		.slice(-Math.max(1, Math.floor(width * 0.6)))
		.join('');
	return widthOf(tail) < width ? truncate(label, width - widthOf(tail)) + tail : truncate(label, width);
}
