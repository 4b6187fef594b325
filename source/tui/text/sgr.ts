/** A style, or the start or end of a link. A row holds no other sequence. */
const sequences = /\x1b\[([\d;]*)m|\x1b\]8;[^;\x1b]*;([^\x1b]*)\x1b\\/g;

export const sgr = (code: number): string => `\x1b[${code}m`;

/** Terminals take pieces with the same ID and target for one link, however many rows lie between them. */
export const linkStart = (url: string): string => `\x1b]8;id=url;${url}\x1b\\`;
export const linkEnd = '\x1b]8;;\x1b\\';

export const plain = (row: string): string => (row.includes('\x1b') ? row.replace(sequences, '') : row);

/** The code that ends a style. Bold and dim share one, as do all the colours. */
export function closerOf(code: number): number {
	if (code <= 2) return 22;
	return code < 10 ? code + 20 : 39;
}

function stylesAfter(open: readonly number[], code: number): readonly number[] {
	if (code === 0) return [];
	if ((code >= 22 && code <= 29) || code === 39) return open.filter(style => closerOf(style) !== code);
	// A colour replaces the colour before it, while the other styles add up.
	return [...open.filter(style => (code >= 30 ? style < 30 : style !== code)), code];
}

/** An empty `url` ends a link. */
type Change = {readonly offset: number} & ({readonly code: number} | {readonly url: string});

/** Cuts styled text by offsets into its plain text. Each piece opens and closes its own styles and links. */
export class StyledText {
	readonly plain: string;
	readonly #changes: Change[] = [];
	#nextChange = 0;
	#open: readonly number[] = [];
	#url = '';

	constructor(styled: string) {
		let removed = 0;
		this.plain = styled.replace(sequences, (sequence: string, codes: string | undefined, url: string, at: number) => {
			const offset = at - removed;
			if (codes === undefined) this.#changes.push({offset, url});
			else for (const code of codes.split(';')) this.#changes.push({offset, code: Number(code)});
			removed += sequence.length;
			return '';
		});
	}

	/** Pieces must be taken from left to right, which keeps cutting a whole text linear. */
	take(start: number, end: number): string {
		if (start >= end) return '';
		this.#advance(start);
		let piece = (this.#url && linkStart(this.#url)) + this.#open.map(sgr).join('');
		let position = start;
		for (let next = this.#nextOffset(); next < end; next = this.#nextOffset()) {
			piece += this.plain.slice(position, next) + this.#advance(next);
			position = next;
		}

		const closers = [...new Set(this.#open.map(closerOf))].map(sgr).join('');
		return piece + this.plain.slice(position, end) + closers + (this.#url && linkEnd);
	}

	#nextOffset(): number {
		return this.#changes[this.#nextChange]?.offset ?? Number.POSITIVE_INFINITY;
	}

	/** Applies every change up to an offset, and returns their sequences. */
	#advance(offset: number): string {
		let applied = '';
		let change = this.#changes[this.#nextChange];
		while (change && change.offset <= offset) {
			if ('code' in change) {
				this.#open = stylesAfter(this.#open, change.code);
				applied += sgr(change.code);
			} else {
				this.#url = change.url;
				applied += change.url ? linkStart(change.url) : linkEnd;
			}

			change = this.#changes[++this.#nextChange];
		}

		return applied;
	}
}

/** Changes each stretch of a styled text whose plain text matches a global pattern. */
export function replaceMatches(
	styled: string,
	pattern: RegExp,
	change: (piece: string, match: RegExpExecArray) => string,
): string {
	const text = new StyledText(styled);
	let result = '';
	let position = 0;
	for (const match of text.plain.matchAll(pattern)) {
		result += text.take(position, match.index);
		position = match.index + match[0].length;
		result += change(text.take(match.index, position), match);
	}

	return position === 0 ? styled : result + text.take(position, text.plain.length);
}
