const maxLines = 10;
const maxLength = 1000;

const firstToken = 0x100000;
/** In the buffer, a fold is one character from the last private use plane, which makes it atomic. */
export const tokenRange = String.raw`\u{100000}-\u{10ffff}`;
const tokens = new RegExp(`[${tokenRange}]`, 'gu');

const count = (number: number): string => String(number).replace(/\B(?=(\d{3})+$)/g, ',');

/** Long pastes, each of which stands in the editor's buffer as one short token. */
export class Folds {
	readonly #byToken = new Map<string, {text: string; label: string}>();
	readonly #byText = new Map<string, string>();

	/** A text as the buffer holds it. A character that would pass for a token becomes a fold of itself. */
	escape(text: string): string {
		return text.replace(tokens, character => this.#add(character, character));
	}

	/** Like `escape`, but a long text becomes a single token. */
	fold(text: string): string {
		const lines = text.split('\n').length - (text.endsWith('\n') ? 1 : 0);
		if (lines <= maxLines && text.length <= maxLength) return this.escape(text);
		return this.#add(text, `[pasted ${lines > 1 ? `${count(lines)} lines` : `${count(text.length)} characters`}]`);
	}

	expand(held: string): string {
		return this.#replace(held, 'text');
	}

	label(held: string): string {
		return this.#replace(held, 'label');
	}

	#replace(held: string, part: 'text' | 'label'): string {
		return this.#byToken.size === 0 ? held : held.replace(tokens, token => this.#byToken.get(token)?.[part] ?? token);
	}

	#add(text: string, label: string): string {
		const token = this.#byText.get(text) ?? String.fromCodePoint(firstToken + this.#byToken.size);
		this.#byText.set(text, token);
		this.#byToken.set(token, {text, label});
		return token;
	}
}
