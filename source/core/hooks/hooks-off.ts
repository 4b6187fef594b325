// Claude Code says nothing when a setting keeps it from running a hook, so `--install` looks for those settings.
import {readdirSync} from 'node:fs';
import path from 'node:path';
import {readText} from '../../library/connection/files.js';
import type {Env} from '../../library/connection/options.js';
import {type JsonObject, parseObject} from '../../library/protocol/json.js';
import {ifReadable} from '../files/disk.js';
import type {SettingsFile} from './settings-file.js';

const managedFolder = process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';

/** Claude passes over what it cannot read. */
const settingsAt = (file: string): JsonObject => ifReadable(() => parseObject(readText(file, 'settings file'))) ?? {};

/** An administrator's files, starting with the one that wins. */
function managedFiles(): string[] {
	const dropIns = path.join(managedFolder, 'managed-settings.d');
	const names = ifReadable(() => readdirSync(dropIns).filter(name => /^[^.].*\.json$/.test(name))) ?? [];
	return [
		path.join(managedFolder, 'managed-settings.json'),
		...names.sort().map(name => path.join(dropIns, name)),
	].reverse();
}

/** The setting that keeps Claude from running the hooks in one of its files, and where that is set. */
export function settingThatStops({agent, path: own}: SettingsFile, env: Env) {
	const managed = managedFiles();
	// Only the project's local file can turn hooks on again, so a `false` in the other two counts for nothing.
	const others = own === agent.userFile(env) ? [] : [path.resolve('.claude/settings.json'), agent.userFile(env)];
	const off = others.filter(file => settingsAt(file).disableAllHooks === true);
	for (const [name, files] of Object.entries({
		allowManagedHooksOnly: managed,
		strictPluginOnlyCustomization: managed,
		disableAllHooks: [...managed, own, ...off],
	})) {
		const file = files.find(each => settingsAt(each)[name] !== undefined);
		if (file && [settingsAt(file)[name]].flat().some(value => value === true || value === 'hooks')) {
			return {name, file, isManaged: managed.includes(file)};
		}
	}

	return undefined;
}
