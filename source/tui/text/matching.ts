import {plain, replaceMatches} from './sgr.js';
import {style} from './style.js';

const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** What formatting may add to a text or take from it. */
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

const bare = (text: string): string => text.replace(/[\s│┃]/g, '');

/** The rows on which the needle starts, in any case. It may run on over the rows below. */
export function rowsMatching(rows: readonly string[], needle: string): number[] {
	const texts = rows.map(row => plain(row).toLowerCase());
	const wanted = needle.toLowerCase();
	// Wrapping drops spaces and adds margins, so neither counts in a match that crosses rows.
	const [bareTexts, bareWanted] = [texts.map(bare), bare(wanted)];
	const joined = bareTexts.join('');
	let end = 0;
	return texts.flatMap((text, row) => {
		const start = end;
		end += bareTexts[row]?.length ?? 0;
		const crossing = joined.indexOf(bareWanted, Math.max(start, end - bareWanted.length + 1));
		return text.includes(wanted) || (crossing >= 0 && crossing < end) ? row : [];
	});
}

/** Shows every literal match of `needle`, in any case, in inverse. */
export const highlight = (row: string, needle: string): string =>
	needle === '' ? row : replaceMatches(row, new RegExp(literally(needle), 'giu'), style.inverse);
