import {existsSync, fstatSync, realpathSync} from 'node:fs';
import path from 'node:path';
import type {Env} from '../../library/connection/options.js';
import {ifReadable, smallText} from '../files/disk.js';
import {findProgram, type ProgramCommand} from './find.js';

const maxScriptBytes = 64 * 1024;

/** Programs that pass variables on and can hide files, and Node's own switch for that. */
const sandbox =
	/\b(?:bwrap|\w*jail0?|unshare|chroot|proot|landrun|nspawn|apptainer|singularity|flatpak|setpriv|runuser|gosu|su-exec|su)\b|sandbox|--(?:experimental-)?permission\b/;

function scriptIn(file: string): string {
	const text = smallText(file, maxScriptBytes);
	return text && !text.includes('\0') ? text : '';
}

/** Whether the command, or a script that it names, mentions one. */
const maySandbox = ([program, ...args]: ProgramCommand, env: Env): boolean =>
	[findProgram(program, env) ?? program, ...args].some(word => sandbox.test(word) || sandbox.test(scriptIn(word)));

/**
 * Node writes to a file at once, but queues what a pipe has no room for, and drops that at `process.exit()`. We put a
 * pipe in front of a log file, so this variable has any Node that a program starts wait for the pipe. It is left out for
 * a sandbox, since Node does not start at all if it cannot read our file.
 */
export function blockingStderr(command: ProgramCommand, env: Env): Env {
	if (process.platform !== 'linux' || !fstatSync(2).isFile() || maySandbox(command, env)) return {};
	const {NODE_OPTIONS = ''} = env;
	const script = ifReadable(() => path.join(realpathSync(process.argv[1] ?? ''), '../blocking-stderr.cjs'));
	return script && existsSync(script)
		? {NODE_OPTIONS: `--require ${JSON.stringify(script)} ${NODE_OPTIONS}`.trim()}
		: {};
}
