// Stars, tildes and underscores also belong to globs, arithmetic, ranges and names. They are markers only in a pair that
// stands around whole words.
import {type Paint, style} from '../text/style.js';

/** Consecutive stars or tildes, with a little of the text on each side. */
export type Run = {readonly signs: string; readonly before: string; readonly after: string};

export const emphases: Readonly<Record<string, Paint>> = {
	'*': style.italic,
	'**': style.bold,
	'***': text => style.bold(style.italic(text)),
	'~~': style.strike,
	// Nothing tells `_this_` from a name, or `_id to id_` from a phrase, so underscores stay.
	_: text => style.italic(`_${text}_`),
};

const set = (...parts: string[]): string => `[${parts.join('')}]`;
const ending = (source: string): RegExp => new RegExp(`(?:${source})$`, 'u');
const starting = (source: string): RegExp => new RegExp(`^(?:${source})`, 'u');

/** Punctuation that appears in prose and never in code, so a star beside it is emphasis. */
const prose = String.raw`\p{Pi}\p{Pf}–—…¡¿،؛؟।\u3001-\u3003\u3008-\u301f・！（），：；？`;
const word = String.raw`\p{L}\p{N}\p{M}\p{Extended_Pictographic}`;
/** Scripts that put no space between words, or none before a word's prefixes and particles. */
const joined = ['Han', 'Hira', 'Kana', 'Hang', 'Thai', 'Laoo', 'Khmr', 'Mymr', 'Tibt', 'Arab', 'Hebr']
	.map(script => String.raw`\p{scx=${script}}`)
	.join('');

const single = {
	outsideOpener: ending(`^|${set(String.raw`\s(*~_`, prose)}`),
	insideOpener: starting(set(word, prose, '("\'`$~')),
	insideCloser: ending(set(word, prose, ').!?:%"\'`~')),
	outsideCloser: starting(String.raw`[).,;:!?*~_"']*(?:\s|$)|${set(prose)}`),
};

const double = {
	outsideOpener: ending(`^|${set(String.raw`\s([>/*~_"'\p{Extended_Pictographic}\ufe0f→`, prose)}`),
	insideOpener: starting(String.raw`[^\s)\]},;:]`),
	insideCloser: ending(String.raw`[^\s([{]`),
	outsideCloser: starting(`$|${set(String.raw`\s)[\]<.,;:!?/*~_"'\p{Extended_Pictographic}→`, prose)}|-\\D`),
};

const endsJoined = ending(set(joined, prose));
const startsJoined = starting(set(joined, prose));

/** Bold needs no space around it in such a script. A single star there is as likely to multiply. */
const isInJoinedText = ({signs, before, after}: Run): boolean =>
	signs.startsWith('**') && (endsJoined.test(before) || startsJoined.test(after));

/** Whether the stars stand between quotes or slashes, where they are a mask or a glob and not emphasis. */
const isEnclosed = ({before, after}: Run): boolean => /^["'/]/.test(after) && before.endsWith(after.charAt(0));

const rulesFor = ({signs}: Run): typeof single => (signs.length === 1 ? single : double);

export function canOpen(run: Run): boolean {
	const {outsideOpener, insideOpener} = rulesFor(run);
	return !isEnclosed(run) && insideOpener.test(run.after) && (outsideOpener.test(run.before) || isInJoinedText(run));
}

export function canClose(run: Run): boolean {
	const {insideCloser, outsideCloser} = rulesFor(run);
	const endsLabel = run.signs === '**' && run.before.endsWith(':');
	const isAtEdge = outsideCloser.test(run.after) || endsLabel || isInJoinedText(run);
	return !isEnclosed(run) && insideCloser.test(run.before) && isAtEdge;
}

const hasWord = new RegExp(set(word, '✓✗'), 'u');

/** Whether the brackets are balanced, apart from that of an item's number, as in `1) Build`. */
const hasWholeBrackets = (text: string): boolean =>
	text.split('(').length === text.replace(/^\d+\) /, '').split(')').length;

const touchesSlash = ({before, after}: Run): boolean => /[/\\]$/.test(before) || after.startsWith('/');
const raisesToPower = ({after}: Run): boolean => /^\d/.test(after);

/** As in `int *p; char* s`: a statement ends between the stars, or one of them follows a C type. */
const declaresPointers = (opener: Run, closer: Run, between: string): boolean =>
	between.includes(';') ||
	[opener, closer].some(({before}) => /(?:\b(?:int|char|void|float|const)|_t) ?$/.test(before));

/** As in `ls *log and foo.*`: it starts in the middle of a sentence, and ends in what could be any extension. */
const joinsGlobs = ({before}: Run, between: string): boolean => /\w $/.test(before) && /^[a-z].*\w\.$/s.test(between);

/** Whether two runs that could open and close were meant for each other. `between` is the source that they enclose. */
export function isPair(opener: Run, closer: Run, between: string): boolean {
	// Code counts as a word, whatever is in it.
	const text = between.replace(/`[^`]+`/g, 'x');
	const isOneWord = !/\s/.test(text);
	if (!hasWord.test(text) || !hasWholeBrackets(text)) return false;
	if (opener.signs === '*' && (declaresPointers(opener, closer, text) || joinsGlobs(opener, text))) return false;
	// Patterns such as `*test.*`, or two of them.
	if (opener.signs === '*') return !(isOneWord ? /[*./_]/ : /(?<!\*)\*(?!\*)/).test(text);
	if (raisesToPower(opener) && raisesToPower(closer)) return false;
	// A bold folder has a slash at one end and is one word. Two globs are not.
	if (touchesSlash(opener) && touchesSlash(closer)) return false;
	return isOneWord || !/^\/|[/\\]$/.test(text);
}
