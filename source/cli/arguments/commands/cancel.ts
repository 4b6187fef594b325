import {Failure} from '../../../library/protocol/failure.js';
import {isListedId} from '../../../library/protocol/workload.js';
import {define} from '../command.js';
import {scriptFlags, scriptOptions} from '../connection-flags.js';
import {badUsage} from '../help.js';
import {notBlank} from '../values.js';

const refuse = (problem: string): Failure => new Failure('invalid', `${problem} See: agent-console cancel --help`);

export const cancel = define({
	name: 'cancel',
	usage: '<id>...',
	maxInput: Number.POSITIVE_INFINITY,
	summary: 'stop prompts that ps lists',
	about: `Stop running or queued prompts, by the IDs that ps shows. The first four or more
characters of an ID are enough.`,
	notes: `A cancel is signed, so log in with --nkey or --creds. A host obeys the prompt's
own sender, its own key, and those in its --operator.`,
	flags: {
		all: {help: 'give a target in place of IDs, and stop every prompt at that one agent'},
		...scriptFlags('an array with one object per prompt'),
	},
	examples: ['agent-console cancel 3fa9c1d2e4b5', 'agent-console cancel --all worker/ops/eu'],
	exitCodes: {
		0: 'the host confirmed that each has ended',
		1: 'refused',
		2: badUsage,
		3: 'the server, the host or the prompt was not found',
		4: 'told to stop, and the end is not confirmed',
	},
	async run({input, flags}) {
		if (input.length === 0) throw refuse('Give the IDs that ps shows, or --all <target>.');
		if (flags.all && input.length > 1) throw refuse('--all takes one target, and no IDs.');
		const [ids, target] = flags.all ? [[], notBlank(input[0], 'The target')] : [input, undefined];
		if (!ids.every(isListedId)) {
			throw refuse('An ID is 4 or more small letters and digits, as ps shows it. For an agent, use --all <target>.');
		}

		return (await import('../../commands/cancel.js')).runCancel({...scriptOptions(flags), ids, target});
	},
});
