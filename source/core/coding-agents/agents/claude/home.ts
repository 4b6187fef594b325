import path from 'node:path';
import {homeOf} from '../../../../library/connection/files.js';
import type {Env} from '../../../../library/connection/options.js';

/** Where Claude Code keeps the user's settings and sessions. */
export const claudeHomeOf = (env: Env): string =>
	path.resolve(env.CLAUDE_CONFIG_DIR || path.join(homeOf(env), '.claude'));
