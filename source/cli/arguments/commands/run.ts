import {agentNamed, kindOf, agentNames as names} from '../../../core/coding-agents/agents/known.js';
import {Failure} from '../../../library/protocol/failure.js';
import {nearMiss} from '../../../library/protocol/near-miss.js';
import type {WantedAgent} from '../../commands/run/choose.js';
import {didYouMean} from '../arguments.js';
import {define} from '../command.js';
import {notBlank} from '../values.js';

function wantedAgentOf(word: string): WantedAgent {
	const [, name = '', folder] = /^([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
	const kind = agentNamed(name);
	if (kind) return {kind, folder: notBlank(folder, `The folder of ${name}`) ?? '.'};
	// People also type a program's full name, such as claude-code.
	const meant = nearMiss(name, names) ?? names.find(each => name.toLowerCase().startsWith(each));
	const remedy = meant
		? didYouMean(meant)
		: 'For a folder, write claude=<folder>. For another agent, give --acp -- <program>.';
	throw new Failure('invalid', `run takes the names ${names.join(', ')}. ${remedy}`);
}

function wantedProgramOf(
	[program, ...args]: readonly string[],
	{acp, mode}: {acp?: boolean; mode?: string},
): WantedAgent[] {
	const example = 'as in: agent-console run --acp -- goose acp';
	if (acp && program) return [{kind: kindOf([program, ...args]), folder: '.', mode}];
	if (acp) throw new Failure('invalid', `--acp needs a program after --, ${example}`);
	if (program === undefined && mode === undefined) return [];
	throw new Failure('invalid', `${program === undefined ? '--mode' : 'A program'} goes with --acp, ${example}`);
}

export const run = define({
	name: 'run',
	usage: '[name[=folder]...] [--acp -- <program>]',
	takesRest: true,
	names,
	maxInput: Number.POSITIVE_INFINITY,
	summary: 'work with your coding agents',
	about: `Open the console with coding agents in it: claude, codex, gemini or opencode.
With no names, it starts all of those that are installed. Each works in this
folder, or in the one after its =, and asks before it changes anything.`,
	notes: `It needs no set-up, and uses none of your NATS settings. The same conversations
open the next time that you run it in this folder. Quitting ends the agents.`,
	flags: {
		acp: {help: 'start the program after --, which speaks the Agent Client Protocol'},
		mode: {value: '<id>', help: "that program's mode (default: the one that asks)"},
	},
	examples: [
		'agent-console run',
		'agent-console run claude gemini',
		'agent-console run claude=api codex=web',
		'agent-console run --acp -- goose acp',
	],
	exitCodes: {0: 'you quit', 2: 'bad usage, no terminal, or an agent that cannot start'},
	async run({input, rest, flags}) {
		const wanted = [...input.map(wantedAgentOf), ...wantedProgramOf(rest, flags)];
		if (process.platform === 'win32')
			throw new Failure('invalid', 'run needs process groups, which Windows lacks. Use WSL.');
		return (await import('../../commands/run.js')).runAgents(wanted);
	},
});
