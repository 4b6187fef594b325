import {execFileSync} from 'node:child_process';
import {writeFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {runnable} from '../../../source/core/programs/find.js';
import {temporaryFolder} from '../../support/cleanup.js';

test('a script with no #! line is given to the shell, which not every system does by itself', () => {
	const folder = temporaryFolder();
	writeFileSync(`${folder}/bare`, 'echo "got $1"\n', {mode: 0o755});
	const [program, ...args] = runnable(['bare', 'a b'], {PATH: folder});
	expect([program, ...args]).toEqual(['/bin/sh', `${folder}/bare`, 'a b']);
	expect(execFileSync(program, args, {encoding: 'utf8'})).toBe('got a b\n');
});

test('a binary, and a script that names its interpreter, are run as they are', () => {
	const script = `${temporaryFolder()}/named`;
	writeFileSync(script, '#!/bin/sh\n', {mode: 0o755});
	for (const program of [process.execPath, script]) expect(runnable([program, '-v'], {})).toEqual([program, '-v']);
});
