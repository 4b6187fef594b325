import {Failure} from '../../../library/protocol/failure.js';
import {define} from '../command.js';
import {badUsage} from '../help.js';
import {listOf, quorumFlags, trustedKeysFrom} from '../trust-flags.js';
import {countOf} from '../values.js';

export const verify = define({
	name: 'verify',
	usage: '<file>',
	maxInput: 1,
	summary: 'check a saved receipt, with no server',
	about: 'Check a file that confirm --receipt wrote. It prints what was asked, who decided\nwhat, and when.',
	flags: {
		...quorumFlags,
		text: {value: '<text>', help: 'what must have been asked, exactly'},
		json: {help: 'the result as one object'},
	},
	examples: ['agent-console verify r.json --from alice,bob --text "Deploy build 42?"'],
	exitCodes: {0: 'it shows approval', 1: 'it does not', 2: badUsage},
	async run({input: [file], flags}) {
		if (file === undefined) throw new Failure('invalid', 'verify needs a file. See: agent-console verify --help');
		const options = {
			file,
			from: listOf(flags.from, '--from'),
			need: countOf(flags.need, '--need'),
			trusted: trustedKeysFrom(flags),
			text: flags.text,
			isJson: flags.json === true,
		};
		return (await import('../../commands/verify.js')).runVerify(options);
	},
});
