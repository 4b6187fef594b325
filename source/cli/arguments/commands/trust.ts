import {Failure} from '../../../library/protocol/failure.js';
import {define} from '../command.js';
import {badUsage} from '../help.js';
import {trustedKeysFrom, trustFlags} from '../trust-flags.js';

export const trust = define({
	name: 'trust',
	usage: '[<name> <key>]',
	maxInput: Number.POSITIVE_INFINITY,
	summary: 'trust a key, or list those you trust',
	about: `Trust a public key under a name, or with no arguments list the trusted keys.
A bare name is a person, and stands for the addresses human/<name>/*. A name
with slashes is one address.`,
	notes: `A name that starts with @ is a group, for --from and --allow. Give its members
in place of the key, after "2 of" if not all must approve. A key of - makes a
name known to --for, and trusts nothing.

In --server-config, the members of @askers, such as CI, may only ask people.
Those of @agent-callers may also prompt agents, and those of @official-agents
get the shared inbox that Synadia's SDKs need.`,
	flags: {
		retire: {value: '<key>', help: 'stop trusting a lost or replaced key; audit still counts its past decisions'},
		remove: {value: '<who>', help: 'remove a stolen key, a group, or a name with all its keys'},
		serverConfig: {help: 'print the nats-server users and permissions for everyone in the list'},
		kept: {help: 'with --server-config, add the wider rights that kept replies need'},
		...trustFlags,
	},
	examples: [
		'agent-console trust alice "$(cat alice.pub)"',
		'agent-console trust @prod 2 of alice bob carol',
		'agent-console trust --remove alice',
		'agent-console trust --server-config > team.conf',
	],
	exitCodes: {0: 'done', 2: badUsage},
	async run({input, flags}) {
		const changes = [input[0], flags.remove, flags.retire].filter(each => each !== undefined).length;
		if (flags.serverConfig || flags.kept) {
			if (!flags.serverConfig) throw new Failure('invalid', '--kept goes with --server-config.');
			if (changes > 0)
				throw new Failure('invalid', 'Change the list first, and then run trust --server-config by itself.');
			return (await import('../../commands/trust.js')).printServerConfig(trustedKeysFrom(flags), flags.kept === true);
		}

		const isWhole = input.length === 2 || (input.length > 2 && input[0]?.startsWith('@'));
		if (changes > 1 || (input.length > 0 && !isWhole)) {
			throw new Failure(
				'invalid',
				'Give a name and a key, a group and its members, or --retire or --remove alone. See: agent-console trust --help',
			);
		}

		return (await import('../../commands/trust.js')).runTrust(trustedKeysFrom(flags), input, flags);
	},
});
