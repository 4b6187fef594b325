import {Failure} from '../../library/protocol/failure.js';
import {nearMiss} from '../../library/protocol/near-miss.js';
import {didYouMean} from './arguments.js';
import {type Command, everywhere} from './command.js';
import {connectionFlags} from './connection-flags.js';
import {type Flags, spell} from './flags.js';

export const aboutTargets = `A target is an address (agent/owner/name), a prompt subject, or a filter that
matches exactly one address.`;

export const aboutFilters = 'A filter keeps the addresses that contain each of its words, in any case.';

export const badUsage = 'bad usage, file or setting';
export const unreachable = 'the server cannot be reached, or denies a permission';

export const callExitCodes = {
	0: 'complete',
	1: 'the agent answered with an error, or not with the --expect text',
	2: `${badUsage}; an ambiguous target; a request refused locally`,
	3: 'the server or the agent cannot be reached',
	4: 'incomplete: stalled, a disconnect mid-stream, or an unanswered question',
};

const columns = 80;

const section = (heading: string, lines: readonly string[]): string => [heading, ...lines].join('\n  ');

/** Two columns, of which the second is wrapped. */
function table(rows: readonly (readonly [string, string])[]): string[] {
	const width = Math.max(...rows.map(([left]) => left.length)) + 2;
	const line = new RegExp(`\\S.{0,${columns - width - 3}}(?= |$)|\\S+`, 'g');
	return rows.map(([left, right]) => left.padEnd(width) + right.match(line)?.join('\n'.padEnd(width + 3)));
}

export function flagsHelp(flags: Flags): string {
	const entries = Object.entries(flags).map(([name, {short, value, help, heading = 'Options'}]) => ({
		heading,
		row: [[short && `-${short},`, spell(name), value].filter(Boolean).join(' '), help] as const,
	}));
	const headings = new Set(
		entries.map(({heading}) => heading).sort((a, b) => Number(b === 'Options') - Number(a === 'Options')),
	);
	const rowsUnder = (heading: string) => entries.filter(each => each.heading === heading).map(({row}) => row);
	return [...headings].map(heading => section(heading, table(rowsUnder(heading)))).join('\n\n');
}

export const usageOf = ({name, usage}: Command): string => [name, usage].filter(Boolean).join(' ');

/** Without those that many commands share, which have a topic of their own. */
export const ownFlags = ({flags}: Command): Flags =>
	Object.fromEntries(Object.entries(flags).filter(([name]) => !(name in connectionFlags || name in everywhere)));

function commandHelp(command: Command): string {
	const {about, notes, flags, examples, exitCodes} = command;
	return [
		about,
		section('Usage', [`agent-console ${usageOf(command)}`]),
		notes,
		flagsHelp(ownFlags(command)),
		'server' in flags && 'For the flags that choose a server and a login: agent-console help connection',
		examples && section('Examples', examples),
		section('Exit codes', table(Object.entries(exitCodes))),
	]
		.filter(Boolean)
		.join('\n\n');
}

const connectionHelp = (): string => `Choose a server and a login as you would with the NATS CLI. A flag wins over its
variable, such as NATS_URL or NATS_CREDS, and a variable over the context.

${flagsHelp(connectionFlags)}

${section('Examples', ['agent-console --context prod', 'agent-console list -s tls://nats.example.com --creds me.creds'])}`;

type Tasks = Readonly<Record<string, readonly Command[]>>;

function overview(tasks: Tasks): string {
	const rows = table(
		Object.values(tasks).flatMap(commands => commands.map(each => [usageOf(each), each.summary] as const)),
	);
	return [
		'agent-console <command>: a terminal console for AI agents on NATS',
		'',
		...Object.entries(tasks).map(([task, {length}]) => section(task, rows.splice(0, length))),
		'',
		section('Examples', [
			'agent-console demo',
			'agent-console run claude',
			'git diff | agent-console confirm "Apply this?" --from @prod && ./deploy',
		]),
		'',
		'More: agent-console help <command>, help console or help connection',
	].join('\n');
}

/** The topics that `help` takes. The command with no name is "console" among them. */
export const helpTopics = (commands: readonly Command[]): string[] => [
	...commands.map(({name}) => name || 'console'),
	'connection',
];

export function helpOn(topic: string | undefined, tasks: Tasks): string {
	if (topic === undefined) return overview(tasks);
	if (topic === 'connection') return connectionHelp();
	const commands = Object.values(tasks).flat();
	const command = commands.find(({name}) => (name || 'console') === topic);
	if (command) return commandHelp(command);
	const meant = nearMiss(topic, helpTopics(commands));
	throw new Failure('invalid', `There is no help on that. ${meant ? didYouMean(meant) : 'See: agent-console --help'}`);
}
