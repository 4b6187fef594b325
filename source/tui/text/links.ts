import {linkEnd, linkStart, replaceMatches} from './sgr.js';

/** A longer URL is not made a link, since terminals drop it. */
const maxTargetLength = 2000;

// No two of these match the same character, so a long address cannot make the search backtrack.
const character = [
	String.raw`[\w!#$%&+,./:;=?@~-]|\*(?!\*)|(?<=[\p{L}\d])['’–・](?=[\p{L}\d])`,
	String.raw`(?=\P{ASCII})[\p{Lu}\p{Ll}\p{Lm}\p{M}\p{Nd}\p{Join_Control}]`,
	// In Chinese, Korean and the like, the sentence may go on without a space. These letters must start a part of the path.
	String.raw`(?<=[/=#_+\-\P{ASCII}])\p{Lo}`,
].join('|');
const bracketed = String.raw`\((?:${character})*\)|\[(?:${character})*\]`;

/** A web address, less the punctuation of the sentence around it. Other schemes can start programs when clicked. */
export const urlSource = String.raw`(?<![A-Za-z])https?:\/\/(?=[\w[])(?:${character}|${bracketed})+(?<![!*,.:;?~])`;

const urls = new RegExp(urlSource, 'gu');

/** The start of an address leads somewhere else, so one that may go on, as in `/users/{id}`, is no link. */
const goesOn = /^(?:[.:?]?[\p{L}\p{N}\p{M}\p{Sc}‹…{^([]|[|<](?!br\b)[\p{L}\p{N}])/u;
/** Letters of other scripts can pass for those of a well-known host. */
const hasAsciiHost = /^https?:\/\/\p{ASCII}*?(?:[/?#]|$)/u;

/** Makes the text of a match of `urlSource` a link to exactly that text, which is encoded since a link carries only ASCII. */
export function linked(styled: string, {0: url, index, input}: RegExpExecArray): string {
	const end = index + url.length;
	const target = url.replace(/\P{ASCII}+/gu, encodeURIComponent);
	const isLink = target.length <= maxTargetLength && hasAsciiHost.test(url) && !goesOn.test(input.slice(end, end + 4));
	return isLink ? linkStart(target) + styled + linkEnd : styled;
}

/** Do this before wrapping, so that every row of a long address leads to the whole of it. */
export const linkUrls = (styled: string): string =>
	styled.includes('http') ? replaceMatches(styled, urls, linked) : styled;
