import {Failure} from '../../../library/protocol/failure.js';
import {define} from '../command.js';
import {badUsage} from '../help.js';
import {trustedKeysFrom, trustFlags} from '../trust-flags.js';

export const trust = define({
	name: 'trust',
	usage: '[<name> <key>]',
	maxInput: 2,
	summary: 'trust a key, or list those you trust',
	about: `Trust a public key under a name, or with no arguments list the trusted keys.
A bare name is a person, and stands for the addresses human/<name>/*. A name
with slashes is one address.`,
	flags: {remove: {value: '<name>', help: "stop trusting all of this name's keys"}, ...trustFlags},
	examples: ['agent-console trust alice "$(cat alice.pub)"', 'agent-console trust --remove alice'],
	exitCodes: {0: 'done', 2: badUsage},
	async run({input, flags}) {
		if (input.length === 1 || (input.length > 0 && flags.remove)) {
			throw new Failure('invalid', 'Give a name and a key, or --remove and a name. See: agent-console trust --help');
		}

		const [name, key] = input;
		return (await import('../../commands/trust.js')).runTrust(trustedKeysFrom(flags), {
			name,
			key,
			remove: flags.remove,
		});
	},
});
