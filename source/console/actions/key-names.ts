const names: Readonly<Record<string, string>> = {
	up: '↑',
	down: '↓',
	left: '←',
	right: '→',
	escape: 'Esc',
	pageup: 'PgUp',
	pagedown: 'PgDn',
};

const capitalise = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

/** `Ctrl+O`, `Esc`, `j`. */
export const keyName = (key: string): string =>
	key.length === 1
		? key
		: key
				.split('+')
				.map(part => names[part] ?? capitalise(part))
				.join('+');

/** `^O`, `esc`, `j`: for the footer, where room is short. */
export function shortKeyName(key: string): string {
	if (key.length === 1) return key;
	return key.startsWith('ctrl+') ? `^${key.slice(5).toUpperCase()}` : keyName(key).toLowerCase();
}
