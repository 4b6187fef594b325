const sgrPattern = /\x1b\[([\d;]*)m/g;

export const sgr = (code: number): string => `\x1b[${code}m`;

export const plain = (row: string): string => (row.includes('\x1b') ? row.replace(sgrPattern, '') : row);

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

/** Cuts styled text by offsets into its plain text. Each piece opens and closes its own styles. */
export class StyledText {
	readonly plain: string;
	readonly #changes: {offset: number; code: number}[] = [];
	#nextChange = 0;
	#open: readonly number[] = [];

	constructor(styled: string) {
		let removed = 0;
		this.plain = styled.replace(sgrPattern, (sequence: string, codes: string, index: number) => {
			for (const code of codes.split(';')) this.#changes.push({offset: index - removed, code: Number(code)});
			removed += sequence.length;
			return '';
		});
	}

	/** Pieces must be taken from left to right, which keeps cutting a whole text linear. */
	take(start: number, end: number): string {
		if (start >= end) return '';
		this.#advance(start);
		let piece = this.#open.map(sgr).join('');
		let position = start;
		for (let next = this.#nextOffset(); next < end; next = this.#nextOffset()) {
			piece += this.plain.slice(position, next) + this.#advance(next);
			position = next;
		}

		return piece + this.plain.slice(position, end) + [...new Set(this.#open.map(closerOf))].map(sgr).join('');
	}

	#nextOffset(): number {
		return this.#changes[this.#nextChange]?.offset ?? Number.POSITIVE_INFINITY;
	}

	/** Applies every change up to an offset, and returns their sequences. */
	#advance(offset: number): string {
		let sequences = '';
		let change = this.#changes[this.#nextChange];
		while (change && change.offset <= offset) {
			this.#open = stylesAfter(this.#open, change.code);
			sequences += sgr(change.code);
			change = this.#changes[++this.#nextChange];
		}

		return sequences;
	}
}
