import {Failure} from '../../../library/protocol/failure.js';
import {nearMiss} from '../../../library/protocol/near-miss.js';
import type {WantedAgent} from '../../commands/run/choose.js';
import {agentNames, loadAgents} from '../agents.js';
import {didYouMean} from '../arguments.js';
import {define} from '../command.js';
import {runningAgent} from '../running-agent.js';
import {notBlank} from '../values.js';

async function wantedAgentOf(word: string): Promise<WantedAgent> {
	const {agentNamed, agentNames: names} = await loadAgents();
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

async function wantedProgramOf(
	[program, ...args]: readonly string[],
	{acp, mode}: {acp?: boolean; mode?: string},
): Promise<WantedAgent[]> {
	const example = 'as in: agent-console run --acp -- goose acp';
	if (acp && program) return [{kind: (await loadAgents()).kindOf([program, ...args]), folder: '.', mode}];
	if (acp) throw new Failure('invalid', `--acp needs a program after --, ${example}`);
	if (program === undefined && mode === undefined) return [];
	throw new Failure('invalid', `${program === undefined ? '--mode' : 'A program'} goes with --acp, ${example}`);
}

/** Whoever attaches can answer an agent's questions, so an agent must not. */
async function refuseAgents(): Promise<void> {
	const agent = await runningAgent({title: 'an agent', marks: ['AGENT_CONSOLE_PROCESS']});
	if (agent) throw new Failure('invalid', `Only a person may use run, and ${agent}. Use a terminal of your own.`);
}

export const run = define({
	name: 'run',
	usage: '[name[=folder]...]',
	takesRest: true,
	names: agentNames,
	maxInput: Number.POSITIVE_INFINITY,
	summary: 'work with your coding agents',
	about: `Open the console with coding agents in it: claude, codex, gemini or opencode.
With no names, it starts all of those that are installed. Each works in this
folder, or in the one after its =. It asks before it changes anything, unless
you, or settings that you trust, have allowed that.`,
	notes: `It needs no set-up, and uses none of your NATS settings. The agents work on if
the terminal closes, and run in the same folder brings you back to them.`,
	flags: {
		acp: {help: 'start the program after --, which speaks the Agent Client Protocol'},
		mode: {value: '<id>', help: "that program's mode (default: the one that asks)"},
		task: {value: '<prompt>', help: "start a task in the background, and print its worktree's path"},
		setup: {value: '<command>', help: "from now on, run this in each new task's worktree ('' for none)"},
		notify: {value: '<command>', help: 'with no console attached, run this for each question and ended turn'},
		list: {help: 'list the work that goes on in the background, in every project'},
		json: {help: 'with --list: an array of folder, agent, state and seconds'},
		stop: {help: "end this project's work"},
	},
	examples: [
		'agent-console run',
		'agent-console run claude gemini',
		'agent-console run claude=api codex=web',
		'agent-console run --acp -- goose acp',
		'agent-console run --task "fix the login redirect" codex',
		'agent-console run --list',
	],
	exitCodes: {
		0: 'you quit, another console took over, or a task has its prompt',
		2: 'bad usage, no terminal, a missing agent, or a coding agent ran it',
		3: 'the background process does not answer',
	},
	async run({input, rest, flags}) {
		const wanted = [...(await Promise.all(input.map(wantedAgentOf))), ...(await wantedProgramOf(rest, flags))];
		if (process.platform === 'win32')
			throw new Failure('invalid', 'run needs process groups, which Windows lacks. Use WSL.');
		await refuseAgents();
		const {list, stop, json} = flags;
		const notify = notBlank(flags.notify, '--notify');
		const {setup} = flags;
		const task = notBlank(flags.task, '--task');
		if (
			[list, stop, wanted.length > 0 || notify || task || setup !== undefined].filter(Boolean).length > 1 ||
			(json && !list)
		) {
			throw new Failure('invalid', '--list and --stop each go alone, and --json goes with --list.');
		}

		if (list) return (await import('../../commands/run/work.js')).listWork({isJson: json === true});
		if (stop) return (await import('../../commands/run/work.js')).stopWork();
		if (task !== undefined || setup !== undefined) {
			const {keepSetUp, runTask} = await import('../../commands/run/task.js');
			if (setup !== undefined) await keepSetUp(setup);
			if (task !== undefined) return runTask(wanted, task, notify);
			if (!process.stdin.isTTY) return 0;
		}

		return (await import('../../commands/run.js')).runAgents(wanted, {notify});
	},
});
