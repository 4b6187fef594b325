import {define} from '../command.js';
import {scriptFlags, scriptOptions} from '../connection-flags.js';
import {aboutFilters, badUsage, unreachable} from '../help.js';

export const list = define({
	name: 'list',
	usage: '[filter]',
	maxInput: 1,
	summary: 'list the agents',
	about: 'List every agent instance that answers discovery.',
	notes: aboutFilters,
	flags: {
		stats: {help: 'add uptime, requests, errors and mean time'},
		...scriptFlags('an array with one object per instance'),
	},
	examples: ['agent-console list "cc alice"', "agent-console list --json | jq -r '.[].address'"],
	exitCodes: {0: 'listed, even if there was nobody', 2: badUsage, 3: unreachable},
	async run({input: [filter = ''], flags}) {
		const options = {...scriptOptions(flags), filter, hasStats: flags.stats === true};
		return (await import('../../commands/list.js')).runList(options);
	},
});
