import type {Leaf, Outline} from './outline.js';

/**
 * Made-up markdown that reopens whatever was open where a block was cut off, so that the block parses alone
 * as it would in place, with the same indentation and the same gap above it.
 */
export type Lead = {
	/** Parsed first. Its rows are then dropped. */
	readonly hidden: string;
	/** Parsed next, and shown. */
	readonly shown: string;
	/** For each open container, outermost first, its number if it is an ordered item. */
	readonly numbers: readonly (number | undefined)[];
};

export const noLead: Lead = {hidden: '', shown: '', numbers: []};

/** Keeps the rest of a cut line from being read as the start of one. Inert text never contains it. */
export const glue = '\u2060';

function standIn(leaf: Leaf): string[] {
	switch (leaf.kind) {
		case 'paragraph':
			return ['x'];
		case 'definition':
			return ['[\u2060]: x'];
		case 'indented':
			return ['    x'];
		case 'fence':
			return [leaf.opener, 'x'];
		case 'html':
			return [leaf.opener];
		default:
			return [];
	}
}

const margin = ({containers}: Outline): string =>
	containers.map(({marker, sign}) => (sign === '>' ? marker : ' '.repeat(marker.length))).join('');

const within = (outline: Outline, lines: string[]): string => lines.map(line => `${margin(outline)}${line}\n`).join('');

function reopen(outline: Outline, leaf: Leaf, shown: string): Lead {
	// A heading holds the containers open and takes in nothing that follows it.
	const opening = `${outline.containers.map(({marker}) => marker).join('')}# x\n`;
	return {
		hidden: opening + within(outline, standIn(leaf)),
		shown,
		numbers: outline.containers.map(each => each.number),
	};
}

/** The lead for a cut between two lines. A table that goes on repeats its header, as its columns are sized anew. */
export function leadBetween(before: Outline, after: Outline): Lead {
	const {leaf} = before;
	const header = leaf.kind === 'table' && after.leaf === leaf ? [leaf.header, leaf.delimiter] : [];
	return reopen(before, leaf, within(before, header));
}

/** The lead for a cut in the middle of a line. */
export function leadWithinLine(outline: Outline): Lead {
	const {leaf} = outline;
	const isVerbatim = leaf.kind === 'fence' || leaf.kind === 'html' || leaf.kind === 'indented';
	const indent = leaf.kind === 'indented' ? '    ' : '';
	return reopen(outline, isVerbatim ? leaf : {kind: 'paragraph'}, margin(outline) + indent + glue);
}
