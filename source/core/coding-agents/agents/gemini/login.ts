import {readFileSync} from 'node:fs';
import path from 'node:path';
import {homeOf} from '../../../../library/connection/files.js';
import {ifReadable} from '../../../files/disk.js';
import type {AgentKind} from '../kind.js';

/**
 * With only a key in its environment, it starts a session but will not load one until that method has been chosen. To
 * choose one method deletes the login of any other, so this is done only where its settings name none.
 */
export const loginMethod: AgentKind['loginMethod'] = (_, env, folder) => {
	const system = process.platform === 'darwin' ? '/Library/Application Support/GeminiCli' : '/etc/gemini-cli';
	const files = [
		...[env.GEMINI_CLI_HOME || homeOf(env), folder].map(each => path.join(each, '.gemini/settings.json')),
		env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || path.join(system, 'settings.json'),
		env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || path.join(system, 'system-defaults.json'),
	];
	const hasChosen = files.some(file => ifReadable(() => readFileSync(file, 'utf8'))?.includes('"selectedType"'));
	return env.GEMINI_API_KEY && !hasChosen ? 'gemini-api-key' : undefined;
};
