import {MarkdownStream} from '../../tui/markdown/stream.js';
import {type Display, type Part, partOverhead} from './part.js';

/** A stretch of a reply's text, as markdown. */
export class TextPart extends MarkdownStream implements Part {
	constructor(
		display: Display,
		/** The line that opened a code block on the page before, which goes on here. */
		readonly opener?: string,
	) {
		super(display, opener);
	}

	get size(): number {
		return partOverhead + this.length;
	}

	toMarkdown(): string {
		return this.source;
	}
}
