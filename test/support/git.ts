import {execFileSync} from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import {temporaryFolder} from './cleanup.js';

/** Keeps the developer's own git settings out of a test, and out of the code under test. */
export const plainGit = {GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1'};
Object.assign(process.env, plainGit);

/** A folder, with short ways to run git and the shell there, and to write and read its files. */
export function at(folder) {
	const run = (program, args) => execFileSync(program, args, {cwd: folder, encoding: 'utf8', stdio: 'pipe'}).trimEnd();
	const here = {
		folder,
		git: (...args) => run('git', args),
		sh: command => run('sh', ['-ec', command]),
		has: file => fs.lstatSync(path.join(folder, file), {throwIfNoEntry: false}) !== undefined,
		read: file => fs.readFileSync(path.join(folder, file), 'utf8'),
		write(files, mode?) {
			for (const [file, content] of Object.entries<string>(files)) {
				fs.mkdirSync(path.dirname(path.join(folder, file)), {recursive: true});
				fs.writeFileSync(path.join(folder, file), content, {mode});
			}
		},
		script: (file, body) => here.write({[file]: `#!/bin/sh\n${body}\n`}, 0o755),
		commit(files = {}, message = 'Change things') {
			here.write(files);
			here.git('add', '-A');
			here.git('commit', '-q', '--allow-empty', '-m', message);
		},
		/** Every file and link, with its content and whether it may be run. */
		files: () => filesUnder(folder),
	};
	return here;
}

function filesUnder(root, prefix = '') {
	const entries = fs.readdirSync(path.join(root, prefix), {withFileTypes: true}).filter(({name}) => name !== '.git');
	return entries.reduce((all, entry) => {
		const name = prefix + entry.name;
		const file = path.join(root, name);
		if (entry.isDirectory()) return Object.assign(all, filesUnder(root, `${name}/`));
		const mark = fs.lstatSync(file).mode & 0o100 ? '(executable) ' : '';
		all[name] = entry.isSymbolicLink() ? `-> ${fs.readlinkSync(file)}` : mark + fs.readFileSync(file, 'latin1');
		return all;
	}, {});
}

/** A repository on `main`, with one commit of these files unless they are null. Its path has a space. */
export function repositoryWith(
	files: object | null = {'a.txt': 'one\n'},
	folder = path.join(temporaryFolder(), 'my project'),
) {
	fs.mkdirSync(folder, {recursive: true});
	const repository = at(folder);
	repository.git('init', '-q', '-b', 'main');
	fs.appendFileSync(path.join(folder, '.git/config'), '[user]\nname = Ada\nemail = ada@example.com\n');
	if (files) repository.commit(files, 'Start');
	return repository;
}
