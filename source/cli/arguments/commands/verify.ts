import {Failure} from '../../../library/protocol/failure.js';
import {define} from '../command.js';
import {badUsage} from '../help.js';
import {policyFlags, policyFrom, trustedKeysFrom} from '../trust-flags.js';
import {durationOf} from '../values.js';

export const verify = define({
	name: 'verify',
	usage: '<file>',
	maxInput: Number.POSITIVE_INFINITY,
	summary: 'check a saved receipt, with no server',
	about: `Check a file that confirm --receipt wrote. It prints what was asked and by whom,
and who decided what. Both --from and the request's own terms must be met.`,
	flags: {
		...policyFlags,
		text: {value: '<text>', help: 'what must have been asked, exactly'},
		attach: {value: '<file>', isRepeatable: true, help: 'the request must have held exactly these files (repeatable)'},
		maxAge: {value: '<duration>', help: 'refuse an approval that is older than this'},
		json: {help: 'the result as one object'},
	},
	examples: ['agent-console verify r.json --from alice,bob --text "Deploy build 42?"'],
	exitCodes: {0: 'it shows approval', 1: 'it does not show approval', 2: badUsage},
	async run({input: [file, ...others], flags}) {
		// `verify receipts/*.json` works until the second receipt is saved.
		if (others.length > 0)
			throw new Failure(
				'invalid',
				'verify takes one file. To check many, run: agent-console audit <folder> --from <who>',
			);
		if (file === undefined) throw new Failure('invalid', 'verify needs a file. See: agent-console verify --help');
		const options = {
			file,
			policy: policyFrom(flags),
			trusted: trustedKeysFrom(flags),
			text: flags.text,
			attach: flags.attach,
			maxAgeMs: durationOf(flags.maxAge, '--max-age', {mostDays: 36_500}),
			isJson: flags.json === true,
		};
		return (await import('../../commands/verify.js')).runVerify(options);
	},
});
