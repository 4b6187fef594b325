import {plain, StyledText} from './sgr.js';
import {style} from './style.js';
import {widthOf} from './width.js';
import {breaksAfter} from './wrap.js';

const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** The characters that markdown rendering may add or remove, which a search must look past. */
const formatting = String.raw`[\s*~\x60#>|()[\]\\•◦│-]`;
/** Enough of a needle to rule out nearly every text that lacks it. */
const sampleLength = 64;

let latest = {needle: '', pattern: /(?:)/};

/** Matches any source that could show the needle once it is formatted, and few others. */
export function sourcePattern(needle: string): RegExp {
	if (needle !== latest.needle) {
		const sample = [...needle.replace(new RegExp(formatting, 'gu'), '')].slice(0, sampleLength);
		latest = {needle, pattern: new RegExp(sample.map(literally).join(`${formatting}*`), 'iu')};
	}

	return latest.pattern;
}

/** What may lie between two words on screen: space, and the bars of quotes, cards and tables. */
const gap = /[\s│┃┆┇]+/;
/** What is on a row between its margins. */
const rowText = /[^\s│┃┆┇](?:.*[^\s│┃┆┇])?/g;
/** A longer needle is found by its start, since a pattern has a limit on its size. */
const maxNeedleLength = 1000;

type Span = {readonly row: number; readonly start: number; readonly end: number};

/** Whether a word may go on in the next row: this one is full, or ends in a script that breaks anywhere. */
const mayCutWord = (text: string, width: number): boolean => widthOf(text) >= width - 1 || breaksAfter.test(text);

/** Each match of the needle, in any case, as the stretches that it takes on one row after another. */
function matchesIn(rows: readonly string[], needle: string, width: number): Span[][] {
	const texts = rows.map(plain);
	const joined = texts.map(text => text + (mayCutWord(text, width) ? '\r' : '\n')).join('');
	const words = needle.slice(0, maxNeedleLength).split(gap);
	const pattern = words.map(word => [...word].map(literally).join(String.raw`(?:\r[ │┃┆┇]*)?`)).join(gap.source);
	let [row, rowStart] = [0, 0];
	return Array.from(joined.matchAll(new RegExp(pattern, 'giu')), match =>
		Array.from(match[0].matchAll(rowText), ({0: piece, index}) => {
			const at = match.index + index;
			while (at > rowStart + (texts[row]?.length ?? 0)) rowStart += (texts[row++]?.length ?? 0) + 1;
			return {row, start: at - rowStart, end: at - rowStart + piece.length};
		}),
	);
}

/** The rows on which the needle starts. */
export const rowsMatching = (rows: readonly string[], needle: string, width: number): number[] =>
	matchesIn(rows, needle, width).flatMap(([first]) => first?.row ?? []);

function invert(row: string, spans: readonly Span[]): string {
	const text = new StyledText(row);
	let result = '';
	let position = 0;
	for (const {start, end} of spans) {
		result += text.take(position, start) + style.inverse(text.take(start, end));
		position = end;
	}

	return result + text.take(position, text.plain.length);
}

/** Shows every match of the needle in inverse, in rows that were wrapped to this width. */
export function highlightRows(rows: string[], needle: string, width: number): string[] {
	if (needle === '') return rows;
	const spans = matchesIn(rows, needle, width).flat();
	return rows.map((text, row) =>
		invert(
			text,
			spans.filter(span => span.row === row),
		),
	);
}
