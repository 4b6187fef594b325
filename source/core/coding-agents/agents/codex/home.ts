import path from 'node:path';
import {homeOf} from '../../../../library/connection/files.js';
import type {Env} from '../../../../library/connection/options.js';

/** Where Codex keeps the user's settings and sessions. */
export const codexHomeOf = (env: Env): string => path.resolve(env.CODEX_HOME || path.join(homeOf(env), '.codex'));
