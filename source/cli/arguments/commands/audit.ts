import {Failure} from '../../../library/protocol/failure.js';
import {define} from '../command.js';
import {badUsage} from '../help.js';
import {trustedKeysFrom, trustFlags} from '../trust-flags.js';
import {durationOf} from '../values.js';

function sinceOf(value: string | undefined): number {
	if (value === undefined) return Number.NEGATIVE_INFINITY;
	if (!/^\d{4}-\d\d-\d\d/.test(value)) return Date.now() - (durationOf(value, '--since', {mostDays: 36_500}) ?? 0);
	const time = Date.parse(/T[\d:.]+$/.test(value) ? `${value}Z` : value);
	// Date.parse reads 31 February as a day in March.
	const day = value.slice(0, 10);
	if (/^[\d-]+(?:T.+)?$/.test(value) && !Number.isNaN(time) && new Date(day).toISOString().startsWith(day)) return time;
	throw new Failure('invalid', '--since must be a duration such as 7d, or a date such as 2026-01-31.');
}

export const audit = define({
	name: 'audit',
	maxInput: 0,
	summary: 'list what you have signed',
	about:
		"List the decisions and answers that were signed on this machine, oldest first.\nIt reads the console's history, and needs no server.",
	flags: {
		since: {value: '<when>', help: 'only from then on: 7d, 12h, or a UTC date or time'},
		...trustFlags,
		json: {help: 'an array with one object for each'},
	},
	examples: ['agent-console audit --since 7d'],
	exitCodes: {0: 'listed, even if there was nothing', 2: badUsage},
	async run({flags}) {
		const options = {since: sinceOf(flags.since), trusted: trustedKeysFrom(flags), isJson: flags.json === true};
		return (await import('../../commands/audit.js')).runAudit(options);
	},
});
