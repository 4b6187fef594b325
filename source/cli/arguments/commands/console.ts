import type {Arguments} from '../arguments.js';
import {define} from '../command.js';
import {connectionFlags, optionsFromFlags} from '../connection-flags.js';
import {aboutTargets, callExitCodes} from '../help.js';
import {hostFlags, hostSettingsFrom} from '../host-flags.js';
import {needTerminal, notBlank} from '../values.js';

export const consoleFlags = {
	noHistory: {help: 'keep no conversations or drafts on disk'},
	...hostFlags,
	...connectionFlags,
};

export async function openConsole({input, flags}: Arguments<typeof consoleFlags>, isHosting = false): Promise<number> {
	const options = {
		connect: optionsFromFlags(flags),
		host: hostSettingsFrom(flags, process.env),
		target: notBlank(input[0], 'The target'),
		keepsHistory: !flags.noHistory,
		isHosting,
	};
	needTerminal();
	return (await import('../../commands/console.js')).runConsole(options);
}

export const bare = define({
	name: '',
	usage: '[target]',
	maxInput: 1,
	summary: 'open the console',
	about: 'A terminal console for AI agents on NATS. Each command has its own --help.',
	notes: aboutTargets,
	flags: consoleFlags,
	examples: [
		'agent-console demo',
		'agent-console --context prod claude-code/alice/api',
		'agent-console prompt human/alice/laptop "Deploy?" --expect yes && ./deploy',
	],
	exitCodes: callExitCodes,
	run: openConsole,
});
