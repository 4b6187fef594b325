import {Failure} from '../../../library/protocol/failure.js';
import {define} from '../command.js';
import {scriptFlags, scriptOptions} from '../connection-flags.js';
import {badUsage, unreachable} from '../help.js';
import {listOf, quorumFlags, trustedKeysFrom} from '../trust-flags.js';
import {countOf, durationOf, notBlank} from '../values.js';

export const confirm = define({
	name: 'confirm',
	usage: '<text>',
	maxInput: 1,
	summary: 'ask people for a signed approval',
	about: `Ask people to approve something, and exit 0 only once enough of them have signed
their approval. One rejection ends it. A person who is offline is asked when
they appear.`,
	flags: {
		...quorumFlags,
		within: {value: '<duration>', help: 'give up after, say, 90s, 15m or 2d (default 1h)'},
		attach: {value: '<file>', isRepeatable: true, help: 'send a file with the question (repeatable)'},
		receipt: {value: '<file>', help: 'save the signed decisions, for verify'},
		...scriptFlags('the result as one object'),
	},
	examples: [
		'agent-console confirm "Deploy build 42?" --from alice && ./deploy',
		'agent-console confirm "Deploy?" --from alice,bob --need 1 --receipt r.json',
	],
	exitCodes: {0: 'approved', 1: 'rejected', 2: badUsage, 3: unreachable, 4: 'not decided in time'},
	async run({input: [text], flags}) {
		if (text === undefined) throw new Failure('invalid', 'confirm needs a question. See: agent-console confirm --help');
		const options = {
			...scriptOptions(flags),
			text: notBlank(text, 'The question'),
			from: listOf(flags.from, '--from'),
			need: countOf(flags.need, '--need'),
			trusted: trustedKeysFrom(flags),
			withinMs: durationOf(flags.within, '--within') ?? 3_600_000,
			attach: flags.attach ?? [],
			receipt: flags.receipt,
		};
		return (await import('../../commands/confirm.js')).runConfirm(options);
	},
});
