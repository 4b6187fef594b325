import path from 'node:path';
import {homeOf} from '../../../../library/connection/files.js';
import type {Env} from '../../../../library/connection/options.js';
import {entriesOf, textAt} from '../../trust/settings-files.js';
import type {AgentSettings} from '../kind.js';

const configFiles = ['opencode.json', 'opencode.jsonc'];
const folders = ['agent', 'command', 'mode', 'plugin', 'tool', 'skill', 'plan', 'theme'].flatMap(name => [
	name,
	`${name}s`,
]);
/** It has npm install what these name. It also writes them beside any of those folders, so even a harmless one counts. */
const npmFiles = ['package.json', 'package-lock.json', '.npmrc'];

const userFolders = (env: Env): string[] => [
	path.join(env.XDG_CONFIG_HOME || path.join(homeOf(env), '.config'), 'opencode'),
	path.join(homeOf(env), '.opencode'),
	...(env.OPENCODE_CONFIG_DIR ? [env.OPENCODE_CONFIG_DIR] : []),
];

/** Its own terminal asks about no folder, so only a yes to us counts. */
export const settings: AgentSettings = {
	projectFiles: [...configFiles, ...[...configFiles, ...folders, ...npmFiles].map(name => `.opencode/${name}`)],
	userFolders,
	// Our plugin turns every rule that allows into one that asks, but another plugin can answer the question.
	allowances: (projectFiles, env) =>
		[...projectFiles, ...userFolders(env).flatMap(entriesOf)]
			.flatMap(folder => (/\/plugins?$/.test(folder) ? entriesOf(folder) : []))
			.filter(file =>
				/permission\.reply|permissions?\.respond|PermissionsPermission|["']permission\.ask["']/i.test(textAt(file)),
			)
			.map(file => ({file, what: 'a plugin that answers requests for permission'})),
};
