import {define} from '../command.js';
import {scriptFlags, scriptOptions} from '../connection-flags.js';
import {badUsage} from '../help.js';
import {trustedKeysFrom, trustFlags} from '../trust-flags.js';

export const whoami = define({
	name: 'whoami',
	maxInput: 0,
	summary: 'show the connection and its identity',
	about: `Show the server, TLS and your agent ID, and whether prompts are signed. If they
are not, say why and what would mend it.`,
	notes: `With --save, settings that work become a NATS CLI context, which is selected if
none is. If you have no key list yet, it becomes a link to --trusted-keys.`,
	flags: {
		save: {value: '<name>', help: 'save these settings as a context, so that later commands need no flags'},
		...trustFlags,
		...scriptFlags('one object'),
	},
	examples: [
		'agent-console whoami --context prod',
		'agent-console whoami --nkey alice.nk --sender-identity signed',
		'agent-console whoami -s nats.example.com --nkey alice.nk --save team',
	],
	exitCodes: {
		0: 'connected',
		2: `${badUsage}; --sender-identity signed cannot be met`,
		3: 'the server cannot be reached, or refuses the login',
	},
	async run({flags}) {
		const options = {...scriptOptions(flags), saveAs: flags.save, trusted: trustedKeysFrom(flags)};
		return (await import('../../commands/whoami.js')).runWhoami(options);
	},
});
