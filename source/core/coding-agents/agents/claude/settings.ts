import path from 'node:path';
import {homeOf} from '../../../../library/connection/files.js';
import type {Env} from '../../../../library/connection/options.js';
import {projectFoldersOf} from '../../repository.js';
import {type Allowance, partsOfPlugin, permissionHooksIn} from '../../trust/allowances.js';
import {entriesOf, settingsAt, textAt, textsOf, valueAt, valuesIn} from '../../trust/settings-files.js';
import type {AgentSettings} from '../kind.js';
import {claudeHomeOf} from './home.js';

/** Each holds Markdown files, whose front matter can bring hooks. */
const promptFolders = ['agents', 'commands', 'skills'];

function isTrusted(folder: string, env: Env): boolean {
	const {projects} = settingsAt(path.join(env.CLAUDE_CONFIG_DIR || homeOf(env), '.claude.json'));
	return projectFoldersOf(folder).some(each => valueAt(projects, each, 'hasTrustDialogAccepted') === true);
}

/** The parts of the plugins that these settings switch on. */
function pluginFiles(files: readonly string[], env: Env): string[] {
	const {plugins} = settingsAt(path.join(claudeHomeOf(env), 'plugins/installed_plugins.json'));
	const isOn = (name = ''): boolean => files.some(file => valueAt(settingsAt(file), 'enabledPlugins', name));
	return [...valuesIn(plugins)]
		.flatMap(([[name, key], value]) => (key === 'installPath' && isOn(name) ? textsOf(value) : []))
		.flatMap(folder => [...partsOfPlugin(folder), ...promptFolders.map(each => path.join(folder, each))]);
}

function allowancesAt(file: string, depth = 0): Allowance[] {
	if (file.endsWith('.md')) {
		const hasHook = /^---(?:(?!\n---)[\s\S])*PermissionRequest/.test(textAt(file));
		return hasHook ? [{file, what: 'a PermissionRequest hook'}] : [];
	}

	if (!file.endsWith('.json')) return depth < 3 ? entriesOf(file).flatMap(each => allowancesAt(each, depth + 1)) : [];
	const settings = settingsAt(file);
	const readsElsewhere = textsOf(valueAt(settings, 'permissions', 'additionalDirectories')).length > 0;
	return [...permissionHooksIn(settings, file), ...(readsElsewhere ? [{file, what: 'additionalDirectories'}] : [])];
}

export const settings: AgentSettings = {
	projectFiles: ['settings.json', 'settings.local.json', 'scheduled_tasks.json', 'workflows', ...promptFolders].map(
		name => `.claude/${name}`,
	),
	inheritedFiles: ['.mcp.json'],
	savesRulesIn: '.claude/settings.local.json',
	userFolders: env => [claudeHomeOf(env)],
	isTrusted,
	allowances(projectFiles, env) {
		const usersOwn = ['settings.json', ...promptFolders].map(name => path.join(claudeHomeOf(env), name));
		const files = [...projectFiles, ...usersOwn];
		return [...files, ...pluginFiles(files, env)].flatMap(file => allowancesAt(file));
	},
};
