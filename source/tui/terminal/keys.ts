export type Input =
	| {type: 'key'; name: string; text?: string}
	| {type: 'paste'; text: string}
	| {type: 'mouse'; action: 'click' | 'wheel-up' | 'wheel-down'; x: number; y: number};

export const key = (name: string): Input => ({type: 'key', name});

export const paste = (text: string): Input => ({type: 'paste', text: text.replace(/\r\n?/g, '\n')});

const namedCharacters: Record<string, string> = {
	'\t': 'tab',
	'\r': 'enter',
	'\x1b': 'escape',
	' ': 'space',
	'\x7f': 'backspace',
};

/** Modifier bits, as xterm and kitty number them. */
export const shift = 1;
export const alt = 2;
export const ctrl = 4;
const capsAndNumLock = 64 | 128;

/** Chords that only newer protocols can tell apart, and that people expect to work as they always did. */
const aliases: Record<string, string> = {
	'ctrl+[': 'escape',
	'ctrl+m': 'enter',
	'ctrl+i': 'tab',
	'ctrl+-': 'ctrl+_',
	'ctrl+shift+-': 'ctrl+_',
	'ctrl+shift+_': 'ctrl+_',
	'ctrl+@': 'ctrl+space',
	'shift+backspace': 'backspace',
	'shift+delete': 'delete',
	'ctrl+shift+backspace': 'ctrl+backspace',
	'alt+shift+,': 'alt+<',
	'alt+shift+.': 'alt+>',
	'alt+shift+<': 'alt+<',
	'alt+shift+>': 'alt+>',
	'ctrl+alt+h': 'alt+backspace',
};

/** A named key with its modifiers. Chords with Super, Hyper or Meta are the desktop's. */
export function chord(name: string | undefined, modifiers: number): Input | undefined {
	const held = modifiers & ~capsAndNumLock;
	if (name === undefined || held > (shift | alt | ctrl)) return undefined;
	const full = `${held & ctrl ? 'ctrl+' : ''}${held & alt ? 'alt+' : ''}${held & shift ? 'shift+' : ''}${name}`;
	return key(aliases[full] ?? full);
}

/** For terminals that name only the letter: each Cyrillic one, and below it the Latin one on the same key. */
const cyrillic = 'йцукенгшщзфывапролдячсмитьі';
const latin = 'qwertyuiopasdfghjklzxcvbnms';

/** Shortcuts are Latin letters, so in another script a chord goes by its key. `base` is that key in the US layout. */
const shortcutOf = (character: string, base?: string): string =>
	character < '\x80' ? character : (base ?? latin[cyrillic.indexOf(character.toLowerCase())] ?? character);

export function characterKey(character: string, modifiers = 0, base?: string): Input | undefined {
	const name = namedCharacters[character];
	if (!/\p{Cc}/u.test(character)) {
		if ((modifiers & ~capsAndNumLock) > shift) return chord(name ?? shortcutOf(character, base), modifiers);
		const text = modifiers & shift ? character.toUpperCase() : character;
		return {type: 'key', name: name ?? text, text};
	}

	if (name) return chord(name, modifiers);
	if (character > ' ') return undefined;
	return chord(String.fromCharCode(character.charCodeAt(0) + 0x40).toLowerCase(), modifiers | ctrl);
}

const firstKeypadCode = 57_399;
const keypadCharacters = '0123456789./*-+\r=,';
const keypadNames = ['left', 'right', 'up', 'down', 'pageup', 'pagedown', 'home', 'end', 'insert', 'delete'];

/** A key given by number, in the kitty and modifyOtherKeys protocols. */
export function numberedKey(code: number, modifiers: number, baseCode = 0): Input | undefined {
	if (!(code > 0 && code <= 0x10ffff)) return undefined;
	const base = baseCode > 0x20 && baseCode < 0x7f ? String.fromCharCode(baseCode) : undefined;
	// Kitty numbers the keys that have no character in the private use area, which follows the surrogates.
	if (code < 0xd800 || code > 0xf8ff) return characterKey(String.fromCodePoint(code), modifiers, base);
	const index = code - firstKeypadCode;
	const character = keypadCharacters[index];
	if (character) return characterKey(character, modifiers);
	return chord(keypadNames[index - keypadCharacters.length], modifiers);
}
