import {CachedBlock} from '../text/block.js';
import {linkUrls} from '../text/links.js';
import {wrapVerbatim} from '../text/wrap.js';
import {type Line, readLines} from './lines.js';
import {renderLines} from './render.js';

/** Whether markdown is shown unformatted. It is read at each paint, so it can be switched at any time. */
export type Look = {readonly showsSource?: boolean};

/** A run of lines from a message, which is parsed from what the line before it left open. */
export class MarkdownBlock extends CachedBlock {
	#source = '';
	#isCut = false;
	#showedSource?: boolean;

	constructor(
		private readonly before: Line,
		private readonly look: Look,
	) {
		super();
	}

	get source(): string {
		return this.#source;
	}

	/** With `isCut`, the source ends in the middle of a line that the next block continues. */
	update(source: string, isCut = false): void {
		this.#source = source;
		this.#isCut = isCut;
		this.invalidate();
	}

	override rows(width: number): readonly string[] {
		if (this.#showedSource !== this.look.showsSource) this.invalidate();
		this.#showedSource = this.look.showsSource;
		return super.rows(width);
	}

	protected render(width: number): readonly string[] {
		if (this.#source === '') return [];
		if (this.look.showsSource) return wrapVerbatim(linkUrls(this.#source.replace(/\n$/, '')), width);
		return renderLines(this.before, readLines(this.before, this.#source, this.#isCut), width);
	}
}
