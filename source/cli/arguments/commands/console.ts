import type {Arguments} from '../arguments.js';
import {define} from '../command.js';
import {connectionFlags, optionsFromFlags} from '../connection-flags.js';
import {aboutTargets, callExitCodes} from '../help.js';
import {hostFlags, hostSettingsFrom} from '../host-flags.js';
import {trustedKeysFrom, trustFlags} from '../trust-flags.js';
import {needTerminal, notBlank} from '../values.js';

export const consoleFlags = {
	noHistory: {help: 'keep no conversations or drafts on disk'},
	...trustFlags,
	...hostFlags,
	...connectionFlags,
};

export async function openConsole({input, flags}: Arguments<typeof consoleFlags>, isHosting = false): Promise<number> {
	const trusted = trustedKeysFrom(flags);
	const options = {
		trusted,
		connect: optionsFromFlags(flags),
		host: hostSettingsFrom(flags, process.env, trusted),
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
		'agent-console confirm "Deploy?" --from alice,bob && ./deploy',
	],
	exitCodes: callExitCodes,
	run: openConsole,
});
