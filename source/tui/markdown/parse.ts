import {Lexer, type Links, type MarkedToken, type Token} from 'marked';
import {glue} from './lead.js';
import {maxNesting} from './outline.js';

/** The lexer was stopped. The message says why, for the reader. */
export class TooComplex extends Error {}

/** Counted in characters lexed and not in time, so that a text always renders the same way. */
const budget = 100_000;
const costOfCall = 40;

/** marked recurses without limit, and on some input lexes the same text again at every level. */
class BoundedLexer extends Lexer {
	#depth = 0;
	#spent = 0;

	override blockTokens<Tokens extends Token[]>(source: string, tokens?: Tokens, clipped?: boolean): Tokens {
		return this.#bounded(source, () => super.blockTokens(source, tokens, clipped) as Tokens);
	}

	override inlineTokens(source: string, tokens?: Token[]): Token[] {
		return this.#bounded(source, () => super.inlineTokens(source, tokens));
	}

	#bounded<Result>(source: string, lex: () => Result): Result {
		if (this.#depth > maxNesting) throw new TooComplex(`nested more than ${maxNesting} deep`);
		this.#spent += source.length + costOfCall;
		if (this.#spent > budget) throw new TooComplex('too intricate to format');
		this.#depth++;
		const result = lex();
		this.#depth--;
		return result;
	}
}

/** With no extensions, the lexer makes only its own kinds of token. */
export const known = (tokens: readonly Token[]): readonly MarkedToken[] => tokens as MarkedToken[];

export function parse(source: string, links: Links = {}): {tokens: readonly MarkedToken[]; links: Links} {
	const lexer = new BoundedLexer({gfm: true, breaks: true});
	Object.assign(lexer.tokens.links, links);
	// marked would decode a numeric entity, and `&#27;` must not become an escape.
	return {tokens: known(lexer.lex(source.replaceAll('&#', `&${glue}#`))), links: lexer.tokens.links};
}
