import {Failure} from '../../../library/protocol/failure.js';
import {define} from '../command.js';
import {scriptFlags, scriptOptions} from '../connection-flags.js';
import {aboutTargets, callExitCodes} from '../help.js';
import {listOf, trustedKeysFrom, trustFlags} from '../trust-flags.js';
import {notBlank, secondsOf} from '../values.js';

export const prompt = define({
	name: 'prompt',
	usage: '<target> [text]',
	maxInput: 2,
	summary: 'send a prompt and print the reply',
	about: "Send a prompt. The reply's text goes to stdout, and everything else to stderr.",
	notes: `${aboutTargets}

Piped or redirected input follows the text, after a blank line. With no text, or
a text of -, stdin is the whole prompt.

If the agent asks a question, you answer on the terminal. With no terminal and
no --answer, the question is printed and the exit code is 4.

Ctrl+C cancels, where the agent supports that.`,
	flags: {
		attach: {value: '<file>', isRepeatable: true, help: 'send a file (repeatable)'},
		noStdin: {help: 'send only the text, and leave piped input unread'},
		saveTo: {value: '<folder>', help: 'save the files that the agent sends'},
		answer: {value: '<text>', help: 'answer every question with this text'},
		expect: {
			value: '<text>',
			help: 'exit 0 only if the whole reply is this text,\nignoring case and outer spaces, and a trusted key\nsigned it',
		},
		from: {value: '<who>', isRepeatable: true, help: "whose signature counts (default: the address's)"},
		unverified: {help: 'with --expect, accept whoever answers'},
		...trustFlags,
		idleTimeout: {value: '<s>', help: 'give up after this much silence (default 60)'},
		...scriptFlags('one event per line'),
	},
	examples: [
		'agent-console prompt cc/alice/api "Summarise this" --attach notes.md',
		'git diff | agent-console prompt reviewer "Review this" > review.md',
		'agent-console prompt human/alice/laptop "Deploy?" --expect yes && ./deploy',
	],
	exitCodes: callExitCodes,
	async run({input: [target, text], flags}) {
		if (target === undefined) throw new Failure('invalid', 'prompt needs a target. See: agent-console prompt --help');
		if ((flags.from || flags.unverified) && (flags.expect === undefined || (flags.from && flags.unverified))) {
			throw new Failure('invalid', '--from and --unverified each go with --expect, and not with each other.');
		}

		const options = {
			trusted: trustedKeysFrom(flags),
			from: listOf(flags.from, '--from'),
			needsProof: flags.expect !== undefined && !flags.unverified,
			...scriptOptions(flags),
			target: notBlank(target, 'The target'),
			text: notBlank(text, 'The text'),
			readsStdin: !flags.noStdin,
			attach: flags.attach ?? [],
			saveTo: flags.saveTo,
			answer: notBlank(flags.answer, '--answer'),
			expect: notBlank(flags.expect, '--expect'),
			idleTimeoutSeconds: secondsOf(flags.idleTimeout, '--idle-timeout', {isWhole: false}),
		};
		return (await import('../../commands/prompt.js')).runPrompt(options);
	},
});
