import {SafeStream} from '../text/safe.js';

/** About 10,000 tokens, which clients take whole. */
const maxExcerptLength = 40_000;

/** The start of someone's text, inert and without seeds. The rest is only counted. */
export class Excerpt {
	readonly #stream = new SafeStream();
	#kept = '';
	#length = 0;

	add(text: string): this {
		// A seed that has been cut short no longer looks like one, so masking comes first.
		return this.#keep(this.#stream.push(text));
	}

	end(): string {
		this.#keep(this.#stream.end());
		if (this.#length <= maxExcerptLength) return this.#kept;
		const start = this.#kept.replace(/[\ud800-\udbff]$/, '');
		return `${start}\n\n[Cut here: these are the first ${start.length} of ${this.#length} characters.]`;
	}

	#keep(text: string): this {
		this.#length += text.length;
		// A slice would keep all of its source in memory.
		if (this.#kept.length < maxExcerptLength)
			this.#kept += structuredClone(text.slice(0, maxExcerptLength - this.#kept.length));
		return this;
	}
}
