import path from 'node:path';
import {homeOf} from '../../../../library/connection/files.js';
import type {Env} from '../../../../library/connection/options.js';
import {mainCheckoutOf, rootOf} from '../../repository.js';
import {type Allowance, partsOfPlugin, permissionHooksIn} from '../../trust/allowances.js';
import {entriesOf, settingsAt, textAt, valueAt, valuesIn} from '../../trust/settings-files.js';
import type {AgentSettings} from '../kind.js';
import {codexHomeOf} from './home.js';

/** The permission profile that keeps it to its folder. */
export const ourProfile = 'read-only-folder';

const names = ['config.toml', 'hooks.json', 'rules', 'agents'];

/** The files of the user and the machine, starting with those that win. */
export const ownFilesOf = (env: Env): string[] =>
	[codexHomeOf(env), '/etc/codex'].flatMap(folder => names.map(name => path.join(folder, name)));

/** The nearest entry decides, and one for a folder above the repository counts for nothing. */
function isTrusted(folder: string, env: Env): boolean {
	const {projects} = settingsAt(path.join(codexHomeOf(env), 'config.toml'));
	const levels = [folder, rootOf(folder), mainCheckoutOf(folder)].map(
		each => each && valueAt(projects, each, 'trust_level'),
	);
	return levels.find(Boolean) === 'trusted';
}

/** The parts of each installed version of the plugins that these settings switch on, as `<name>@<marketplace>`. */
const pluginFiles = (files: readonly string[], env: Env): string[] =>
	files
		.flatMap(file => Object.entries(settingsAt(file).plugins ?? {}))
		.filter(([, plugin]) => valueAt(plugin, 'enabled') !== false)
		.flatMap(([id]) => entriesOf(path.join(codexHomeOf(env), 'plugins/cache', ...id.split('@').reverse())))
		.flatMap(partsOfPlugin);

/** A rule allows unless it says otherwise. */
function hasAllowRule(file: string): boolean {
	const [, ...rules] = textAt(file)
		.replace(/^\s*#.*/gm, '')
		.split(/\b(?:prefix|network)_rule\b/);
	return rules.some(rule => !/\bdecision\s*=\s*["'](?:prompt|forbidden|deny)["']/.test(rule));
}

function allowancesAt(file: string): Allowance[] {
	if (file.endsWith('.rules')) return hasAllowRule(file) ? [{file, what: 'a rule that allows a command'}] : [];
	if (!/\.(?:toml|json)$/.test(file)) return [];
	const settings = settingsAt(file);
	const loose = [...valuesIn(settings)].filter(
		([keys, value]) =>
			(keys.at(-1)?.endsWith('approval_mode') && value === 'approve') || keys.join() === `permissions,${ourProfile}`,
	);
	return [...permissionHooksIn(settings, file), ...loose.map(([keys]) => ({file, what: keys.join('.')}))];
}

export const settings: AgentSettings = {
	projectFiles: [...names.map(name => `.codex/${name}`), '.agents/plugins'],
	userFolders: env => [codexHomeOf(env), path.join(homeOf(env), '.agents')],
	isTrusted,
	allowances(projectFiles, env) {
		const files = [...projectFiles, ...ownFilesOf(env)];
		return [...files, ...pluginFiles(files, env)].flatMap(file => [file, ...entriesOf(file)]).flatMap(allowancesAt);
	},
};
