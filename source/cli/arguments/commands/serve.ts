import path from 'node:path';
import {Failure} from '../../../library/protocol/failure.js';
import {toToken} from '../../../library/protocol/subjects.js';
import {define} from '../command.js';
import {connectionFlags, optionsFromFlags} from '../connection-flags.js';
import {under} from '../flags.js';
import {badUsage, unreachable} from '../help.js';
import {hostSettingsFrom, registrationFlags, tokenOf} from '../host-flags.js';
import {trustedKeysFrom, trustFlags} from '../trust-flags.js';
import {countOf, durationOf, notBlank} from '../values.js';

const refuse = (problem: string): Failure => new Failure('invalid', `${problem} See: agent-console serve --help`);

export const serve = define({
	name: 'serve',
	usage: '-- <program>',
	maxInput: 0,
	takesRest: true,
	summary: 'make any program an agent',
	about: `Put a program on the bus as <agent>/<owner>/<name>. Each prompt runs it once,
with no shell. The prompt is its stdin, and its stdout streams as the reply.`,
	notes: `Variables that the program gets
  AGENT_ATTACHMENTS  a private folder with the prompt's files
  AGENT_OUTPUT       a folder for files to send back
  AGENT_SENDER       the sender's key, if it was verified
  AGENT_SENDER_NAME  that key's trusted name, if it has one`,
	flags: {
		concurrency: {value: '<n>', help: 'how many prompts may run at once (default 1)'},
		timeLimit: {value: '<duration>', help: 'end a run after, say, 90s or 15m (default: never)'},
		...trustFlags,
		...under('Registration', {
			agent: {value: '<token>', help: "the agent in your address (default: the program's)"},
			...registrationFlags,
			allowAnyone: {help: 'let anyone on the bus run the program'},
		}),
		...connectionFlags,
	},
	examples: [
		'agent-console serve --agent shout --allow-anyone -- tr a-z A-Z',
		'agent-console serve --agent review --allow alice -- claude -p',
	],
	exitCodes: {2: `${badUsage}, or a program that cannot be run`, 3: unreachable},
	async run({rest: [program, ...args], flags}) {
		if (process.platform === 'win32') throw refuse('serve needs process groups, which Windows lacks. Use WSL.');
		if (program === undefined) throw refuse('serve needs a program, after --.');
		if (flags.allow && flags.allowAnyone) throw refuse('Give --allow or --allow-anyone, and not both.');
		if (!flags.allow && !flags.allowAnyone) {
			throw refuse('serve runs a program for other people. Say who with --allow <who>, or give --allow-anyone.');
		}

		const trusted = trustedKeysFrom(flags);
		const agent = tokenOf(flags.agent, '--agent') ?? (toToken(path.parse(program).name) || 'program');
		const options = {
			...hostSettingsFrom(flags, process.env, trusted, agent),
			agent,
			trusted,
			command: [notBlank(program, 'The program'), ...args] as const,
			concurrency: countOf(flags.concurrency, '--concurrency') ?? 1,
			timeLimitMs: durationOf(flags.timeLimit, '--time-limit'),
			connect: optionsFromFlags(flags),
		};
		return (await import('../../commands/serve.js')).runServe(options);
	},
});
