import {outdent} from './containers.js';
import {readLines, start} from './lines.js';

/** The text of each code block in a message, without its fences or the indentation of what it sits in. */
export function codeBlocks(source: string): string[] {
	const blocks: string[][] = [];
	let isIndented = false;
	for (const {kind, content} of readLines(start, source)) {
		if (kind === 'opener' || (kind === 'indented' && !isIndented)) blocks.push([]);
		isIndented = kind === 'indented' || (isIndented && kind === 'blank');
		if (kind === 'code') blocks.at(-1)?.push(content);
		else if (isIndented) blocks.at(-1)?.push(outdent(content, 4) ?? '');
	}

	return blocks.map(lines => lines.slice(0, lines.findLastIndex(line => line.trim() !== '') + 1).join('\n'));
}
