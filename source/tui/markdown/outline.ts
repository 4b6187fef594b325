// Follows the block structure of markdown a line at a time, which marked cannot do. Nothing is rendered
// from an outline: it only tells where a text can be cut, and what is still open there.

/** Quotes, lists or emphasis nested deeper than this are shown as plain text. */
export const maxNesting = 16;

export type Container = {
	/** What opened it, with the space around: `> `, `- ` or ` 12. `. */
	readonly marker: string;
	/** The last sign of the marker, which the items of one list share. */
	readonly sign: string;
	/** The number that an ordered item is shown with. */
	readonly number?: number;
};

/** A leaf keeps its identity for as long as lines continue it. */
export type Leaf =
	| {readonly kind: 'none' | 'paragraph' | 'definition' | 'indented'}
	| {readonly kind: 'fence'; readonly opener: string; readonly indent: number; readonly fence: string}
	| {readonly kind: 'html'; readonly opener: string; readonly end: RegExp}
	| {readonly kind: 'table'; readonly header: string; readonly delimiter: string};

/** What is open after a line. */
export type Outline = {
	readonly containers: readonly Container[];
	readonly leaf: Leaf;
	/** The line, less the markers and indentation of its containers. */
	readonly content: string;
};

const none: Leaf = {kind: 'none'};
export const emptyOutline: Outline = {containers: [], leaf: none, content: ''};

const quoteMarker = /^ {0,3}> ?/;
const itemMarker = /^( {0,3}(?:[-+*]|(\d{1,9})[.)]))( {1,4}(?! )|[ \t]|$)/;
const rule = /^ {0,3}([-_*])[ \t]*(?:\1[ \t]*){2,}$/;
const fenceOpener = /^( {0,3})(`{3,}(?!`)(?=[^`]*$)|~{3,})/;
const definition = /^ {0,3}\[[^\]]+\]: *\S+(?: +["'(].*["')])? *$/;
const htmlBlocks: readonly (readonly [start: RegExp, opener: string, end: RegExp])[] = [
	[/^ {0,3}<!--/, '<!--', /-->/],
	[/^ {0,3}<pre(?:[\s>]|$)/i, '<pre>', /<\/pre>/i],
	[/^ {0,3}<script(?:[\s>]|$)/i, '<script>', /<\/script>/i],
	[/^ {0,3}<style(?:[\s>]|$)/i, '<style>', /<\/style>/i],
	[/^ {0,3}<\/?(?:body|details|div|h[1-6r]|head|html|li|ol|p|section|summary|table|ul)(?:[\s/>]|$)/i, '<div>', /^\s*$/],
];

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

function inside(container: Container, text: string): string | undefined {
	if (container.sign !== '>') return outdent(text, container.marker.length) ?? (isBlank(text) ? '' : undefined);
	return quoteMarker.test(text) ? text.replace(quoteMarker, '') : undefined;
}

function openContainer(text: string, sibling: Container | undefined): [Container, rest: string] | undefined {
	if (quoteMarker.test(text)) return [{marker: '> ', sign: '>'}, text.replace(quoteMarker, '')];
	const match = itemMarker.exec(text);
	if (!match || rule.test(text)) return undefined;
	const [whole, bullet = '', digits, gap] = match;
	const sign = bullet.slice(-1);
	const marker = bullet + (gap === '\t' ? ' '.repeat(4 - (bullet.length % 4)) : gap || ' ');
	const counted = sibling?.sign === sign ? (sibling.number ?? 0) + 1 : Number(digits);
	return [{marker, sign, number: digits === undefined ? undefined : counted}, text.slice(whole.length)];
}

/** The leaf that a line starts even in the middle of a paragraph. */
function interruption(text: string): Leaf | undefined {
	if (isBlank(text) || rule.test(text) || /^ {0,3}#{1,6}(?:\s|$)/.test(text)) return {kind: 'none'};
	const [, indent = '', fence] = fenceOpener.exec(text) ?? [];
	if (fence) return {kind: 'fence', opener: text, indent: indent.length, fence};
	const [, opener, end] = htmlBlocks.find(([start]) => start.test(text)) ?? [];
	if (opener && end) return end.test(text) ? {kind: 'none'} : {kind: 'html', opener, end};
	return undefined;
}

function startLeaf(text: string): Leaf {
	if (!isBlank(text) && outdent(text, 4) !== undefined) return {kind: 'indented'};
	return interruption(text) ?? {kind: definition.test(text) ? 'definition' : 'paragraph'};
}

/** The leaf after a line that stays within all the open containers, unless the line starts something new. */
function continueLeaf({leaf, content: previous}: Outline, text: string): Leaf | undefined {
	switch (leaf.kind) {
		case 'fence':
			return /^ {0,3}(?:`+|~+)[ \t]*$/.test(text) && text.includes(leaf.fence) ? none : leaf;
		case 'html':
			return leaf.end.test(text) ? none : leaf;
		case 'indented':
			return isBlank(text) || outdent(text, 4) !== undefined ? leaf : undefined;
		case 'paragraph':
			if (/^ {0,3}(?:=+|-+) *$/.test(text)) return none;
			if (/^[ \t|:-]+$/.test(text) && text.includes('|') && text.includes('-') && !text.startsWith('- ')) {
				return {kind: 'table', header: previous, delimiter: text};
			}

			// Only a list that starts at 1 interrupts a paragraph.
			return /^ {0,3}(?!1[.)])\d+[.)]/.test(text) ? leaf : undefined;
		default:
			return undefined;
	}
}

/** The outline after one more line, given without its newline. */
export function advance(outline: Outline, line: string): Outline {
	const containers: Container[] = [];
	let content = line;
	for (const container of outline.containers) {
		const rest = inside(container, content);
		if (rest === undefined) break;
		containers.push(container);
		content = rest;
	}

	const kept = containers.length;
	const keptAll = kept === outline.containers.length;
	const continued = keptAll && continueLeaf(outline, content);
	if (continued) return {containers, leaf: continued, content};

	while (containers.length <= maxNesting) {
		const opened = openContainer(content, containers.length === kept ? outline.containers[kept] : undefined);
		if (!opened) break;
		containers.push(opened[0]);
		content = opened[1];
	}

	// A paragraph goes on even without the markers of its containers.
	const mayGoOn = outline.leaf.kind === 'paragraph' || (outline.leaf.kind === 'table' && keptAll);
	if (mayGoOn && containers.length === kept && !interruption(content)) return {...outline, content};
	return {containers, leaf: startLeaf(content), content};
}

/** Whether the step from one outline to the next started a new paragraph, code block, item or the like. */
export const startsLeaf = (before: Outline, after: Outline): boolean =>
	after.leaf !== before.leaf && after.leaf !== none && after.leaf.kind !== 'table';
