import {type Paint, plain, style} from './text/style.js';
import {fit, truncate, widthOf} from './text/width.js';

/** Draws a pane's frame as text, which costs far less than Ink's own borders. */
export class Border {
	readonly #paint: Paint;

	constructor(
		private readonly width: number,
		isFocused: boolean,
	) {
		this.#paint = isFocused ? style.cyan : style.dim;
	}

	/** The top edge, with the title at its left and `corner` at its right. */
	top(title: string, corner = ''): string {
		return this.#rule('╭', title, '╮', corner);
	}

	divider(title = ''): string {
		return this.#rule('├', title, '┤');
	}

	bottom(title = ''): string {
		return this.#rule('╰', title, '╯');
	}

	/** Exactly `height` rows between the two sides. */
	sides(rows: readonly string[], height: number, padding = ' '): string[] {
		const side = this.#paint('│');
		const room = Math.max(0, this.width - 2 - 2 * padding.length);
		return Array.from({length: height}, (_, line) => side + padding + fit(rows[line] ?? '', room) + padding + side);
	}

	#rule(left: string, title: string, right: string, corner = ''): string {
		const room = this.width - 2 - widthOf(corner);
		const text = truncate(title, room - 1);
		const line = '─'.repeat(Math.max(0, room - widthOf(text)));
		return (
			this.#paint(left) + text + (corner ? this.#paint(line) + corner + this.#paint(right) : this.#paint(line + right))
		);
	}
}

/** A pane's name, in inverse video if it has the focus, so that this shows without colour. */
export const paneName = (name: string, isFocused: boolean): string =>
	isFocused ? style.inverse(style.bold(` ${name} `)) : style.bold(` ${name} `);

export const selectedRow = (row: string, width: number): string => style.inverse(fit(plain(row), width));

/** The first candidate that fits the width, or else the last one. */
export const firstFitting = (candidates: readonly string[], width: number): string =>
	candidates.find(candidate => widthOf(candidate) <= width) ?? candidates.at(-1) ?? '';

/** `left`, cut if need be, with `right` at the far end. */
export const spread = (left: string, right: string, width: number): string =>
	right === '' ? left : `${fit(left, Math.max(0, width - widthOf(right) - 1))} ${right}`;
