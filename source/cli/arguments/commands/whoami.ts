import {define} from '../command.js';
import {scriptFlags, scriptOptions} from '../connection-flags.js';
import {badUsage} from '../help.js';

export const whoami = define({
	name: 'whoami',
	maxInput: 0,
	summary: 'show the connection and its identity',
	about: `Show the server, TLS and your agent ID, and whether prompts are signed. If they
are not, say why and what would mend it.`,
	flags: scriptFlags('one object'),
	examples: ['agent-console whoami --context prod', 'agent-console whoami --nkey alice.nk --sender-identity signed'],
	exitCodes: {
		0: 'connected',
		2: `${badUsage}; --sender-identity signed cannot be met`,
		3: 'the server cannot be reached, or refuses the login',
	},
	async run({flags}) {
		const options = scriptOptions(flags);
		return (await import('../../commands/whoami.js')).runWhoami(options);
	},
});
