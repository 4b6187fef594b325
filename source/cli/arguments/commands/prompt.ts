import {Failure} from '../../../library/protocol/failure.js';
import {define} from '../command.js';
import {aboutTargets, callExitCodes} from '../help.js';
import {replyFlags, replyOptions} from '../reply-flags.js';
import {traceFlag, traceFrom} from '../trace-flag.js';
import {notBlank} from '../values.js';

function settingOf(text: string): [string, string] {
	const [, option, value] = /^([^=]+)=(.+)$/.exec(text) ?? [];
	if (option && value) return [option, value];
	throw new Failure('invalid', '--set takes an option and a value, as in: --set model=sonnet');
}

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
		conversation: {value: '<name>', help: 'have the agent remember earlier prompts that had this name'},
		set: {
			value: '<option>=<value>',
			isRepeatable: true,
			help: "choose a coding agent's mode, model or effort (repeatable)",
		},
		noStdin: {help: 'send only the text, and leave piped input unread'},
		detach: {help: 'print a call ID once the agent has the prompt, and leave the reply for resume'},
		...traceFlag,
		...replyFlags,
	},
	examples: [
		'agent-console prompt cc/alice/api "Summarise this" --attach notes.md',
		'git diff | agent-console prompt reviewer "Review this" > review.md',
		'agent-console prompt human/alice/laptop "Deploy?" --expect yes && ./deploy',
	],
	exitCodes: callExitCodes,
	async run({input: [target, text], flags}) {
		if (target === undefined) throw new Failure('invalid', 'prompt needs a target. See: agent-console prompt --help');
		if (flags.detach && (flags.expect ?? flags.answer ?? flags.saveTo) !== undefined) {
			throw new Failure('invalid', '--detach reads no reply. Give --expect, --answer and --save-to to resume instead.');
		}

		const options = {
			...replyOptions(flags),
			target: notBlank(target, 'The target'),
			text: notBlank(text, 'The text'),
			readsStdin: !flags.noStdin,
			attach: flags.attach ?? [],
			conversation: notBlank(flags.conversation, '--conversation'),
			set: flags.set && Object.fromEntries(flags.set.map(settingOf)),
			detaches: flags.detach === true,
			trace: traceFrom(flags),
		};
		return (await import('../../commands/prompt.js')).runPrompt(options);
	},
});
