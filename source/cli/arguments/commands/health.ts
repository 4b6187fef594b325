import type {Requirement} from '../../../core/fleet/health.js';
import {Failure} from '../../../library/protocol/failure.js';
import {define} from '../command.js';
import {scriptFlags, scriptOptions} from '../connection-flags.js';
import {aboutFilters, badUsage, unreachable} from '../help.js';
import {countOf, notBlank} from '../values.js';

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
wrong. With no rule, it is enough that one of them answers.`,
	notes: `${aboutFilters}
Errors are those that an agent counts itself. The official Python and TypeScript
SDKs do not count a failed reply.`,
	flags: {
		require: {
			value: '<filter>[=<n>]',
			isRepeatable: true,
			help: 'at least n instances must match, or one\n(repeatable)',
		},
		maxErrors: {value: '<percent>', help: 'no address may have failed more of its prompts'},
		...scriptFlags('the result as one object'),
	},
	examples: ['agent-console health --require worker=3 --require human/', 'agent-console health alice --max-errors 5'],
	exitCodes: {0: 'healthy', 1: 'not healthy', 2: badUsage, 3: unreachable},
	async run({input: [filter], flags}) {
		const options = {
			...scriptOptions(flags),
			filter: notBlank(filter, 'The filter'),
			required: (flags.require ?? []).map(requirementOf),
			maxErrorPercent: percentOf(flags.maxErrors),
		};
		return (await import('../../commands/health.js')).runHealth(options);
	},
});
