import {accessSync, closeSync, constants, existsSync, openSync, readSync, statSync} from 'node:fs';
import path from 'node:path';
import type {Env} from '../../library/connection/options.js';
import {cannot} from '../files/problem.js';

function isExecutable(file: string): boolean {
	try {
		accessSync(file, constants.X_OK);
		return statSync(file).isFile();
	} catch {
		return false;
	}
}

function firstLineOf(file: string): string {
	try {
		const [descriptor, start] = [openSync(file, 'r'), Buffer.alloc(256)];
		const length = readSync(descriptor, start);
		closeSync(descriptor);
		return start.toString('utf8', 0, length).split('\n')[0] ?? '';
	} catch {
		// A program may be run without being readable.
		return '';
	}
}

/** The system would say only that some file is missing, and only once a prompt has come. */
function whyNoScript(line: string): string | undefined {
	if (line.startsWith('\ufeff#!')) return 'it starts with a byte order mark. Save it without one.';
	const interpreter = /^#!\s*(\S+)/.exec(line)?.[1];
	if (interpreter === undefined) return undefined;
	if (line.endsWith('\r')) return 'it has Windows line endings (CRLF). Save it with LF.';
	if (!isExecutable(interpreter)) return `its interpreter, ${interpreter}, cannot be run. Check its first line.`;
}

function whyNoProgram(program: string, env: Env): string | undefined {
	const isPath = program.includes('/');
	const files = isPath ? [program] : (env.PATH ?? '/usr/bin:/bin').split(':').map(each => path.join(each, program));
	const found = files.find(isExecutable);
	if (found) return whyNoScript(firstLineOf(found));
	const present = files.find(file => existsSync(file));
	if (present && statSync(present).isDirectory()) return 'it is a folder. Name a program.';
	if (present) return 'it is not executable. Use chmod +x, or put its interpreter before it.';
	if (isPath) return 'there is no such file. Check the path.';
	if (existsSync(program)) return 'it is not on the PATH. For the file in this folder, put ./ before it.';
	if (/\s/.test(program)) return 'there is no such program. Give its words separately, or after sh -c.';
	return 'it is not on the PATH. Install it, or give its full path.';
}

/** Throws if the program could not be started. */
export function checkProgram(program: string, env: Env): void {
	const problem = whyNoProgram(program, env);
	if (problem) throw cannot('run', program, problem);
}
