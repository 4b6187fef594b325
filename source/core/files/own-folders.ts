// Where we keep our own files, by the XDG Base Directory Specification.
import path from 'node:path';
import {homeOf} from '../../library/connection/files.js';
import type {Env} from '../../library/connection/options.js';

/** A relative path is ignored, since it would lead into whichever repository we were started in. */
function ownFolder(configured: string | undefined, usual: string, env: Env): string {
	const parent = configured && path.isAbsolute(configured) ? configured : path.join(homeOf(env), usual);
	return path.join(parent, 'agent-console');
}

export const stateFolder = (env: Env): string => ownFolder(env.XDG_STATE_HOME, '.local/state', env);
export const dataFolder = (env: Env): string => ownFolder(env.XDG_DATA_HOME, '.local/share', env);
export const cacheFolder = (env: Env): string => ownFolder(env.XDG_CACHE_HOME, '.cache', env);
