import {execFileSync} from 'node:child_process';
import {mkdirSync, renameSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {temporaryFolder} from './cleanup.js';

const code = (name: string, changed: number[] = []) =>
	Array.from(
		{length: 20},
		(_, line) => `export const ${name}Limit${line} = ${changed.includes(line) ? 500 : 100};\n`,
	).join('');

/** What git prints for 40 files, among them a rename, a binary file, CRLF, a very long line and no final newline. */
export function fortyFileDiff(): string {
	const cwd = temporaryFolder();
	const env = {PATH: process.env.PATH, HOME: cwd};
	const git = (...args: string[]) => execFileSync('git', args, {cwd, env, encoding: 'utf8', stdio: 'pipe'});
	const write = (name: string, content: string) => writeFileSync(path.join(cwd, name), content);
	const names = Array.from({length: 35}, (_, number) => `part${String(number).padStart(2, '0')}`);
	mkdirSync(path.join(cwd, 'api'));
	git('init');
	for (const name of names) write(`api/${name}.ts`, code(name));
	write('before.ts', code('moved'));
	write('logo.png', '\0old');
	write('run.bat', 'echo one\r\necho two\r\n');
	git('add', '.');
	const before = git('write-tree').trim();
	for (const name of names) write(`api/${name}.ts`, code(name, [1, 18]));
	renameSync(path.join(cwd, 'before.ts'), path.join(cwd, 'moved.ts'));
	write('logo.png', '\0new');
	write('run.bat', 'echo one\r\necho three\r\n');
	write('wide.js', `${'x'.repeat(4990)}THE_END();\n`);
	write('zone.txt', 'no newline here');
	git('add', '-A');
	return git('diff', '--cached', '-M', before);
}
