import path from 'node:path';
import {textAt} from '../../trust/settings-files.js';
import type {AgentKind} from '../kind.js';
import {settingsFiles} from './settings.js';

/**
 * With only a key in its environment, it starts a session but will not load one until that method has been chosen. To
 * choose one method deletes the login of any other, so this is done only where its settings name none.
 */
export const loginMethod: AgentKind['loginMethod'] = (_, env, folder) => {
	const files = settingsFiles([path.join(folder, '.gemini/settings.json')], env);
	const hasChosen = files.some(file => textAt(file).includes('"selectedType"'));
	return env.GEMINI_API_KEY && !hasChosen ? 'gemini-api-key' : undefined;
};
