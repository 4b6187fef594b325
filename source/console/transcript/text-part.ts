import {MarkdownStream} from '../../tui/markdown/stream.js';
import type {Block} from '../../tui/text/block.js';
import {type Display, type Part, partOverhead} from './part.js';

/** A stretch of a reply's text, as markdown. */
export class TextPart implements Part {
	readonly #markdown: MarkdownStream;

	constructor(
		display: Display,
		/** The line that opened a code block on the page before, which goes on here. */
		readonly opener?: string,
	) {
		this.#markdown = new MarkdownStream(display, opener);
	}

	get blocks(): readonly Block[] {
		return this.#markdown.blocks;
	}

	get size(): number {
		return partOverhead + this.#markdown.length;
	}

	get missingCloser(): string | undefined {
		return this.#markdown.missingCloser;
	}

	append(text: string): void {
		this.#markdown.append(text);
	}

	toMarkdown(): string {
		return this.#markdown.source;
	}
}
