import {existsSync} from 'node:fs';
import path from 'node:path';
import type {HookAgent} from '../../../core/coding-agents/agents/kind.js';
import {keepOutOfGit} from '../../../core/files/git-exclude.js';
import {explaining} from '../../../core/files/problem.js';
import type {HookEntry} from '../../../core/hooks/entry.js';
import {eventNames} from '../../../core/hooks/event.js';
import {SettingsFile} from '../../../core/hooks/settings-file.js';
import {safe} from '../../../core/text/safe.js';
import {Failure} from '../../../library/protocol/failure.js';
import type {HookValues} from '../../arguments/hook-flags.js';
import {note, print} from '../../script/output.js';
import {checkedEntries, kindsIn} from './entries.js';
import {agentNamed} from './options.js';

const titleOf = ({event, matcher}: HookEntry): string =>
	event === eventNames.gate ? `the gate on ${matcher || '*'}` : 'the hook for prompts';

/** `/etc/` is a fine pattern for a path, so this cannot be refused. But `/git push/` would let every push through. */
const slashWarnings = ({only = []}: HookValues): string[] =>
	only
		.filter(pattern => /^\/.+\/[gimsu]?$/.test(pattern))
		.map(pattern => `--only ${safe(pattern)} looks for those slashes too. If you did not mean that, leave them out.`);

/** Returns the lines that say what it did. */
function put(file: SettingsFile, entry: HookEntry, {gate}: HookValues): string[] {
	const {event, matcher, handler} = entry;
	const replaced = file.put(entry, matcher && gate);
	return [
		`${replaced.length > 0 ? 'Replaced' : 'Added'} ${titleOf(entry)} in ${file.path}, under hooks.${event}:`,
		JSON.stringify({matcher, hooks: [handler]}, undefined, 2),
		...replaced.map(({command}) => (command === handler.command ? 'It was the same.' : `It was: ${command}`)),
	];
}

async function install(agent: HookAgent, file: string, flags: HookValues): Promise<number> {
	const {name, title, hooks, command: agentCommand} = agent;
	const folder = flags.global ? undefined : process.cwd();
	const entries = await checkedEntries(agent, flags);
	const isNew = !existsSync(file);
	const report = SettingsFile.change(name, file, settings => entries.flatMap(entry => put(settings, entry, flags)));
	print(`${safe(report.join('\n'))}\n`);
	for (const line of slashWarnings(flags)) note(line);
	const gap = explaining('finish installing', file, () => {
		// It names this machine's paths.
		if (isNew) keepOutOfGit(file);
		return folder && hooks.extendToWorktrees?.(file);
	});

	const commands = entries.map(({handler}) => String(handler.command));
	const obstacle = await hooks.obstacleTo({file, commands, folder, agentCommand, env: process.env});
	if (obstacle) note(safe(`NOT IN FORCE${obstacle.isPending ? ' YET' : ''}: ${obstacle.cause}`));
	else note(`It applies from the next start of ${title}${folder ? ' in this folder' : ''}, where /hooks lists it.`);
	if (gap) note(gap);
	return obstacle && !obstacle.isPending ? 1 : 0;
}

function uninstall({name, hooks}: HookAgent, file: string, flags: HookValues): number {
	const named = kindsIn(flags);
	const kinds = named.length > 0 ? named : (['gate', 'prompts'] as const);
	// A linked worktree may have a file of its own as well, which the agent does not read.
	const own = flags.global ? file : path.resolve(path.basename(path.dirname(file)), path.basename(file));
	const lines = [...new Set([file, own])].filter(existsSync).flatMap(each =>
		SettingsFile.change(name, each, settings => {
			const removed = kinds.flatMap(kind =>
				settings.remove(eventNames[kind], kind === 'gate' ? flags.gate : undefined),
			);
			if (removed.length > 0 && settings.hasHooks && hooks.afterRemoval) note(hooks.afterRemoval);
			return removed.map(entry => `Removed ${titleOf(entry)} from ${each}`);
		}),
	);
	const elsewhere = flags.global ? "For a project's, leave out --global." : "For the user's, add --global.";
	if (lines.length > 0) print(`${safe(lines.join('\n'))}\n`);
	else note(`Nothing was removed: ${file} has no such hook of ours. ${elsewhere}`);
	return 0;
}

export async function setUp(name: string | undefined, flags: HookValues): Promise<number> {
	if (flags.install && flags.uninstall) throw new Failure('invalid', 'Give --install or --uninstall, not both.');
	const agent = agentNamed(name);
	const file = flags.global ? agent.hooks.userFile(process.env) : agent.hooks.projectFile(process.cwd());
	return (flags.install ? install : uninstall)(agent, file, flags);
}
