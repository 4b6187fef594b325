import {linkEnd, linkStart, replaceMatches} from './sgr.js';

/** Terminals drop a longer target. */
const maxUrlLength = 2000;

const character = String.raw`[\w!#$%&+,./:;=?@~-]|\*(?!\*)|(?<=\w)'(?=\w)`;
const bracketed = String.raw`\((?:${character})*\)|\[(?:${character})*\]`;

/** A web address, less the punctuation of the sentence around it. Other schemes can start programs when clicked. */
export const urlSource = String.raw`(?<![A-Za-z])https?:\/\/(?=[\w[])(?:${character}|${bracketed})+(?<![!*,.:;?~])`;

const urls = new RegExp(urlSource, 'g');

/** A link carries only ASCII, and the start of an address that goes on in another script leads somewhere else. */
const goesOn = /^[.:?]?[\p{L}\p{N}\p{M}‹…]/u;

/** Makes the text of a match of `urlSource` a link to exactly that text. */
export function linked(styled: string, {0: url, index, input}: RegExpExecArray): string {
	const end = index + url.length;
	return url.length > maxUrlLength || goesOn.test(input.slice(end, end + 3))
		? styled
		: linkStart(url) + styled + linkEnd;
}

/** Do this before wrapping, so that every row of a long address leads to the whole of it. */
export const linkUrls = (styled: string): string =>
	styled.includes('http') ? replaceMatches(styled, urls, linked) : styled;
