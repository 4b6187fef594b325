import {Failure} from '../../../library/protocol/failure.js';
import {define} from '../command.js';
import {scriptFlags, scriptOptions} from '../connection-flags.js';
import {badUsage, unreachable} from '../help.js';
import {countOf, durationOf, sizeOf} from '../values.js';

export const keep = define({
	name: 'keep',
	usage: '[on|off]',
	maxInput: 1,
	summary: 'keep replies on the server',
	about: `Have JetStream keep the replies to this login's prompts, so that a long job
outlives a disconnect or the terminal. With no argument, show the state.
"off" deletes the stream, and every reply in it.`,
	flags: {
		for: {value: '<duration>', help: 'with on: how long to keep them (default 7d)'},
		max: {value: '<size>', help: 'with on: how much (default 1GB, or what fits)'},
		replicas: {value: '<n>', help: 'with on: copies (default: the fewest allowed)'},
		login: {value: '<key or user>', help: "for an operator: another login's stream"},
		yes: {help: 'with off: do not ask first'},
		...scriptFlags('the state as one object'),
	},
	examples: ['agent-console keep on --for 30d --max 5GB', 'agent-console keep off --yes'],
	exitCodes: {0: 'done', 1: 'you said no', 2: `${badUsage}, or no JetStream`, 3: unreachable},
	async run({input: [action], flags}) {
		const hasLimits = (flags.for ?? flags.max ?? flags.replicas) !== undefined;
		if ((action !== undefined && action !== 'on' && action !== 'off') || (hasLimits && action !== 'on')) {
			throw new Failure(
				'invalid',
				'Say keep on, keep off or just keep. Limits go with on. See: agent-console keep --help',
			);
		}

		const limits = {
			forMs: durationOf(flags.for, '--for', {mostDays: 3650}),
			maxBytes: sizeOf(flags.max, '--max'),
			replicas: countOf(flags.replicas, '--replicas'),
		};
		const options = {...scriptOptions(flags), action, limits, login: flags.login, isSure: flags.yes === true} as const;
		return (await import('../../commands/keep.js')).runKeep(options);
	},
});
