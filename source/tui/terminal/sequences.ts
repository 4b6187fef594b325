import {alt, characterKey, chord, ctrl, type Input, key, numberedKey, shift} from './keys.js';

/** One character or escape sequence. Those that mean nothing to us have no input. */
export type Token = {source: string; input: Input | undefined};

export const pasteStart = '\x1b[200~';
export const pasteEnd = '\x1b[201~';

const letterKeys: Record<string, string> = {A: 'up', B: 'down', C: 'right', D: 'left', H: 'home', F: 'end'};
const tildeKeys = [undefined, 'home', 'insert', 'delete', 'end', 'pageup', 'pagedown', 'home', 'end'];
const mouseActions: Record<number, 'click' | 'wheel-up' | 'wheel-down'> = {
	0: 'click',
	64: 'wheel-up',
	65: 'wheel-down',
};
const mouseModifiers = 4 | 8 | 16;

function mouse(parameters: string): Input | undefined {
	const [button = 0, column = 0, row = 0] = parameters.split(';').map(Number);
	const action = mouseActions[button & ~mouseModifiers];
	return action && column > 0 && row > 0 ? {type: 'mouse', action, x: column - 1, y: row - 1} : undefined;
}

function controlSequence(parameters: string, final: string): Input | undefined {
	if (parameters.startsWith('<')) return final === 'M' ? mouse(parameters.slice(1)) : undefined;
	const isRelease = /^[\d:]*;\d*:3/.test(parameters);
	if (isRelease || !/^[\d:;]*$/.test(parameters)) return undefined;
	const [first = 0, second = 0, third = 0] = parameters.split(';').map(part => Number.parseInt(part, 10) || 0);
	const modifiers = Math.max(0, second - 1);
	if (final === 'u') return numberedKey(first, modifiers, Number(/^\d*:\d*:(\d+)/.exec(parameters)?.[1]));
	if (final === '~') return first === 27 ? numberedKey(third, modifiers) : chord(tildeKeys[first], modifiers);
	// rxvt marks Ctrl by the ending.
	if (final === '^') return chord(tildeKeys[first], ctrl);
	return final === 'Z' ? chord('tab', modifiers | shift) : chord(letterKeys[final], modifiers);
}

// Each matches as much of its sequence as has arrived, and captures the ending as its last group.
const sequences: [pattern: RegExp, decode?: (parameters: string, final: string) => Input | undefined][] = [
	// The mouse report of terminals without SGR mode, and the Linux console's function keys.
	[/\x1b\[M(?:(.{3})|.{0,2})/sy],
	[/\x1b\[\[([A-E])?/y],
	[/\x1b\[([ -?]*)([@-~])?/y, controlSequence],
	// Alt with an arrow in macOS's terminals, and Ctrl with one in rxvt.
	[/\x1b\x1b\[([CD])/y, letter => chord(letterKeys[letter], alt)],
	[/\x1bO([cd])/y, letter => chord(letterKeys[letter.toUpperCase()], ctrl)],
	[
		/\x1bO([\d;]*)([@-~])?/y,
		(parameters, final) => (final === 'M' ? key('enter') : controlSequence(parameters, final)),
	],
	// Replies to queries: OSC, DCS and APC.
	[/\x1b[\]P_][^\x00-\x1f]*(?:(\x07|\x1b\\)|\x1b$)?/y],
];

const characterAt = (text: string, position: number): string => String.fromCodePoint(text.codePointAt(position) ?? 0);

/** The token at a position, or nothing if the text ends before the token does. */
export function readToken(text: string, position: number): Token | undefined {
	const first = characterAt(text, position);
	if (first !== '\x1b') return {source: first, input: characterKey(first)};
	if (position + 1 === text.length) return undefined;

	for (const [pattern, decode] of sequences) {
		pattern.lastIndex = position;
		const match = pattern.exec(text);
		if (!match) continue;
		const final = match.at(-1);
		if (final === undefined && pattern.lastIndex === text.length) return undefined;
		return {source: match[0], input: final === undefined ? undefined : decode?.(match[1] ?? '', final)};
	}

	const second = characterAt(text, position + 1);
	// Before most control keys, a quick Esc is likelier than Alt.
	if (second < ' ' && second !== '\r' && second !== '\b') return {source: first, input: key('escape')};
	return {source: first + second, input: characterKey(second === '\b' ? '\x7f' : second, alt)};
}
