// `core/calls/pages.ts` follows fences by the same rules, and a test holds the two together.

export type Fence = {
	readonly marks: string;
	/** What follows the opening backticks or tildes, usually a language. */
	readonly info: string;
	/** How many quotes it is in, and its indentation within the last of them. */
	readonly quotes: number;
	readonly indent: string;
};

// Compilers underline with tildes, as in `~~~^~~`, so only a word may follow those.
const opener = /^[ \t]*(`{3,}(?=[^`]*$)|~{3,}(?= *\w|[ \t]*$))(.*)$/;
const quoteMarker = /^[ \t]*>[ ]?/;

/** The fence that a line opens. `content` is the end of the line, after the markers of its quotes and items. */
export function openFence(line: string, content: string): Fence | undefined {
	const [, marks, info = ''] = opener.exec(content) ?? [];
	if (!marks) return undefined;
	const margins = line.slice(0, line.length - marks.length - info.length).split(/> ?/);
	return {marks, info: info.trim(), quotes: margins.length - 1, indent: margins.at(-1)?.replace(/\S/g, ' ') ?? ''};
}

/** A line as code, or nothing if it has left the fence's quote. Code that is indented too little is still code. */
export function codeIn({quotes, indent}: Fence, line: string): string | undefined {
	let text = line;
	for (let depth = 0; depth < quotes; depth++) {
		if (!quoteMarker.test(text)) return undefined;
		text = text.replace(quoteMarker, '');
	}

	let shared = 0;
	while (shared < indent.length && text[shared] === indent[shared]) shared++;
	return text.slice(shared);
}

export const closes = ({marks}: Fence, code: string): boolean =>
	/^ {0,3}(?:`+|~+)[ \t]*$/.test(code) && code.includes(marks);
