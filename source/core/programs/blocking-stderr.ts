import {existsSync, fstatSync, realpathSync} from 'node:fs';
import path from 'node:path';
import type {Env} from '../../library/connection/options.js';
import {ifReadable} from '../files/disk.js';

/**
 * Node writes to a file at once, but queues what a pipe has no room for, and drops that at `process.exit()`. We put a
 * pipe in front of a log file, so this variable has any Node that a program starts wait for the pipe.
 */
export function blockingStderr({NODE_OPTIONS = ''}: Env): Env {
	if (process.platform !== 'linux' || !fstatSync(2).isFile()) return {};
	const script = ifReadable(() => path.join(realpathSync(process.argv[1] ?? ''), '../blocking-stderr.cjs'));
	return script && existsSync(script)
		? {NODE_OPTIONS: `--require ${JSON.stringify(script)} ${NODE_OPTIONS}`.trim()}
		: {};
}
