// The parser of block structure. It reads a line at a time, so a text can be cut between any two lines and read on from
// there. It departs from CommonMark wherever that would hide, change or move what was written.
import {cellsOf, isDelimiterRow} from './cells.js';
import {type Container, inside, isBlank, maxNesting, openContainer, outdent} from './containers.js';
import {closes, codeIn, type Fence, openFence} from './fence.js';

export type Table = {readonly header: string; readonly delimiter: string};

type Leaf =
	/** `start` stands before the first line that is not blank. */
	| {readonly kind: 'start' | 'blank' | 'text' | 'heading' | 'rule' | 'indented'}
	/** `end` finds the last line of some HTML that is still open. */
	| {readonly kind: 'verbatim'; readonly end?: RegExp}
	| {readonly kind: 'opener' | 'code' | 'closer'; readonly fence: Fence}
	| {readonly kind: 'delimiter' | 'row'; readonly table: Table};

/** What a line is, which is also all that the next one needs to know. */
export type Line = Leaf & {
	readonly containers: readonly Container[];
	/** How many of the containers were open before. The line has the markers of the others. */
	readonly kept: number;
	/** The line, less the markers and indentation of its containers. */
	readonly content: string;
	/** Only a piece of a very long line, which the next one continues. */
	readonly isCut?: boolean;
};

export const start: Line = {kind: 'start', containers: [], kept: 0, content: ''};

export const headingMarker = /^#{1,6}[ \t]+(?=\S)/;
const rule = /^ {0,3}([-_*])\1{2,}[ \t]*$/;
const htmlBlocks: readonly (readonly [start: RegExp, end: RegExp])[] = [
	[/^ {0,3}<!--/, /-->/],
	[/^ {0,3}<(?:pre|script|style)(?:[\s>]|$)/i, /<\/(?:pre|script|style)>/i],
	[/^ {0,3}<\/?(?:body|div|h[1-6r]|head|html|li|ol|p|section|table|ul)(?:[\s/>]|$)/i, /^\s*$/],
];

const html = (end: RegExp, content: string): Leaf => ({kind: 'verbatim', end: end.test(content) ? undefined : end});

/** What a line can only be because of the one before it, in the same containers. */
function continueLeaf(before: Line, content: string): Leaf | undefined {
	if (before.kind === 'verbatim' && before.end) {
		return isBlank(content) && before.end.test(content) ? undefined : html(before.end, content);
	}

	if (before.kind !== 'text' || !isDelimiterRow(content)) return undefined;
	const columns = cellsOf(content).length;
	if (cellsOf(before.content, columns).length !== columns) return undefined;
	return {kind: 'delimiter', table: {header: before.content, delimiter: content}};
}

/** Under a table with outer pipes, a line with none is a sentence or a command, such as `ls | wc`. */
const isRowOf = ({header}: Table, content: string): boolean =>
	/^\s*\|/.test(header) ? /^\s*\||\|\s*$/.test(content) : content.includes('|');

/** `opened` are the containers that this line starts. `goesOn` is whether it is in just those of the line before. */
function startLeaf(before: Line, content: string, opened: readonly Container[], goesOn: boolean): Leaf {
	const followsBullet = opened.some(({sign}) => sign !== '>');
	// After a bullet, `# of users` is no heading.
	if (headingMarker.test(content) && !(followsBullet && content[1] !== '#')) return {kind: 'heading'};
	const [, end] = htmlBlocks.find(([opening]) => opening.test(content)) ?? [];
	if (end) return html(end, content);
	if (goesOn && 'table' in before && isRowOf(before.table, content)) return {kind: 'row', table: before.table};
	// Right under text, `---` may underline it or divide two YAML documents.
	if (before.kind === 'text' || followsBullet) return {kind: 'text'};
	if (rule.test(content)) return {kind: 'rule'};
	return {kind: outdent(content, 4) === undefined ? 'text' : 'indented'};
}

function inFence(before: Line, text: string, isCut: boolean): Line | undefined {
	if (before.kind !== 'opener' && before.kind !== 'code') return undefined;
	const {fence, containers} = before;
	const content = codeIn(fence, text);
	if (content === undefined) return undefined;
	const kind = !isCut && closes(fence, content) ? 'closer' : 'code';
	return {kind, fence, containers, kept: containers.length, content, isCut};
}

function outsideFence(before: Line, text: string, isCut: boolean): Line {
	const containers: Container[] = [];
	let content = text;
	for (const container of before.containers) {
		const rest = inside(container, content);
		if (rest === undefined) break;
		containers.push(container);
		content = rest;
	}

	const kept = containers.length;
	const keptAll = kept === before.containers.length;
	const continued = keptAll && !isCut ? continueLeaf(before, content) : undefined;
	while (!continued && containers.length < maxNesting) {
		const opened = openContainer(content, containers.length === kept ? before.containers[kept] : undefined);
		if (!opened) break;
		containers.push(opened[0]);
		content = opened[1];
	}

	const place = {containers, kept, content};
	// A marker and its partner may be in different pieces, so neither is trusted.
	if (isCut) return {...place, kind: 'verbatim', isCut};
	const fence = openFence(text, content);
	if (fence) return {...place, kind: 'opener', fence};
	if (continued) return {...place, ...continued};
	if (isBlank(content)) return before.kind === 'start' ? before : {...place, kind: 'blank'};
	return {...place, ...startLeaf(before, content, containers.slice(kept), keptAll && containers.length === kept)};
}

/** Reads one more line, given without its newline. */
export function readLine(before: Line, text: string, isCut = false): Line {
	if (before.isCut) return {...before, kept: before.containers.length, content: text, isCut};
	return inFence(before, text, isCut) ?? outsideFence(before, text, isCut);
}

/** Reads on through a text. With `isCut`, its last line is only a piece. */
export function readLines(before: Line, source: string, isCut = false): Line[] {
	const texts = source.split('\n');
	if (texts.at(-1) === '') texts.pop();
	const lines: Line[] = [];
	for (const text of texts)
		lines.push(readLine(lines.at(-1) ?? before, text, isCut && lines.length === texts.length - 1));
	return lines;
}
