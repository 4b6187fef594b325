import {defaultDecisionMs} from '../../../library/protocol/durations.js';
import {Failure} from '../../../library/protocol/failure.js';
import {define} from '../command.js';
import {scriptFlags, scriptOptions} from '../connection-flags.js';
import {badUsage, unreachable} from '../help.js';
import {traceFlag, traceFrom} from '../trace-flag.js';
import {askingFlags, policyFlags, policyFrom, signingKeyFrom, trustedKeysFrom} from '../trust-flags.js';
import {durationOf, notBlank} from '../values.js';

export const confirm = define({
	name: 'confirm',
	usage: '<text>',
	maxInput: 1,
	summary: 'ask people for a signed approval',
	about: `Ask people to approve something, and exit 0 only once enough of them have signed
their approval. One rejection ends it. A person who is offline is asked when
they appear.`,
	notes: `Piped or redirected input is attached, as a file called stdin, and people sign
it with the text.`,
	flags: {
		...policyFlags,
		within: {value: '<duration>', help: 'give up after, say, 90s, 15m or 2d (default 1h)'},
		attach: {value: '<file>', isRepeatable: true, help: 'send a file or a pipe, or - to demand stdin (repeatable)'},
		noStdin: {help: 'leave piped input unread'},
		receipt: {value: '<file>', help: 'save the signed decisions for verify, in this file or folder'},
		...askingFlags,
		...traceFlag,
		...scriptFlags('the result as one object'),
	},
	examples: [
		'agent-console confirm "Deploy build 42?" --from alice && ./deploy',
		'git diff | agent-console confirm "Apply?" --from @prod --receipt r.json',
	],
	exitCodes: {0: 'approved', 1: 'rejected', 2: badUsage, 3: unreachable, 4: 'not decided in time'},
	async beforeChecks({receipt}) {
		if (receipt) (await import('../../../core/approvals/receipt-files.js')).setEarlierReceiptAside(receipt);
	},
	async run({input: [text], flags}) {
		if (text === undefined) throw new Failure('invalid', 'confirm needs a question. See: agent-console confirm --help');
		const options = {
			...scriptOptions(flags),
			text: notBlank(text, 'The question'),
			policy: policyFrom(flags),
			askingKey: signingKeyFrom(flags, process.env)?.user,
			trusted: trustedKeysFrom(flags),
			withinMs: durationOf(flags.within, '--within') ?? defaultDecisionMs,
			attach: flags.attach ?? [],
			readsStdin: !flags.noStdin,
			receipt: notBlank(flags.receipt, '--receipt'),
			notify: notBlank(flags.notify, '--notify'),
			trace: traceFrom(flags),
		};
		return (await import('../../commands/confirm.js')).runConfirm(options);
	},
});
