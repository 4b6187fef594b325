import {Failure} from '../../library/protocol/failure.js';
import {nearMiss} from '../../library/protocol/near-miss.js';
import {type Flags, spell, type Values} from './flags.js';
import {readWords, toWord, type Word} from './read-words.js';

export type Syntax<F extends Flags = Flags> = {
	/** The command's name, which is empty for the console itself. */
	readonly name: string;
	readonly flags: F;
	readonly maxInput: number;
	/** The words after `--` are its `rest`. For other commands they are more input. */
	readonly takesRest?: boolean;
};

export type Arguments<F extends Flags = Flags> = {input: string[]; flags: Values<F>; rest: string[]};

export const didYouMean = (word: string): string => `Did you mean \`${word}\`?`;

const habits = new Map([
	['ls', 'list'],
	['version', '--version'],
]);

/** What a word in a command's place may stand for, by a slip or by a habit from other tools. */
export const commandNear = (word: string, commands: readonly Syntax[]): string | undefined =>
	habits.get(word) ?? nearMiss(word, [...commands.map(({name}) => name), 'help']);

// No message quotes a value or an argument, since any of them may be a password.
function whyUnknown({typed = '', text = '', name}: Word, command: Syntax, commands: readonly Syntax[]): string {
	if (name) {
		const owners = commands.filter(other => other.name && name in other.flags).map(other => other.name);
		return `${spell(name)} is not for ${command.name || 'the console'}, only for ${owners.join(', ')}.`;
	}

	// A long flag with one dash, such as -json, has been read as -j with a value.
	const meant = nearMiss(
		typed.startsWith('--') ? typed.slice(2) : typed.slice(1) + text,
		Object.keys(command.flags).map(each => spell(each).slice(2)),
	);
	const remedy = meant ? didYouMean(`--${meant}`) : 'If it is text that starts with a dash, put -- before it.';
	const shown =
		/^--(?:password|token|seed|jwt)(?=.)/.exec(typed)?.[0].concat('…') ?? /^-[a-z-]{0,30}/i.exec(typed)?.[0];
	return `Unknown flag${shown === '-' ? '' : ` ${shown}`}. ${remedy}`;
}

function whyTooMany({name, maxInput, takesRest}: Syntax, commands: readonly Syntax[]): string {
	if (name && maxInput === 0 && !takesRest) return `${name} takes no arguments.`;
	const remedy = takesRest ? 'Put -- before the program.' : 'Put quotes around text that has spaces.';
	return `${name || commands.length === 1 ? 'Too' : 'Unknown command, or too'} many arguments. ${remedy}`;
}

function problemOf(words: readonly Word[], command: Syntax, commands: readonly Syntax[]): string | undefined {
	for (const [index, word] of words.entries()) {
		if (!word.typed) continue;
		const {name = '', text} = word;
		const [flag, shown, next] = [command.flags[name], spell(name), words[index + 1]];
		if (!flag) return whyUnknown(word, command, commands);
		if (!flag.value && text !== undefined) return `${shown} takes no value.`;
		if (!flag.value) continue;
		if (text === undefined && next?.typed) {
			return `${shown} needs a value. Write one that starts with a dash as ${shown}=<value>.`;
		}

		// An unset shell variable must not quietly send us to another server, or as another user.
		if (!(text ?? next?.text)) return `${shown} needs a value.`;
		if (!flag.isRepeatable && words.findIndex(other => other.name === name) < index) return `Give ${shown} only once.`;
	}
}

/** Reads as much as it can, and gives what is wrong as `failure`. The first of `commands` is for a line that names none. */
export function readArguments<C extends Syntax>(
	argv: readonly string[],
	commands: readonly [C, ...C[]],
	program = 'agent-console',
): Arguments<C['flags']> & {command: C; failure?: Failure} {
	const end = argv.includes('--') ? argv.indexOf('--') : argv.length;
	// A flag may come before its command, so telling values from input takes the flags of every command.
	const known: Flags = Object.assign({}, ...commands.map(({flags}) => flags));
	const words = argv.slice(0, end).map(word => toWord(word, known));
	const {input, values} = readWords(words);
	if (input[0] === 'help') values.help = Boolean(input.shift());
	const named = commands.find(({name}) => name && name === input[0]);
	if (named) input.shift();
	const command = named ?? commands[0];
	const rest = argv.slice(end + 1);
	if (!command.takesRest) input.push(...rest.splice(0));

	const hasTooMany = input.length > command.maxInput && !values.help;
	const problem = problemOf(words, command, commands) ?? (hasTooMany && whyTooMany(command, commands));
	const meant = problem && !named && commandNear(input[0] ?? '', commands);
	const given = {command, input, flags: values as Values<C['flags']>, rest};
	if (!problem) return given;
	const help = `See: ${program} ${named ? `${named.name} ` : ''}--help`;
	return {
		...given,
		failure: new Failure('invalid', meant ? `Unknown command. ${didYouMean(meant)}` : `${problem} ${help}`),
	};
}

/** Like `readArguments`, and throws if the line is wrong. */
export function parseArguments<C extends Syntax>(
	argv: readonly string[],
	commands: readonly [C, ...C[]],
	program?: string,
) {
	const {failure, ...given} = readArguments(argv, commands, program);
	if (failure) throw failure;
	return given;
}
