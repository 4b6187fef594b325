import path from 'node:path';
import type {KnownAgent} from '../../../core/coding-agents/agents/kind.js';
import type {Approvers} from '../../../core/coding-agents/approvers.js';
import {Failure} from '../../../library/protocol/failure.js';
import {nearMiss} from '../../../library/protocol/near-miss.js';
import {toToken} from '../../../library/protocol/subjects.js';
import {agentNames, loadAgents} from '../agents.js';
import {define} from '../command.js';
import {connectionFlags, optionsFromFlags} from '../connection-flags.js';
import {spell, under, type Values} from '../flags.js';
import {badUsage, unreachable} from '../help.js';
import {hostSettingsFrom, knownOf, registrationFlags, tokenOf} from '../host-flags.js';
import {listOf, policyFlags, signingKeyFileFrom, trustedKeysFrom, trustFlags} from '../trust-flags.js';
import {countOf, durationOf, notBlank} from '../values.js';

const refuse = (problem: string): Failure => new Failure('invalid', `${problem} See: agent-console serve --help`);

const codingAgentFlags = under('Coding agents', {
	acp: {help: 'the program after -- speaks the Agent Client Protocol'},
	mode: {value: '<id>', help: "the agent's mode (default: the one that asks)"},
	trustFolder: {help: "trust this folder's own hooks, servers and rules, from now on"},
	passEnv: {value: '<name>', isRepeatable: true, help: "let Codex's commands see this variable (repeatable)"},
	allowAlways: {help: 'let a caller answer "always"'},
	approvers: {
		value: '<who>',
		isRepeatable: true,
		help: "who must approve its steps, in the caller's place (repeatable)",
	},
	need: policyFlags.need,
	receipts: {value: '<folder>', help: "save each of the approvers' decisions here"},
	budget: {value: '<amount>', help: 'refuse prompts once a day has cost this much'},
});

const deskFlags = under('Desks', {
	people: {value: '<who>', isRepeatable: true, help: 'be a desk that these names or groups answer for (repeatable)'},
	notify: {value: '<command>', help: 'run this as each request comes and ends, with JSON on stdin'},
});

/** A desk runs nothing, and its address is a person's. */
const notForDesks = ['concurrency', 'timeLimit', 'stuckAfter', 'agent'];

async function knownAgentOf(name: string | undefined, hasProgram: boolean): Promise<KnownAgent | undefined> {
	if (name === undefined) return undefined;
	const {agentNamed, agentNames: names} = await loadAgents();
	const known = agentNamed(name);
	if (known && hasProgram) throw refuse('Give a coding agent by name, or a program after --, not both.');
	if (known) return known;
	const meant = nearMiss(name, names);
	throw refuse(meant ? `Did you mean ${meant}?` : `Name one of ${names.join(', ')}. Put -- before the program.`);
}

function amountOf(value: string | undefined): number | undefined {
	if (value === undefined) return undefined;
	const amount = Number(/^\$?(\d*\.?\d+)$/.exec(value)?.[1]);
	if (amount > 0) return amount;
	throw refuse('--budget must be an amount above 0, such as 20 or 2.50.');
}

function variableOf(name: string): string {
	if (/^[a-z_]\w*$/i.test(name)) return name;
	throw refuse('--pass-env takes the name of a variable, with no value.');
}

function approversFrom(flags: Values<typeof codingAgentFlags>): Approvers | undefined {
	if (!flags.approvers) {
		const stray = ['need', 'receipts'].find(flag => flag in flags);
		if (stray) throw refuse(`${spell(stray)} goes with --approvers.`);
		return undefined;
	}

	if (flags.allowAlways) throw refuse('Give --approvers or --allow-always, and not both: approvers decide each step.');
	const policy = {from: listOf(flags.approvers, '--approvers'), need: countOf(flags.need, '--need')};
	return {policy, receipts: notBlank(flags.receipts, '--receipts')};
}

export const serve = define({
	name: 'serve',
	usage: '<name> | -- <program>',
	names: agentNames,
	maxInput: 1,
	takesRest: true,
	summary: 'host a coding agent, a program or a desk',
	about: `Put a coding agent on the bus, working in this folder: claude, codex, gemini or
opencode. It remembers each conversation, and asks before it changes anything,
unless settings that you trust allow that. Its log starts with what is unasked.

Or put any program there. Each prompt runs it once, with no shell. The prompt is
its stdin, and its stdout streams as the reply.

Or be a desk, which keeps each request in front of people until one answers.`,
	notes: `Variables that a plain program gets
  AGENT_ATTACHMENTS   a private folder with the prompt's files
  AGENT_OUTPUT        a folder for files to send back
  AGENT_SENDER        the sender's key, if it was verified
  AGENT_SENDER_NAME   that key's trusted name, if it has one
  AGENT_CONVERSATION  an ID for the sender's conversation, if it named one`,
	flags: {
		concurrency: {value: '<n>', help: 'how many prompts may run at once (default 1, and 4 for a coding agent)'},
		timeLimit: {value: '<duration>', help: 'end a run after, say, 90s or 15m (default: never)'},
		stuckAfter: {value: '<duration>', help: 'report a run as stuck once it is silent this long (default 10m)'},
		answerWithin: {
			value: '<duration>',
			help: "give up on a coding agent's step, or a desk's request, after this long (default 1h)",
		},
		...trustFlags,
		...codingAgentFlags,
		...deskFlags,
		...under('Registration', {
			agent: {value: '<token>', help: "the agent in your address (default: the program's)"},
			...registrationFlags,
			name: {value: '<token>', help: "the name in your address (default: this machine's, or a coding agent's folder)"},
			allowAnyone: {help: 'let anyone on the bus run the program'},
		}),
		...connectionFlags,
	},
	examples: [
		'agent-console serve claude --allow alice --nkey ~/agent.nk',
		'agent-console serve claude --allow @team --approvers @prod --nkey ~/agent.nk',
		'agent-console serve --acp --allow alice -- goose acp',
		'agent-console serve --agent shout --allow-anyone -- tr a-z A-Z',
		'agent-console serve --people @oncall --owner ops --name oncall --allow-anyone',
	],
	exitCodes: {2: `${badUsage}, or a program that cannot be run`, 3: unreachable},
	async run({input: [name], rest, flags}) {
		if (process.platform === 'win32') throw refuse('serve needs process groups, which Windows lacks. Use WSL.');
		const known = await knownAgentOf(name, rest.length > 0);
		const [program, ...args] = known?.command ?? rest;
		if (flags.people && program !== undefined) throw refuse('A desk runs no program. Leave that out, or --people.');
		if (!flags.people && program === undefined)
			throw refuse(`serve needs a program, after --, or one of ${(await agentNames()).join(', ')}, or --people.`);
		if (flags.allow && flags.allowAnyone) throw refuse('Give --allow or --allow-anyone, and not both.');
		if (!flags.allow && !flags.allowAnyone) {
			throw refuse('serve takes requests from other people. Say who with --allow <who>, or give --allow-anyone.');
		}

		const isCodingAgent = known !== undefined || flags.acp;
		const misplaced = !isCodingAgent && Object.keys(codingAgentFlags).find(flag => flag in flags);
		if (misplaced) throw refuse(`${spell(misplaced)} is for a coding agent. Name one, or give --acp.`);
		const stray = flags.people ? [...notForDesks, 'acp'].find(flag => flag in flags) : undefined;
		if (stray) throw refuse(`${spell(stray)} does not go with --people.`);
		if (!flags.people && flags.notify !== undefined) throw refuse('--notify goes with --people.');
		if (!flags.people && !isCodingAgent && 'answerWithin' in flags)
			throw refuse('--answer-within is for a coding agent or a desk.');

		// This comes before any file is read, since a pipe can be read only once.
		const {rerunAsFirstProcess, serveProgram} = await import('../../commands/serve.js');
		const code = await rerunAsFirstProcess();
		if (code !== undefined) return code;

		const trusted = trustedKeysFrom(flags);
		if (program === undefined) {
			return (await import('../../commands/serve-desk.js')).serveDesk({
				...hostSettingsFrom(flags, process.env, trusted),
				agent: 'human',
				trusted,
				concurrency: Number.POSITIVE_INFINITY,
				people: knownOf(flags.people, '--people', trusted),
				notify: notBlank(flags.notify, '--notify'),
				connect: optionsFromFlags(flags),
			});
		}

		const agent = tokenOf(flags.agent, '--agent') ?? known?.agent ?? (toToken(path.parse(program).name) || 'program');
		const command = [notBlank(program, 'The program'), ...args] as const;
		const options = {
			...hostSettingsFrom(flags, process.env, trusted, agent),
			agent,
			trusted,
			concurrency: countOf(flags.concurrency, '--concurrency') ?? (isCodingAgent ? 4 : 1),
			timeLimitMs: durationOf(flags.timeLimit, '--time-limit'),
			stuckAfterMs: durationOf(flags.stuckAfter, '--stuck-after'),
			connect: optionsFromFlags(flags),
		};
		if (!isCodingAgent) return serveProgram(options, command);
		return (await import('../../commands/serve-coding-agent.js')).runCodingAgent({
			...options,
			kind: known ?? (await loadAgents()).kindOf(command),
			mode: flags.mode,
			trustsFolder: flags.trustFolder,
			passedVariables: flags.passEnv?.flatMap(each => each.split(',')).map(variableOf),
			allowsAlways: flags.allowAlways,
			approvers: approversFrom(flags),
			budget: amountOf(flags.budget),
			signingKeyFile: signingKeyFileFrom(flags, process.env),
		});
	},
});
