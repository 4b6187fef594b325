import {listContexts} from '../../../core/bus/contexts.js';
import type {Command} from '../../arguments/command.js';
import {optionsFromFlags} from '../../arguments/connection-flags.js';
import {type Flags, spell} from '../../arguments/flags.js';
import {helpTopics} from '../../arguments/help.js';
import {readWords, toWord} from '../../arguments/read-words.js';
import {trustedKeysFrom} from '../../arguments/trust-flags.js';
import {agentsWithin} from '../../script/fleet.js';

/** How long a press of Tab may wait for the bus. */
const patienceMs = 1500;

type Candidates = readonly string[] | 'files';

/** What can stand in a place that the help writes as, say, `<who>`, `[target]` or `on|off`. */
async function valuesFor(place: string, typed: string, flags: object): Promise<Candidates> {
	if (/^[[<]*(file|folder|program)/.test(place)) return 'files';
	if (/target|filter/.test(place)) {
		const agents = await agentsWithin(patienceMs, optionsFromFlags(flags));
		return agents.map(({address}) => address).sort();
	}

	if (place === '<context>') return listContexts().map(({name}) => name);
	if (!place.includes('<who>')) return place.includes('|') ? (place.match(/[\w-]+/g) ?? []) : [];
	const earlier = typed.slice(0, typed.lastIndexOf(',') + 1);
	return trustedKeysFrom(flags)
		.load()
		.lines.map(({name}) => earlier + name);
}

/** What may take the place of the word being typed, after the words before it. It is all read off the table of commands. */
export async function candidatesFor(
	before: readonly string[],
	typed: string,
	commands: readonly Command[],
): Promise<Candidates> {
	if (before.includes('--')) return 'files';
	const known: Flags = Object.assign({}, ...commands.map(({flags}) => flags));
	const words = before.map(word => toWord(word, known));
	const last = words.at(-1);
	const awaited = last?.text === undefined && last?.flag?.value ? words.pop() : undefined;
	const {input, values} = readWords(words);
	const command = commands.find(({name}) => name === input[0]) ?? commands[0];
	const flags = command?.flags ?? {};

	if (awaited) return valuesFor(flags[awaited.name ?? '']?.value ?? '', typed, values);
	if (typed.startsWith('-')) {
		const {flag, text} = toWord(typed, flags);
		if (!flag?.value || !typed.includes('=')) return Object.keys(flags).map(spell);
		const found = await valuesFor(flag.value, text ?? '', values);
		return found === 'files' ? found : found.map(each => typed.slice(0, typed.indexOf('=') + 1) + each);
	}

	if (input[0] === 'help') return input.length === 1 ? helpTopics(commands) : [];
	if (input.length === 0) {
		// The bus is asked only when no command fits, so that the commonest completion is instant.
		const names = [...commands.flatMap(({name}) => name || []), 'help'].filter(name => name.startsWith(typed));
		return names.length > 0 ? names : valuesFor('[target]', typed, values);
	}

	const places = command?.name ? (command.usage?.match(/\[[^\]]*\]\S*|\S+/g) ?? []) : [];
	const repeated = places.findLast(place => place.includes('...'));
	const place = places.filter(each => !each.startsWith('[--'))[input.length - 1] ?? repeated ?? '';
	if (place.includes('=folder') && typed.includes('=')) return 'files';
	return command?.names && place.includes('name') ? command.names() : valuesFor(place, typed, values);
}
