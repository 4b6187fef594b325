import {maxBlockLength} from '../text/block.js';
import {advance, emptyOutline, outdent} from './outline.js';

/** The text of each code block in a message, without its fences or the indentation of what it sits in. */
export function codeBlocks(source: string): string[] {
	const blocks: string[][] = [];
	let outline = emptyOutline;
	for (const line of source.split('\n')) {
		const previous = outline.leaf;
		// As on screen, the start of a very long line decides what it is.
		outline = advance(outline, line.slice(0, maxBlockLength));
		const {leaf} = outline;
		if (leaf.kind !== 'fence' && leaf.kind !== 'indented') continue;
		if (leaf !== previous) blocks.push([]);
		if (leaf !== previous && leaf.kind === 'fence') continue;
		const content = outline.content + line.slice(maxBlockLength);
		blocks.at(-1)?.push(outdent(content, leaf.kind === 'fence' ? leaf.indent : 4) ?? content.trimStart());
	}

	return blocks.map(lines => lines.slice(0, lines.findLastIndex(line => line.trim() !== '') + 1).join('\n'));
}
