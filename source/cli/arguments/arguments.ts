import {parseArgs} from 'node:util';
import {Failure} from '../../library/protocol/failure.js';
import {type GivenFlag, readDirectly, readWithMeow} from './read-flags.js';
import {type Command, commands, consoleCommand, type FlagSpec} from './table.js';
import type {Flags} from './values.js';

type Option = {name: string; rawName: string; value?: string; inlineValue?: boolean};
type Invocation = {command: Command; input: string[]; flags: Flags};

const everywhere: Record<string, FlagSpec> = {
	help: {type: 'boolean', shortFlag: 'h'},
	version: {type: 'boolean', shortFlag: 'v'},
};

/** A command's flags, by the names that are typed. */
function spellingsOf({flags}: Command): Map<string, FlagSpec> {
	const spellings = new Map<string, FlagSpec>();
	for (const [key, spec] of Object.entries({...flags, ...everywhere})) {
		const name = key.replace(/[A-Z]/g, '-$&').toLowerCase();
		if (key !== 'history') spellings.set(name, spec);
		if (key === 'history' || key === 'context') spellings.set(`no-${name}`, {type: 'boolean'});
	}

	return spellings;
}

// A flag may come before its command, so telling values from words takes the flags of every command.
const allSpellings = new Map([consoleCommand, ...commands].flatMap(command => [...spellingsOf(command)]));

function tokenise(argv: readonly string[]) {
	const options = Object.fromEntries(
		[...allSpellings].map(([name, {type, shortFlag}]) => [name, shortFlag ? {type, short: shortFlag} : {type}]),
	);
	return parseArgs({args: [...argv], options, strict: false, tokens: true}).tokens;
}

// No message quotes a value or an argument, since any of them may be a password.
function misuse({name}: Command, problem: string): Failure {
	return new Failure('invalid', `${problem} See: agent-console ${name && `${name} `}--help`);
}

function whyUnknown(command: Command, {name, rawName}: Option): string {
	const owners = commands.filter(other => spellingsOf(other).has(name)).map(other => other.name);
	if (owners.length > 0) return `--${name} is not for ${command.name || 'the console'}, only for ${owners.join(', ')}.`;
	const shown = /^--(?:password|token)(?=.)/.exec(rawName)?.[0].concat('…') ?? /^-[a-z-]{0,30}/i.exec(rawName)?.[0];
	return `Unknown flag${shown === '-' ? '' : ` ${shown}`}. If it is text that starts with a dash, put -- before it.`;
}

/** meow may see only flags that are known to be good: it would print the values of any others, and exit. */
function check(command: Command, options: readonly Option[]): GivenFlag[] {
	const spellings = spellingsOf(command);
	return options.map((option, index) => {
		const {name, rawName, inlineValue} = option;
		const spec = spellings.get(name);
		if (!spec) throw misuse(command, whyUnknown(command, option));
		if (spec.type === 'boolean') {
			if (inlineValue) throw misuse(command, `--${name} takes no value.`);
			return {name};
		}

		const value = inlineValue && !rawName.startsWith('--') ? option.value?.replace(/^=/, '') : option.value;
		if (!value) throw misuse(command, `--${name} needs a value.`);
		if (!inlineValue && /^-./.test(value)) {
			throw misuse(command, `--${name} needs a value. Write one that starts with a dash as --${name}=<value>.`);
		}

		const isRepeated = options.findIndex(other => other.name === name) < index;
		if (isRepeated && (!spec.isMultiple || name === 'context')) throw misuse(command, `Give --${name} only once.`);
		return {name, value};
	});
}

export async function parseArguments(argv: readonly string[]): Promise<Invocation> {
	const tokens = tokenise(argv);
	const input = tokens.filter(token => token.kind === 'positional').map(token => token.value);
	const options: Option[] = tokens.filter(token => token.kind === 'option');
	// After `--`, even a command's name is a target.
	const mayBeNamed = tokens.find(token => token.kind !== 'option')?.kind === 'positional';
	if (mayBeNamed && input[0] === 'help') options.push({name: input.shift() ?? '', rawName: '--help'});
	const named = mayBeNamed ? commands.find(({name}) => name === input[0]) : undefined;
	if (named) input.shift();
	const command = named ?? consoleCommand;

	const read = command.name === 'prompt' ? readDirectly : readWithMeow;
	const flags = await read(check(command, options), {...command.flags, ...everywhere});
	if (input.length > command.maxInput && !flags.help) {
		const problem = named ? 'Too many arguments.' : 'Unknown command, or too many arguments.';
		throw misuse(command, `${problem} Put quotes around text that has spaces.`);
	}

	return {command, input, flags};
}
