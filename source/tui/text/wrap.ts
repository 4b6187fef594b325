import {StyledText} from './sgr.js';
import {graphemes, graphemeWidth, isNarrow, widthOf} from './width.js';

type Breaks = 'replace spaces' | 'after spaces' | 'anywhere';
type Range = readonly [start: number, end: number];

const tabStop = 4;

/** Chinese and Japanese have no spaces, and may break after any character. */
export const breaksAfter = /[\u3001-\u9fff]$/;

function expandTabs(line: string): string {
	const [first = '', ...rest] = line.split('\t');
	let expanded = first;
	let previous = first;
	for (const part of rest) {
		expanded += ' '.repeat(tabStop - (widthOf(previous) % tabStop)) + part;
		previous = part;
	}

	return expanded;
}

/** Where each row of a plain line starts and ends. */
function breakLine(line: string, width: number, breaks: Breaks): Range[] {
	if (line.length <= width && isNarrow(line)) return [[0, line.length]];
	const ranges: Range[] = [];
	let rowStart = 0;
	let rowWidth = 0;
	let wordStart = 0;
	let wordWidth = 0;
	let position = 0;

	const endRow = (at: number): void => {
		let end = at;
		while (breaks === 'replace spaces' && end > rowStart && line[end - 1] === ' ') end--;
		if (end > rowStart) ranges.push([rowStart, end]);
		rowStart = at;
	};

	for (const grapheme of graphemes(line)) {
		const columns = graphemeWidth(grapheme);
		const isSpace = grapheme === ' ' && breaks !== 'anywhere';
		// Spaces that will be dropped may hang over the edge.
		if (rowWidth + columns > width && !(isSpace && breaks === 'replace spaces')) {
			if (wordWidth + columns > width) {
				if (wordStart > rowStart) endRow(wordStart);
				wordStart = position;
				wordWidth = 0;
			}

			endRow(wordStart);
			rowWidth = wordWidth;
		}

		position += grapheme.length;
		rowWidth += columns;
		wordWidth += columns;
		if (isSpace || (columns > 1 && breaksAfter.test(grapheme))) {
			wordStart = position;
			wordWidth = 0;
		}
	}

	endRow(position);
	return ranges.length > 0 ? ranges : [[0, 0]];
}

// Written by hand because wrap-ansi is too slow for text that is wrapped again on every frame.
function wrapWith(breaks: Breaks, styled: string, requestedWidth: number): string[] {
	const width = Math.max(1, requestedWidth);
	const text = new StyledText(styled.includes('\t') ? styled.split('\n').map(expandTabs).join('\n') : styled);
	const rows: string[] = [];
	let offset = 0;
	for (const line of text.plain.split('\n')) {
		const mayOverflow = !isNarrow(line);
		for (const [start, end] of breakLine(line, width, breaks)) {
			const row = text.take(offset + start, offset + end);
			// Only one character that is wider than the whole row can overflow it.
			rows.push(mayOverflow && widthOf(row) > width ? '…' : row);
		}

		offset += line.length + 1;
	}

	return rows;
}

/** Wraps prose. The spaces at a break are dropped. */
export const wrap = (styled: string, width: number): string[] => wrapWith('replace spaces', styled, width);

/** Wraps between words where it can, and keeps every space. */
export const wrapVerbatim = (styled: string, width: number): string[] => wrapWith('after spaces', styled, width);

/** Wraps code and commands: breaks at the last column, and keeps every space. */
export const wrapExact = (styled: string, width: number): string[] => wrapWith('anywhere', styled, width);

/** Puts a prefix before the rows rendered in the room it leaves. When there is too little, the text wins. */
export function indent(
	prefix: string,
	width: number,
	render: (width: number) => readonly string[],
	firstPrefix = prefix,
): string[] {
	const room = width - widthOf(prefix);
	if (room < 2) return [...(firstPrefix === prefix ? [] : wrap(firstPrefix.trim(), width)), ...render(width)];
	return render(room).map((row, index) => (index === 0 ? firstPrefix : prefix) + row);
}
