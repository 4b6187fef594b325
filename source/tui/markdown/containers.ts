/** The markers of quotes and lists that are nested deeper than this stay as they are. */
export const maxNesting = 16;

/** A quote, or an item of a list. */
export type Container = {
	/** What opened it, with the space around: `> `, `- ` or ` 12. `. */
	readonly marker: string;
	/** The last sign of the marker, which the items of one list share. */
	readonly sign: string;
	readonly numbering?: Numbering;
};

export type Numbering = {
	/** The list that an item belongs to. Its items share this object, so they can be told from another list's. */
	readonly list: {readonly first: number};
	readonly position: number;
	/** Whether every item so far has the first one's number, of one digit. */
	readonly repeats: boolean;
};

const quote: Container = {marker: '> ', sign: '>'};
const quoteMarker = /^ {0,3}>(?: |$)/;
/** Not `>= 3` or `> 5 ms`, which are comparisons, or `>>>`, which is a prompt. */
const quoteOpener = /^ {0,3}> (?!\d+(?![\d.)])|\d+\.\d| *$)/;
const itemMarker = /^( {0,3}(?:[-+*]|(\d{1,9})[.)]))( {1,4}(?! )|[ \t])(?=\s*\S)/;

export const isBlank = (text: string): boolean => !/[^ \t]/.test(text);

/** The text less that many columns of indentation, if it has them. */
export function outdent(text: string, columns: number): string | undefined {
	let column = 0;
	let index = 0;
	for (; column < columns; index++) {
		if (text[index] === ' ') column++;
		else if (text[index] === '\t') column += 4 - (column % 4);
		else return undefined;
	}

	return ' '.repeat(column - columns) + text.slice(index);
}

/** A line less the marker or indentation by which it continues a quote or a list item. */
export function inside(container: Container, text: string): string | undefined {
	if (container.sign !== '>') return outdent(text, container.marker.length) ?? (isBlank(text) ? '' : undefined);
	return quoteMarker.test(text) ? text.replace(quoteMarker, '') : undefined;
}

function numberingOf(digits: string, previous: Numbering | undefined): Numbering {
	const {list, position, repeats} = previous ?? {list: {first: Number(digits)}, position: -1, repeats: true};
	// A longer number is a year or a code, which means itself however often it comes.
	return {list, position: position + 1, repeats: repeats && digits.length === 1 && Number(digits) === list.first};
}

/** `sibling` is the container that the line before had in this place. */
export function openContainer(text: string, sibling: Container | undefined): [Container, rest: string] | undefined {
	if (quoteOpener.test(text)) return [quote, text.replace(quoteMarker, '')];
	const match = itemMarker.exec(text);
	if (!match) return undefined;
	const [whole, bullet = '', digits, gap] = match;
	const sign = bullet.slice(-1);
	const marker = bullet + (gap === '\t' ? ' '.repeat(4 - (bullet.length % 4)) : gap);
	const previous = sibling?.sign === sign ? sibling.numbering : undefined;
	const numbering = digits === undefined ? undefined : numberingOf(digits, previous);
	return [{marker, sign, numbering}, text.slice(whole.length)];
}
