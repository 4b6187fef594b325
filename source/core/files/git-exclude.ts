import {spawnSync} from 'node:child_process';
import {mkdirSync, readFileSync} from 'node:fs';
import path from 'node:path';
import {appendLines, ifPresent} from './disk.js';

/** Has git ignore a file in this clone alone, if it is in one. */
export function keepOutOfGit(file: string): void {
	const cwd = path.dirname(file);
	const {status, stdout} = spawnSync('git', ['rev-parse', '--git-path', 'info/exclude', '--show-prefix'], {
		cwd,
		encoding: 'utf8',
	});
	if (status !== 0) return;
	const [found = '', prefix] = stdout.split('\n');
	const list = path.resolve(cwd, found);
	const pattern = `/${prefix}${path.basename(file)}`.replace(/[\\*?[]/g, '\\$&');
	const lines = ifPresent(() => readFileSync(list, 'utf8'))?.split(/\r?\n/);
	if (lines?.includes(pattern)) return;
	mkdirSync(path.dirname(list), {recursive: true});
	appendLines(list, [`${pattern}\n`]);
}
