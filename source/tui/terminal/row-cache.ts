// The build puts these in place of Ink's internals, which parse every cell of every frame: see scripts/ink-swaps.js.
import QuickLRU from 'quick-lru';
import {StyledText} from '../text/sgr.js';
import {widthOf} from '../text/width.js';

type Write = {type: 'write'; x: number; y: number; text: string; transformers: Transformer[]};
type Transformer = (line: string, index: number) => string;
type Frame = {output: string; height: number};
type Output = {operations: (Write | {type: 'clip' | 'unclip'})[]; height: number; get(): Frame};
type OutputClass = new (size: {width: number; height: number}) => Output;

const maxRememberedLength = 4096;

/** Remembers a function's results for a few screens' worth of rows. */
export function remember<T>(compute: (text: string) => T): (text: string) => T {
	const results = new QuickLRU<string, T>({maxSize: 500});
	return text => {
		if (text.length > maxRememberedLength) return compute(text);
		let result = results.get(text);
		if (result === undefined) {
			result = compute(text);
			results.set(text, result);
		}

		return result;
	};
}

export const rowWidth = remember(widthOf);

/** A control, or any sequence but the styles and links that `StyledText` can close. */
const unusual = /(?!\x1b(?:\[(?:[0-4679]|2[2-479]|3[0-79]|9[0-7])m|\]8;|\\))\p{Cc}/u;

/** One line with its styles closed, so that it can stand beside any other. */
const segmentOf = remember(text => {
	if (unusual.test(text)) return false;
	const styled = new StyledText(text);
	return {text: styled.take(0, styled.plain.length), width: rowWidth(text)};
});

/** Joins each row's texts as strings. Gives up on anything but lines that are written left to right. */
function joinRows({operations, height}: Output): Frame | undefined {
	const rows = Array.from({length: height}, () => ({text: '', width: 0}));
	for (const operation of operations) {
		if (operation.type !== 'write') return undefined;
		for (const [index, text] of operation.text.split('\n').entries()) {
			const row = rows[operation.y + index];
			const segment = segmentOf(operation.transformers.reduce((line, change) => change(line, index), text));
			if (!row || !segment || operation.x < row.width) return undefined;
			row.text += ' '.repeat(operation.x - row.width) + segment.text;
			row.width = operation.x + segment.width;
		}
	}

	return {output: rows.map(row => row.text.trimEnd()).join('\n'), height: rows.length};
}

export const withRowCache = (Stock: OutputClass): OutputClass =>
	class extends Stock {
		override get(): Frame {
			return joinRows(this) ?? super.get();
		}
	};
