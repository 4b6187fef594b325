// Some settings reach an agent only in a file, such as a policy or a plugin.
import {chmodSync} from 'node:fs';
import path from 'node:path';
import type {Env} from '../../library/connection/options.js';
import {Failure} from '../../library/protocol/failure.js';
import {type JsonObject, parseObject} from '../../library/protocol/json.js';
import {replaceFile} from '../files/disk.js';
import {stateFolder} from '../files/own-folders.js';
import {explaining} from '../files/problem.js';
import {safeName} from '../history/layout.js';
import type {Audience} from './agents/kind.js';

/** Gives the file's path. That holds a hash of the content, so an agent that is running keeps the file it started with. */
export function writeAgentFile(name: string, content: string, env: Env): string {
	const {name: stem, ext} = path.parse(name);
	const file = path.join(stateFolder(env), 'coding-agents', safeName(stem, content) + ext);
	explaining('write', file, () => {
		replaceFile(file, content);
		if (content.startsWith('#!')) chmodSync(file, 0o700);
	});
	return file;
}

/** What an agent that obeys its own rules does unasked on their account. */
export const ownSettings = ({hasApprovers}: Audience): string =>
	hasApprovers ? 'its own hooks and servers' : 'whatever its own settings run or allow';

/** The user's own settings in a variable to which we add ours. */
export function settingsIn(variable: string, env: Env): JsonObject {
	const given = parseObject(env[variable] || '{}');
	if (!given) throw new Failure('invalid', `${variable} is not a JSON object. Mend it, or unset it.`);
	return given;
}
