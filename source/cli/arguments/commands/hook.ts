import {Failure} from '../../../library/protocol/failure.js';
import {define} from '../command.js';
import {connectionFlags} from '../connection-flags.js';
import {hookFlags} from '../hook-flags.js';

/** Whether a person is changing the settings, even with `--instal`. Otherwise a coding agent reads the answer. */
const isSetUp = (words: readonly string[]): boolean =>
	process.stdin.isTTY || words.some(word => /^--(?:un)?i[nstal]{4,}(?:=|$)/.test(word));

export const hook = define({
	name: 'hook',
	usage: '<claude|codex>',
	maxInput: 1,
	summary: 'have Claude Code or Codex ask people first',
	about: `Have Claude Code or Codex, in its own terminal, ask people on the bus. With
--gate, the tools that you name run only after a signed approval. With
--prompts, whatever the agent would ask you is asked in your console.`,
	notes: `Without --install or --uninstall, this is the hook itself: it reads one event on
stdin, asks as confirm does, and prints the agent's answer.`,
	flags: {...hookFlags, ...connectionFlags},
	examples: [
		"agent-console hook claude --install --from @prod --gate Bash --only 'git push'",
		'agent-console hook codex --install --from alice --prompts',
		'agent-console hook claude --uninstall',
	],
	exitCodes: {
		0: 'done; as a hook, whatever the answer is',
		1: '--install: it is written, but a setting keeps the agent from running it',
		2: '--install or --uninstall: bad usage, file or setting',
		3: '--install: the server cannot be reached, or denies a permission',
	},
	async run({input: [name], flags}) {
		if (flags.install || flags.uninstall) return (await import('../../commands/hook/install.js')).setUp(name, flags);
		if (process.stdin.isTTY)
			throw new Failure('invalid', 'To add the hook to a coding agent, give --install. See: agent-console hook --help');
		return (await import('../../commands/hook.js')).runHook(name, flags);
	},
	async onBadUsage(failure, words) {
		if (isSetUp(words)) throw failure;
		const isPrompts = words.includes('--prompts') && !words.some(word => word.startsWith('--gate'));
		return (await import('../../commands/hook.js')).answerFailure(failure, isPrompts);
	},
});
