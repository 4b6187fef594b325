import {Failure} from '../../../library/protocol/failure.js';
import {define} from '../command.js';

export const completion = define({
	name: 'completion',
	usage: 'bash|zsh|fish',
	maxInput: 1,
	takesRest: true,
	summary: "print a shell's script for the Tab key",
	about: `Print the script with which a shell completes commands, flags, contexts, trusted
names and groups, and the addresses of running agents.`,
	flags: {},
	examples: [
		'eval "$(agent-console completion bash)"   # in ~/.bashrc',
		'eval "$(agent-console completion zsh)"    # in ~/.zshrc, after compinit',
		'agent-console completion fish | source    # in ~/.config/fish/config.fish',
	],
	exitCodes: {0: 'printed', 2: 'bad usage'},
	async run({input: [shell], rest}, commands) {
		if (shell !== 'bash' && shell !== 'zsh' && shell !== 'fish')
			throw new Failure('invalid', 'Name your shell: bash, zsh or fish. See: agent-console help completion');
		return (await import('../../commands/completion.js')).runCompletion(shell, rest, commands);
	},
});
