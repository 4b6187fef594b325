import {define} from '../command.js';
import {scriptFlags, scriptOptions} from '../connection-flags.js';
import {aboutFilters, badUsage, unreachable} from '../help.js';

export const watch = define({
	name: 'watch',
	usage: '[filter]',
	maxInput: 1,
	summary: 'follow agents as they come and go',
	about: `Print a line whenever an instance turns online, late, offline or unknown. It
runs until interrupted, and reconnects for as long as it takes.`,
	notes: aboutFilters,
	flags: scriptFlags('one object per line'),
	examples: ['agent-console watch human/', `agent-console watch --json | jq 'select(.event == "offline")'`],
	exitCodes: {0: 'interrupted, or the reader closed the pipe', 2: badUsage, 3: unreachable},
	async run({input: [filter = ''], flags}) {
		const options = {...scriptOptions(flags), filter};
		return (await import('../../commands/watch.js')).runWatch(options);
	},
});
