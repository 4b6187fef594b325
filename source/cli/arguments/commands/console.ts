import {Failure} from '../../../library/protocol/failure.js';
import {type Arguments, commandNear, didYouMean} from '../arguments.js';
import {define} from '../command.js';
import {connectionFlags, optionsFromFlags} from '../connection-flags.js';
import {aboutTargets, badUsage} from '../help.js';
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
		notify: notBlank(flags.notify, '--notify'),
		isHosting,
	};
	needTerminal();
	return (await import('../../commands/console.js')).runConsole(options);
}

export const bare = define({
	name: '',
	usage: '[target]',
	maxInput: 1,
	summary: 'with no command, open the console',
	about: 'Open the console: watch the fleet, and chat with any agent. ? lists its keys.',
	notes: aboutTargets,
	flags: consoleFlags,
	examples: ['agent-console', 'agent-console --context prod claude-code/alice/api'],
	exitCodes: {0: 'you quit', 2: `${badUsage}, or no terminal`},
	async run(given, commands) {
		const [target = ''] = given.input;
		const meant = commandNear(target, commands);
		if (meant && meant !== target) {
			const {agentsWithin} = await import('../../script/fleet.js');
			const found = await agentsWithin(5000, optionsFromFlags(given.flags), target);
			if (found.length === 0) throw new Failure('invalid', `No command or agent has that name. ${didYouMean(meant)}`);
		}

		return openConsole(given);
	},
});
