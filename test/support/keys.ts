const named: Record<string, string> = {
	// The kitty forms, since a plain Enter right after text reads as a paste and a plain Esc may start a sequence.
	enter: '\x1b[13u',
	escape: '\x1b[27u',
	'shift+enter': '\x1b[13;2u',
	'alt+enter': '\x1b[13;3u',
	tab: '\t',
	'shift+tab': '\x1b[Z',
	up: '\x1b[A',
	down: '\x1b[B',
	right: '\x1b[C',
	left: '\x1b[D',
	home: '\x1b[H',
	end: '\x1b[F',
	delete: '\x1b[3~',
	pageup: '\x1b[5~',
	pagedown: '\x1b[6~',
	backspace: '\x7f',
	space: ' ',
};

/** What a terminal sends for a key such as `up`, `ctrl+o`, `alt+b` or `q`. */
export function keyBytes(name: string): string {
	if (named[name]) return named[name];
	if (/^ctrl\+.$/.test(name)) return String.fromCharCode(name.charCodeAt(5) & 0x1f);
	if (name.startsWith('alt+')) return `\x1b${keyBytes(name.slice(4))}`;
	if ([...name].length === 1) return name;
	throw new Error(`No key is named ${name}`);
}
