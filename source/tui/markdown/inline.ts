import {linked, linkUrls, urlSource} from '../text/links.js';
import {style} from '../text/style.js';
import {canClose, canOpen, emphases, isPair, type Run} from './emphasis.js';

export const codeSpanSource = '(?<!`)(?<ticks>`+)(?!`)(?<code>.*?[^`])\\k<ticks>(?!`)';

// An index and a call, as in `handlers[0](event)`, have the same shape as a link.
const target = String.raw`(?=[^\s()]*[./#:][\p{L}\p{N}])[\p{L}\p{N}./#~_](?:[^\s()|]|\([^\s()]*\))*`;
const linkSource = String.raw`(?<![\w)\]!\\$])\[(?<label>[^[\]]+)\]\((?<target>${target})(?<title> "[^"]*")?\)`;

const tokens = new RegExp(String.raw`${codeSpanSource}|${linkSource}|(?<url>${urlSource})|\*+|~+|_+`, 'gu');

/** How many unpaired openers are kept in mind, which keeps a line of them cheap. */
const maxOpeners = 8;
const contextLength = 8;

const address = (text: string): string => style.underline(style.blue(text));

function renderCode(match: RegExpExecArray, code: string): string {
	// Spaces are the only way to put a backtick at the edge of a span.
	const text = /^ (?:`.*|.*`) $/.test(code) ? code.slice(1, -1) : code;
	const painted = style.cyan(text);
	// Backticks in mid-word are a shell's or a template's. Without colour, nothing else would set the code apart.
	const isMarker =
		!/[A-Za-z\d=\\]/.test(match.input.charAt(match.index - 1)) && text === text.trim() && painted !== text;
	return linkUrls(isMarker ? painted : match[0]);
}

/** The target is always spelled out, since a label can claim to lead anywhere. */
function renderLink(label: string, target: string, title = ''): string {
	const shown = linkUrls(address(target)) + title;
	return label === target ? shown : `${renderInline(label)} (${shown})`;
}

type Opener = Run & {readonly piece: number; readonly end: number};

/** Collects the pieces of a line, and styles those between two runs once they prove to be a pair. */
class StyledLine {
	readonly pieces: string[] = [];
	#openers: Opener[] = [];

	constructor(private readonly line: string) {}

	addRun(signs: string, at: number): void {
		const end = at + signs.length;
		const before = this.line.slice(Math.max(0, at - contextLength), at);
		const run = {signs, before, after: this.line.slice(end, end + contextLength)};
		if (signs in emphases && canClose(run) && (this.#close(run, at) || this.#closeTwo(run, at))) return;
		if (signs in emphases && canOpen(run)) {
			this.#openers = [...this.#openers.slice(1 - maxOpeners), {...run, piece: this.pieces.length, end}];
		}

		this.pieces.push(signs);
	}

	#close(run: Run, at: number): boolean {
		// Two underscores are often two names, so they never cut across another pair.
		const candidates = run.signs === '_' ? this.#openers.slice(-1) : this.#openers;
		const opener = candidates.findLast(each => each.signs === run.signs && this.#pairs(each, run, at));
		if (opener) this.#paintFrom(opener);
		return opener !== undefined;
	}

	/** Three stars may end an italic and a bold that began apart. */
	#closeTwo(run: Run, at: number): boolean {
		const two = this.#openers.slice(-2).reverse();
		const isMatch = two.map(({signs}) => signs).join('') === run.signs && two.every(each => this.#pairs(each, run, at));
		if (isMatch) for (const opener of two) this.#paintFrom(opener);
		return isMatch;
	}

	#pairs(opener: Opener, closer: Run, at: number): boolean {
		return isPair(opener, closer, this.line.slice(opener.end, at));
	}

	#paintFrom({signs, piece}: Opener): void {
		const text = this.pieces.splice(piece).slice(1).join('');
		this.pieces.push(emphases[signs]?.(text) ?? text);
		this.#openers = this.#openers.filter(each => each.piece < piece && each.signs !== signs);
	}
}

/** One line as styled text, not yet wrapped. Backslashes, entities and tags are text like any other. */
export function renderInline(line: string): string {
	const styled = new StyledLine(line);
	let position = 0;
	for (const match of line.matchAll(tokens)) {
		const {code, label, target, title, url} = match.groups ?? {};
		styled.pieces.push(line.slice(position, match.index));
		position = match.index + match[0].length;
		if (code) styled.pieces.push(renderCode(match, code));
		else if (label && target) styled.pieces.push(renderLink(label, target, title));
		else if (url) styled.pieces.push(linked(address(url), match));
		else styled.addRun(match[0], match.index);
	}

	return styled.pieces.join('') + line.slice(position);
}
