import {graphemes} from '../text/width.js';
import {tokenRange} from './folds.js';

/** From an offset in a text to another. None looks further than it moves, so a big draft costs no more. */
export type Motion = (text: string, from: number) => number;

/** How far to look for a grapheme's edge. It is a multiple of four, so that it never splits a flag emoji. */
const reach = 128;

export const previousCharacter: Motion = (text, from) =>
	from - (graphemes(text.slice(Math.max(0, from - reach), from)).at(-1)?.length ?? 0);

export const nextCharacter: Motion = (text, from) => from + (graphemes(text.slice(from, from + reach))[0]?.length ?? 0);

export const lineStart: Motion = (text, from) => (from === 0 ? 0 : text.lastIndexOf('\n', from - 1) + 1);

export const lineEnd: Motion = (text, from) => {
	const end = text.indexOf('\n', from);
	return end === -1 ? text.length : end;
};

/** Moves over what a sticky pattern captures: forwards, or backwards if it looks behind. */
function over(source: string, direction: 1 | -1): Motion {
	const pattern = new RegExp(direction === 1 ? `(${source})` : `(?<=(${source}))`, 'uy');
	return (text, from) => {
		pattern.lastIndex = from;
		return from + direction * (pattern.exec(text)?.[1]?.length ?? 0);
	};
}

// A fold counts as a word of its own.
const word = String.raw`(?:[${tokenRange}]|[\p{L}\p{N}][\p{L}\p{N}\p{M}]*)?`;
const gap = String.raw`[^\p{L}\p{N}${tokenRange}]*`;

export const previousWord = over(word + gap, -1);
export const nextWord = over(gap + word, 1);
export const previousSpace = over(String.raw`(?:[${tokenRange}]|[^\s${tokenRange}]*)\s*`, -1);

/** At the edge of a line these take the line break, so that repeating them clears line after line. */
export const lineStartOrBreak: Motion = (text, from) => Math.max(0, Math.min(lineStart(text, from), from - 1));
export const lineEndOrBreak: Motion = (text, from) => Math.min(text.length, Math.max(lineEnd(text, from), from + 1));
