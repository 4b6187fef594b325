import type {Requirement} from '../../../core/fleet/health.js';
import {Failure} from '../../../library/protocol/failure.js';
import {define} from '../command.js';
import {scriptFlags, scriptOptions} from '../connection-flags.js';
import {aboutFilters, badUsage, unreachable} from '../help.js';
import {trustedKeysFrom, trustFlags} from '../trust-flags.js';
import {countOf, durationOf, notBlank} from '../values.js';
import {stuckFlags} from './ps.js';

function requirementOf(value: string): Requirement {
	const [, filter = value, number] = /^(.*)=([^=]*)$/s.exec(value) ?? [];
	return {
		filter: notBlank(filter, 'The filter of --require'),
		instances: countOf(number, 'The number after "=" in --require') ?? 1,
	};
}

function percentOf(value: string | undefined): number | undefined {
	if (value === undefined) return undefined;
	const percent = Number.parseFloat(value);
	if (/^\d*\.?\d+%?$/.test(value) && percent <= 100) return percent;
	throw new Failure('invalid', '--max-errors must be a percentage from 0 to 100, such as 5 or 0.5.');
}

export const health = define({
	name: 'health',
	usage: '[filter]',
	maxInput: 1,
	summary: 'check that the fleet is there and well',
	about: `Check the agents that match the filter, and print a line for each thing that is
wrong. One of them must answer, and none may be stuck or have failed its last
five prompts.`,
	notes: `${aboutFilters}
Errors are those that an agent counts itself. The official Python and TypeScript
SDKs do not count a failed reply.`,
	flags: {
		require: {
			value: '<filter>[=<n>]',
			isRepeatable: true,
			help: 'at least n instances must match, or one (repeatable)',
		},
		maxErrors: {value: '<percent>', help: 'no address may have failed more of its prompts'},
		...stuckFlags,
		presenceOnly: {help: 'pass an agent that is stuck or keeps failing'},
		...trustFlags,
		...scriptFlags('the result as one object'),
	},
	examples: ['agent-console health --require worker=3 --require human/', 'agent-console health alice --max-errors 5'],
	exitCodes: {0: 'healthy', 1: 'not healthy', 2: badUsage, 3: unreachable},
	async run({input: [filter], flags}) {
		if (flags.presenceOnly && flags.stuckAfter !== undefined) {
			throw new Failure('invalid', 'Give --presence-only or --stuck-after, and not both.');
		}

		const options = {
			...scriptOptions(flags),
			filter: notBlank(filter, 'The filter'),
			required: (flags.require ?? []).map(requirementOf),
			maxErrorPercent: percentOf(flags.maxErrors),
			checksWork: !flags.presenceOnly,
			stuckAfterMs: durationOf(flags.stuckAfter, '--stuck-after'),
			trusted: trustedKeysFrom(flags),
		};
		return (await import('../../commands/health.js')).runHealth(options);
	},
});
