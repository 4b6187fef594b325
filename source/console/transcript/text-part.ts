import {MarkdownStream} from '../../tui/markdown/stream.js';
import type {Block} from '../../tui/text/block.js';
import {type Part, partOverhead} from './part.js';

/** A stretch of a reply's text, as markdown. */
export class TextPart implements Part {
	readonly #markdown = new MarkdownStream();
	readonly #lead: string;

	/** `fence` opened a code block on the page before, which goes on here. */
	constructor(fence?: string) {
		this.#lead = fence === undefined ? '' : `${fence}\n`;
		this.#markdown.append(this.#lead);
	}

	get blocks(): readonly Block[] {
		return this.#markdown.blocks;
	}

	get size(): number {
		return partOverhead + this.#markdown.length;
	}

	append(text: string): void {
		this.#markdown.append(text);
	}

	toMarkdown(): string {
		return this.#markdown.source.slice(this.#lead.length);
	}
}
