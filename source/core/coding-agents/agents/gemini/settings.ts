import path from 'node:path';
import {expandHome, homeOf} from '../../../../library/connection/files.js';
import type {Env} from '../../../../library/connection/options.js';
import {targetOf} from '../../../files/disk.js';
import {isInside} from '../../folder.js';
import {mainCheckoutOf} from '../../repository.js';
import type {Allowance} from '../../trust/allowances.js';
import {entriesOf, settingsAt, textsOf, valueAt, valuesIn} from '../../trust/settings-files.js';
import type {AgentSettings} from '../kind.js';

const systemFolder = process.platform === 'darwin' ? '/Library/Application Support/GeminiCli' : '/etc/gemini-cli';

export const geminiHomeOf = (env: Env): string => path.join(env.GEMINI_CLI_HOME || homeOf(env), '.gemini');

/** Starting with the one that wins. */
export const settingsFiles = (projectFiles: readonly string[], env: Env): string[] => [
	env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || path.join(systemFolder, 'settings.json'),
	...projectFiles.filter(file => file.endsWith('settings.json')),
	path.join(geminiHomeOf(env), 'settings.json'),
	env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || path.join(systemFolder, 'system-defaults.json'),
];

const pathsIn = (files: readonly string[], key: string, env: Env): string[] =>
	files.flatMap(file => textsOf(settingsAt(file)[key])).map(each => expandHome(each, env));

/** The files and folders from which it would take the user's policies. */
export function policiesOf(projectFiles: readonly string[], env: Env): string[] {
	const named = pathsIn(settingsFiles(projectFiles, env), 'policyPaths', env);
	return named.length > 0 ? named : [path.join(geminiHomeOf(env), 'policies')];
}

/** Its own rule: the longest entry that holds the folder decides. */
function levelOf(folder: string, env: Env): unknown {
	const file = env.GEMINI_CLI_TRUSTED_FOLDERS_PATH || path.join(geminiHomeOf(env), 'trustedFolders.json');
	return Object.entries(settingsAt(file))
		.sort(([a], [b]) => b.length - a.length)
		.find(([entry, level]) => isInside(folder, level === 'TRUST_PARENT' ? path.dirname(entry) : targetOf(entry)))?.[1];
}

/** Whether the variables say that no folder is trusted. */
export const isRestricted = (env: Env): boolean =>
	env.GEMINI_RESTRICTED_MODE === 'true' || env.GEMINI_CLI_TRUST_WORKSPACE === 'false';

function isTrusted(folder: string, env: Env): boolean {
	if (isRestricted(env)) return false;
	const switches = settingsFiles([], env).map(file => valueAt(settingsAt(file), 'security', 'folderTrust', 'enabled'));
	if (env.GEMINI_CLI_TRUST_WORKSPACE === 'true' || switches.find(each => each !== undefined) === false) return true;
	const level = levelOf(folder, env) ?? levelOf(mainCheckoutOf(folder) ?? folder, env);
	return level === 'TRUST_FOLDER' || level === 'TRUST_PARENT';
}

/** A list of `tools.core` also allows the tools in it. */
const allowingSetting = /^(?:tools\.(?:allowed|core)|mcp\.allowed|mcpServers\..+\.trust|context\.includeDirectories)$/;

function allowancesAt(file: string): Allowance[] {
	const values = [...valuesIn(settingsAt(file))].map(([keys, value]) => ({name: keys.join('.'), value}));
	const allowing = values.filter(({name, value}) =>
		name === 'rule.decision'
			? value === 'allow'
			: allowingSetting.test(name) && (value === true || typeof value === 'string'),
	);
	return allowing.map(({name}) => ({file, what: name === 'rule.decision' ? 'a rule that allows a tool' : name}));
}

export const settings: AgentSettings = {
	projectFiles: ['.gemini/settings.json'],
	ignoresUntrusted: true,
	userFolders: env => [geminiHomeOf(env)],
	isTrusted,
	// A rule of ours that outranked these would outrank the denials too.
	allowances(projectFiles, env) {
		const files = settingsFiles(projectFiles, env);
		const policies = [
			...policiesOf(projectFiles, env),
			...pathsIn(files, 'adminPolicyPaths', env),
			path.join(systemFolder, 'policies'),
		];
		const policyFiles = policies.flatMap(each => [each, ...entriesOf(each)]).filter(file => file.endsWith('.toml'));
		return [...files, ...policyFiles].flatMap(allowancesAt);
	},
};
