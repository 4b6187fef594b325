import type {Command} from './command.js';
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

const section = (heading: string, lines: readonly string[]): string => [heading, ...lines].join('\n  ');

const row = (left: string, width: number, right: string): string =>
	`${left.padEnd(width)}  ${right.replaceAll('\n', '\n'.padEnd(width + 5))}`;

export function flagsHelp(flags: Flags): string {
	const sections = new Map<string, string[]>([['Options', []]]);
	for (const [name, {short, value, help, heading = 'Options'}] of Object.entries(flags)) {
		const typed = [short && `-${short},`, spell(name), value].filter(Boolean).join(' ');
		sections.set(heading, [...(sections.get(heading) ?? []), row(typed, 24, help)]);
	}

	return [...sections].map(([heading, lines]) => section(heading, lines)).join('\n\n');
}

const usageOf = ({name, usage}: Command): string => ['agent-console', name, usage].filter(Boolean).join(' ');

/** The bare command's help is the overview, which lists them all. */
export function helpOf(command: Command, commands: readonly Command[]): string {
	const {name, about, notes, flags, examples, exitCodes} = command;
	const overview = commands.map(each => row(usageOf(each), 37, each.summary));
	const codes = Object.entries(exitCodes).map(([code, meaning]) => row(code, 1, meaning));
	const usage = section('Usage', name ? [usageOf(command)] : overview);
	const parts = [about, usage, notes, flagsHelp(flags), examples && section('Examples', examples)];
	return [...parts.filter(Boolean), section('Exit codes', codes)].join('\n\n');
}
