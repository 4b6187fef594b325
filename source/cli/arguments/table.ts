import {Failure} from '../../library/protocol/failure.js';
import {connectionFlags, optionsFromFlags} from './connection-flags.js';
import {help} from './help.js';
import {type Flags, notBlank, secondsOf, textOf, textsOf} from './values.js';

export type FlagSpec = ({type: 'string'} | {type: 'boolean'}) & {shortFlag?: string; isMultiple?: boolean};

export type Command = {
	/** Empty for the bare command. */
	readonly name: string;
	readonly help: string;
	readonly flags: Readonly<Record<string, FlagSpec>>;
	readonly maxInput: number;
	/** Checks the values, and only then loads the command's code. */
	run(input: readonly string[], flags: Flags): Promise<number>;
};

const text = {type: 'string'} as const;
const texts = {type: 'string', isMultiple: true} as const;
const onOff = {type: 'boolean'} as const;
const hostFlags = {owner: text, name: text, description: text, minSenderTrust: text, allow: texts};
const consoleFlags = {...connectionFlags, ...hostFlags, heartbeat: text, answerWithin: text, history: onOff};
const scriptFlags = {...connectionFlags, json: onOff};

const connectOptions = (flags: Flags) => ({...optionsFromFlags(flags), name: 'agent-console'});
const scriptOptions = (flags: Flags) => ({connect: connectOptions(flags), isJson: flags.json === true});

function needTerminal(): void {
	if (process.stdin.isTTY && process.stdout.isTTY) return;
	throw new Failure(
		'invalid',
		'The console needs a terminal for both its input and its output.\n' +
			'In a script or a pipe, use agent-console list, watch, prompt or whoami. See: agent-console --help',
	);
}

async function openConsole(target: string | undefined, flags: Flags, isHosting: boolean): Promise<number> {
	const connect = connectOptions(flags);
	const host = (await import('./host-flags.js')).hostSettingsFrom(flags, process.env);
	notBlank(target, 'The target');
	needTerminal();
	const {runConsole} = await import('../commands/console.js');
	return runConsole({connect, target, keepsHistory: flags.history !== false, host, isHosting});
}

async function openDemo(): Promise<number> {
	needTerminal();
	return (await import('../commands/demo.js')).runDemo();
}

async function sendPrompt([target, promptText]: readonly string[], flags: Flags): Promise<number> {
	if (target === undefined) throw new Failure('invalid', 'prompt needs a target. See: agent-console prompt --help');
	const options = {
		...scriptOptions(flags),
		target: notBlank(target, 'The target'),
		text: notBlank(promptText, 'The text'),
		attach: textsOf(flags.attach),
		saveTo: textOf(flags.saveTo),
		answer: notBlank(textOf(flags.answer), '--answer'),
		expect: notBlank(textOf(flags.expect), '--expect'),
		idleTimeoutSeconds: secondsOf(flags.idleTimeout, '--idle-timeout', {isWhole: false}),
	};
	return (await import('../commands/prompt.js')).runPrompt(options);
}

const define = (name: keyof typeof help, flags: Command['flags'], maxInput: number, run: Command['run']): Command => ({
	name,
	help: help[name],
	flags,
	maxInput,
	run,
});

export const consoleCommand = define('', consoleFlags, 1, ([target], flags) => openConsole(target, flags, false));

export const commands: readonly Command[] = [
	define('host', consoleFlags, 1, ([target], flags) => openConsole(target, flags, true)),
	define('demo', {}, 0, openDemo),
	define('list', scriptFlags, 1, async ([filter = ''], flags) => {
		const options = {...scriptOptions(flags), filter};
		return (await import('../commands/list.js')).runList(options);
	}),
	define('watch', scriptFlags, 1, async ([filter = ''], flags) => {
		const options = {...scriptOptions(flags), filter};
		return (await import('../commands/watch.js')).runWatch(options);
	}),
	define(
		'prompt',
		{...scriptFlags, attach: texts, saveTo: text, answer: text, expect: text, idleTimeout: text},
		2,
		sendPrompt,
	),
	define('whoami', scriptFlags, 0, async (_input, flags) => {
		const options = scriptOptions(flags);
		return (await import('../commands/whoami.js')).runWhoami(options);
	}),
];
