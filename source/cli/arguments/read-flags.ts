import type {FlagSpec} from './table.js';
import type {Flags} from './values.js';

/** A flag that is known to be good, by its long name. One that takes no value has none. */
export type GivenFlag = {readonly name: string; readonly value?: string};
type Specs = Readonly<Record<string, FlagSpec>>;

export async function readWithMeow(given: readonly GivenFlag[], specs: Specs): Promise<Flags> {
	const {default: meow} = await import('meow');
	return meow({
		importMeta: import.meta,
		pkg: {name: 'agent-console'},
		// meow strips one pair of quotes, so a value's own survive only inside ours.
		argv: given.map(({name, value}) => (value === undefined ? `--${name}` : `--${name}="${value}"`)),
		flags: specs,
		booleanDefault: undefined,
		autoHelp: false,
		autoVersion: false,
	}).flags;
}

/** The same result without loading meow, which would be a quarter of a whole `prompt`. */
export function readDirectly(given: readonly GivenFlag[], specs: Specs): Flags {
	const lists = new Map<string, unknown[]>();
	for (const [key, {isMultiple}] of Object.entries(specs)) if (isMultiple) lists.set(key, []);
	const flags: Record<string, unknown> = Object.fromEntries(lists);
	for (const {name, value = !name.startsWith('no-')} of given) {
		const key = name.replace(/^no-/, '').replace(/-./g, pair => pair.charAt(1).toUpperCase());
		lists.get(key)?.push(value);
		flags[key] = lists.get(key) ?? value;
	}

	return flags;
}
