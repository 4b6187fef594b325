import type {MarkedToken} from 'marked';
import {CachedBlock} from '../text/block.js';
import {plain, style} from '../text/style.js';
import {wrap, wrapVerbatim} from '../text/wrap.js';
import type {Definitions} from './definitions.js';
import type {Lead} from './lead.js';
import {known, parse, TooComplex} from './parse.js';
import {renderTokens} from './render.js';

/** A lead repeats each marker as it was written, often `1.` throughout, so the count is carried over here. */
function renumber(tokens: readonly MarkedToken[], numbers: Lead['numbers']): void {
	let [token] = tokens;
	for (const number of numbers) {
		if (token?.type === 'list') {
			token.start = number ?? '';
			[token] = known(token.items[0]?.tokens ?? []);
		} else if (token?.type === 'blockquote') [token] = known(token.tokens);
	}
}

const hasText = (row: string): boolean => plain(row).trim() !== '';

/** A run of lines from a message, with a lead that lets it be parsed alone. */
export class MarkdownBlock extends CachedBlock {
	readonly #lead: Lead;
	readonly #definitions: Definitions;
	#definitionsSeen = 0;
	#source = '';

	constructor(lead: Lead, definitions: Definitions) {
		super();
		this.#lead = lead;
		this.#definitions = definitions;
	}

	get source(): string {
		return this.#source;
	}

	update(source: string): void {
		this.#source = source;
		this.invalidate();
	}

	override rows(width: number): readonly string[] {
		if (this.#definitionsSeen !== this.#definitions.revision && this.#source.includes('[')) this.invalidate();
		this.#definitionsSeen = this.#definitions.revision;
		return super.rows(width);
	}

	protected render(width: number): readonly string[] {
		const rows = this.#formatOrExplain(width);
		const start = this.#lead.hidden === '' ? rows.findIndex(hasText) : 0;
		return rows.slice(start, rows.findLastIndex(hasText) + 1);
	}

	#formatOrExplain(width: number): string[] {
		const {hidden, shown} = this.#lead;
		try {
			return this.#format(hidden + shown + this.#source, width).slice(this.#format(hidden, width).length);
		} catch (error) {
			const reason = error instanceof TooComplex ? error.message : 'could not be formatted';
			const note = wrap(style.dim(`(${reason}, so shown as plain text)`), width);
			return ['', ...note, ...wrapVerbatim(this.#source.replace(/^\n+/, ''), width)];
		}
	}

	#format(markdown: string, width: number): string[] {
		const {tokens} = parse(markdown, markdown.includes('[') ? this.#definitions.links() : {});
		renumber(tokens, this.#lead.numbers);
		return renderTokens(tokens, width);
	}
}
