import {MarkdownStream} from '../../tui/markdown/stream.js';
import type {Block} from '../../tui/text/block.js';
import {type Part, partOverhead} from './part.js';

/** A stretch of a reply's text, as markdown. */
export class TextPart implements Part {
	readonly markdown = new MarkdownStream();

	get blocks(): readonly Block[] {
		return this.markdown.blocks;
	}

	get size(): number {
		return partOverhead + this.markdown.length;
	}

	toMarkdown(): string {
		return this.markdown.source;
	}
}
