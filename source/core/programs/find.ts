import {accessSync, constants, existsSync, statSync} from 'node:fs';
import path from 'node:path';
import type {Env} from '../../library/connection/options.js';
import {ifReadable, readRange, withFile} from '../files/disk.js';
import {cannot} from '../files/problem.js';

export type ProgramCommand = readonly [program: string, ...args: string[]];

function isExecutable(file: string): boolean {
	try {
		accessSync(file, constants.X_OK);
		return statSync(file).isFile();
	} catch {
		return false;
	}
}

/** A file's first line. Undefined if the file may be run but not read. */
export const firstLineOf = (file: string): string | undefined =>
	ifReadable(() => withFile(file, 'r', descriptor => readRange(descriptor, 0, 256).toString().split('\n')[0]));

/** The system would say only that some file is missing, and only once a prompt has come. */
function whyNoScript(line: string): string | undefined {
	if (line.startsWith('\ufeff#!')) return 'it starts with a byte order mark. Save it without one.';
	const interpreter = /^#!\s*(\S+)/.exec(line)?.[1];
	if (interpreter === undefined) return undefined;
	if (line.endsWith('\r')) return 'it has Windows line endings (CRLF). Save it with LF.';
	if (!isExecutable(interpreter)) return `its interpreter, ${interpreter}, cannot be run. Check its first line.`;
}

const placesOf = (program: string, env: Env): string[] =>
	program.includes('/') ? [program] : (env.PATH ?? '/usr/bin:/bin').split(':').map(each => path.join(each, program));

/** The file that a program's name stands for, if there is one. */
export const findProgram = (program: string, env: Env): string | undefined => placesOf(program, env).find(isExecutable);

export function whyNotFound(program: string, env: Env): string {
	const present = placesOf(program, env).find(file => existsSync(file));
	if (present && statSync(present).isDirectory()) return 'it is a folder. Name a program.';
	if (present) return 'it is not executable. Use chmod +x, or put its interpreter before it.';
	if (program.includes('/')) return 'there is no such file. Check the path.';
	if (existsSync(program)) return 'it is not on the PATH. For the file in this folder, put ./ before it.';
	if (/\s/.test(program)) return 'there is no such program. Give its words separately, or after sh -c.';
	return 'it is not on the PATH. Install it, or give its full path.';
}

/** The command in a form that every system can start. Throws if there is none. */
export function runnable(command: ProgramCommand, env: Env): ProgramCommand {
	const [program, ...args] = command;
	const file = findProgram(program, env);
	if (!file) throw cannot('run', program, whyNotFound(program, env));
	const line = firstLineOf(file);
	if (line === undefined) return command;
	const problem = whyNoScript(line);
	if (problem) throw cannot('run', program, problem);
	// A shell runs a text file with no #! line itself. So does glibc, but macOS and musl refuse it.
	const isBareScript = !line.startsWith('#!') && !line.includes('\0');
	return isBareScript ? ['/bin/sh', path.resolve(file), ...args] : command;
}
