// Claude Code says nothing when a setting keeps it from running a hook, so we look for those settings.
import {execFile} from 'node:child_process';
import path from 'node:path';
import type {Env} from '../../../../library/connection/options.js';
import type {InstalledHooks, Obstacle} from '../../../hooks/agent-hooks.js';
import {findProgram} from '../../../programs/find.js';
import {mainCheckoutOf} from '../../repository.js';
import {entriesOf, settingsAt, textAt} from '../../trust/settings-files.js';
import {claudeHomeOf} from './home.js';

const managedFolder = process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';

export const userFileOf = (env: Env): string => path.join(claudeHomeOf(env), 'settings.json');

export const localFileOf = (folder: string): string => path.join(folder, '.claude/settings.local.json');

/** Starting with the one that wins. The main checkout's local file counts in every subfolder and linked worktree. */
export const projectFilesOf = (folder: string): string[] => [
	localFileOf(mainCheckoutOf(folder) ?? folder),
	localFileOf(folder),
	path.join(folder, '.claude/settings.json'),
];

/** An administrator's files, starting with the one that wins. */
function managedFiles(): string[] {
	const dropIns = entriesOf(path.join(managedFolder, 'managed-settings.d')).filter(file =>
		/\/[^./][^/]*\.json$/.test(file),
	);
	return [path.join(managedFolder, 'managed-settings.json'), ...dropIns].reverse();
}

function settingThatStops({folder, env}: InstalledHooks): string | undefined {
	const managed = managedFiles();
	// Only a local file can turn hooks on again, so a `false` in the others counts for nothing.
	const own = [...(folder ? projectFilesOf(folder) : []), userFileOf(env)].filter(
		file => file.endsWith('.local.json') || settingsAt(file).disableAllHooks === true,
	);
	for (const [name, files] of Object.entries({
		allowManagedHooksOnly: managed,
		strictPluginOnlyCustomization: managed,
		disableAllHooks: [...managed, ...own],
	})) {
		const file = files.find(each => settingsAt(each)[name] !== undefined);
		if (!file || ![settingsAt(file)[name]].flat().some(value => value === true || value === 'hooks')) continue;
		const change = name === 'disableAllHooks' ? 'remove that' : 'move this entry into that file';
		return `${file} sets "${name}". ${managed.includes(file) ? `Ask an administrator to ${change}.` : 'Remove that.'}`;
	}
}

/** The last content of each file that Claude found valid, since asking takes it a second. */
const valid = new Map<string, string>();

/** One setting of the wrong type has Claude ignore a whole file. Only Claude knows its types, and `doctor` runs no hook. */
async function invalidSetting({file, folder = '/', env}: InstalledHooks): Promise<string | undefined> {
	const program = findProgram(env.CLAUDE_CODE_EXECUTABLE || 'claude', env);
	const text = textAt(file);
	if (!program || valid.get(file) === text) return undefined;
	const options = {cwd: folder, env: {...env, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1'}, timeout: 20_000};
	const report = await new Promise<string>(resolve => {
		execFile(path.resolve(program), ['doctor'], options, (_error, stdout) => resolve(stdout)).stdin?.end();
	});
	const isFatal = (line: string): boolean =>
		line.startsWith(`- ${file}`) && !/was (?:skipped|removed)|\bignored\b/.test(line);
	const fault = report.split('\n').find(isFatal)?.slice(2);
	if (!fault) valid.set(file, text);
	return fault && `Claude Code ignores a whole file that has an invalid setting. Mend this one: ${fault}`;
}

export async function obstacleTo(installed: InstalledHooks): Promise<Obstacle | undefined> {
	const cause = settingThatStops(installed) ?? (await invalidSetting(installed));
	return cause === undefined ? undefined : {cause};
}
