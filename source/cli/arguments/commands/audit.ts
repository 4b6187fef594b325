import {Failure} from '../../../library/protocol/failure.js';
import {define} from '../command.js';
import {badUsage} from '../help.js';
import {policyFlags, policyFrom, trustedKeysFrom, trustFlags} from '../trust-flags.js';
import {durationOf, notBlank} from '../values.js';

function sinceOf(value: string | undefined): number {
	if (value === undefined) return Number.NEGATIVE_INFINITY;
	const isDuration = /^\s*[\d.]/.test(value) && !/^\d{4}-/.test(value);
	if (isDuration) return Date.now() - (durationOf(value, '--since', {mostDays: 36_500}) ?? 0);
	const time = Date.parse(/T[\d:.]+$/.test(value) ? `${value}Z` : value);
	// Date.parse reads 31 February as a day in March.
	const day = value.slice(0, 10);
	if (/^\d{4}-\d\d-\d\d(?:T.+)?$/.test(value) && !Number.isNaN(time) && new Date(day).toISOString().startsWith(day))
		return time;
	throw new Failure('invalid', '--since must be a duration such as 7d, or a date such as 2026-01-31.');
}

export const audit = define({
	name: 'audit',
	usage: '[folder]',
	maxInput: 1,
	summary: "list what you have signed, or a team's receipts",
	about: `List the decisions and answers that were signed on this machine, oldest first.
With a folder, check each receipt file in it, and print a line for each request.
Neither needs a server.`,
	flags: {
		from: {...policyFlags.from, help: 'hold each request in the folder to these names or groups (repeatable)'},
		need: policyFlags.need,
		since: {value: '<when>', help: 'only from then on: 7d, 12h, or a UTC date or time'},
		...trustFlags,
		json: {help: 'an array with one object for each'},
	},
	examples: ['agent-console audit --since 7d', 'agent-console audit receipts/ --from @prod'],
	exitCodes: {
		0: 'listed, even if there was nothing',
		1: 'a file is invalid, or a request that nobody rejected does not meet --from',
		2: badUsage,
	},
	async run({input: [folder], flags}) {
		const options = {since: sinceOf(flags.since), trusted: trustedKeysFrom(flags), isJson: flags.json === true};
		const policy = flags.from || flags.need !== undefined ? policyFrom(flags) : undefined;
		if (folder !== undefined) {
			const {runAuditFolder} = await import('../../commands/audit-folder.js');
			return runAuditFolder({...options, folder: notBlank(folder, 'The folder'), policy});
		}

		if (policy) throw new Failure('invalid', '--from and --need are for a folder, as in: audit receipts/ --from @prod');
		return (await import('../../commands/audit.js')).runAudit(options);
	},
});
