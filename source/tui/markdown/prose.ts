import {LineBlock} from '../diff/blocks.js';
import type {Block, TextOptions} from '../text/block.js';
import {indent} from '../text/wrap.js';
import type {Look} from './markdown-block.js';
import {MarkdownStream} from './stream.js';

/** Formatted markdown that knows how much of it has been on screen. Its rows are shared evenly among its few lines. */
class ProseBlock extends LineBlock {
	constructor(
		private readonly markdown: Block,
		firstLine: number,
		options: TextOptions,
	) {
		super(markdown.source, firstLine, options);
	}

	override rows(width: number): readonly string[] {
		// The markdown has a cache of its own, and may have been switched to its source.
		this.invalidate();
		return super.rows(width);
	}

	protected override rowsByLine(width: number): string[][] {
		const rows = indent(this.options.prefix ?? '', width, room => this.markdown.rows(room));
		const startOf = (line: number): number => Math.ceil((line * rows.length) / this.lineCount);
		return Array.from({length: this.lineCount}, (_, line) => rows.slice(startOf(line), startOf(line + 1)));
	}
}

/** Like `lineBlocks`, for a whole text in markdown. */
export function proseBlocks(text: string, firstLine: number, options: TextOptions, look: Look): LineBlock[] {
	const stream = new MarkdownStream(look);
	stream.append(text);
	let line = firstLine;
	return stream.blocks.map(markdown => {
		const block = new ProseBlock(markdown, line, options);
		line += block.lineCount - Number(!markdown.source.endsWith('\n'));
		return block;
	});
}
