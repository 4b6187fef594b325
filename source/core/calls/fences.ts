// These are the rules of `tui/markdown/fence.ts`, which this tier cannot import. A test holds the two together.
const opening = /^((?:[ \t]|> |(?:[-+*]|\d{1,9}[.)])[ \t])*)(`{3,}(?=[^`]*$)|~{3,}(?= *\w|[ \t]*$))/;
/** The start of a line decides what it is. */
const maxLineLength = 4096;

/** Follows the code blocks of a text. A page that starts inside one would otherwise be read as prose. */
export class FenceFollower {
	#line = '';
	#fence?: {readonly opener: string; readonly inside: RegExp; readonly closer: RegExp};

	/** The line that opened the code block that is still open. */
	get opener(): string | undefined {
		return this.#fence?.opener;
	}

	get isAtLineStart(): boolean {
		return this.#line === '';
	}

	follow(text: string): void {
		const lines = (this.#line + text).split('\n').map(line => line.slice(0, maxLineLength));
		this.#line = lines.pop() ?? '';
		for (const line of lines) {
			if (this.#fence?.closer.test(line)) this.#fence = undefined;
			else if (!this.#fence?.inside.test(line)) this.#open(line);
		}
	}

	#open(line: string): void {
		this.#fence = undefined;
		const [start, markers = '', marks] = opening.exec(line) ?? [];
		if (!start) return;

		const parts = markers.split('> ');
		const quotes = parts.length > 1 ? `^(?:[ \\t]*>){${parts.length - 1}} ?` : '^';
		this.#fence = {
			opener: line,
			inside: new RegExp(quotes),
			closer: new RegExp(`${quotes}[ \\t]{0,${(parts.at(-1)?.length ?? 0) + 3}}${marks}+[ \\t]*$`),
		};
	}
}
