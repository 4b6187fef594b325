import {define} from '../command.js';
import {scriptFlags, scriptOptions} from '../connection-flags.js';
import {aboutFilters, badUsage, unreachable} from '../help.js';
import {trustedKeysFrom, trustFlags} from '../trust-flags.js';
import {durationOf} from '../values.js';

export const stuckFlags = {
	stuckAfter: {value: '<duration>', help: "how long a prompt may be silent (default: the host's)"},
};

export const ps = define({
	name: 'ps',
	usage: '[filter]',
	maxInput: 1,
	summary: 'list the running and queued prompts',
	about: `List the prompts that agents have open: who sent each, its age, and the time
since its last output. A prompt is running, queued, waiting for an answer, or
stuck, which means running and silent for too long.`,
	notes: aboutFilters,
	flags: {...stuckFlags, ...trustFlags, ...scriptFlags('an array with one object per prompt')},
	examples: ['agent-console ps', 'agent-console ps worker --stuck-after 2m'],
	exitCodes: {0: 'listed, even if there was nothing', 2: badUsage, 3: unreachable},
	async run({input: [filter = ''], flags}) {
		const stuckAfterMs = durationOf(flags.stuckAfter, '--stuck-after');
		const options = {...scriptOptions(flags), filter, stuckAfterMs, trusted: trustedKeysFrom(flags)};
		return (await import('../../commands/ps.js')).runPs(options);
	},
});
