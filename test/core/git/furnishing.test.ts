import {expect, test} from 'vitest';
import {borrow, copyFromOrigin, includedFiles, newerFiles} from '../../../source/core/git/furnishing.js';
import {temporaryFolder} from '../../support/cleanup.js';
import {at, repositoryWith} from '../../support/git.js';
import {taskIn} from './support.js';

async function borrowSettings({worktree}) {
	const files = await newerFiles(worktree, ['.tool', '.absent']);
	Object.assign(worktree.record.borrowed, await borrow(worktree, files));
}

test('.worktreeinclude copies the ignored files that it names, and walks into no other worktree', async () => {
	const main = repositoryWith({
		'.gitignore': '.env*\n.trees/\nbig/\n',
		'.worktreeinclude': '\ufeff.env*\r\n\r\n*.md\r\n',
	});
	main.git('worktree', 'add', '-q', '.trees/other');
	main.write({'.env': 'A=1', 'api/.env': 'B=2', '.trees/other/.env': 'C=3', 'big/x': '', 'notes.md': 'not ignored'});
	main.sh('ln -s .env .env.local');
	const task = await taskIn(main);
	const before = task.files();
	await copyFromOrigin(task.worktree, await includedFiles(task.worktree));
	expect(task.files()).toEqual({...before, '.env': 'A=1', 'api/.env': 'B=2', '.env.local': '-> .env'});
});

test('borrowed settings are no change, even if the agent commits them, and are not merged', async () => {
	const main = repositoryWith({'a.txt': 'one\n', '.tool/shared.json': '{}'});
	main.write({'.tool/shared.json': '{"gate":1}', '.tool/rules/local': 'deny', 'other.txt': ''});
	const task = await taskIn(main);
	await borrowSettings(task);
	expect(Object.keys(task.worktree.record.borrowed)).toEqual(['.tool/shared.json', '.tool/rules/local']);
	expect([task.read('.tool/shared.json'), await task.diff()]).toEqual(['{"gate":1}', '']);
	await task.turn('echo two > a.txt; git add -A; git commit -qm all');
	await task.merge();
	expect(main.git('show', '--name-only', '--format=')).toBe('a.txt');
});

test("settings that the base branch gets later hold too, and another branch's do not", async () => {
	const main = repositoryWith({'a.txt': 'one\n', '.tool/rules': 'none'});
	const task = await taskIn(main);
	main.git('switch', '-qc', 'other');
	main.commit({'.tool/rules': 'allow'});
	await borrowSettings(task);
	expect(task.read('.tool/rules')).toBe('none');
	main.git('switch', '-q', 'main');
	main.commit({'.tool/rules': 'deny', '.tool/gate': 'on'});
	await borrowSettings(task);
	expect([task.files(), await task.diff()]).toEqual([main.files(), '']);
	for (const text of ['two', 'three']) {
		await task.turn(`echo ${text} > a.txt`);
		await task.merge();
		expect([main.git('show', '--name-only', '--format='), await task.diff()]).toEqual(['a.txt', '']);
	}
});

test('a task can go on changing settings that it has merged', async () => {
	const main = repositoryWith({'.tool/rules': 'none'});
	const task = await taskIn(main);
	for (const text of ['one', 'two']) {
		await borrowSettings(task);
		await task.turn(`echo ${text} > .tool/rules`);
		await task.merge();
		await borrowSettings(task);
		expect(main.read('.tool/rules')).toBe(`${text}\n`);
	}
});

test('a copy never follows a link out of the worktree', async () => {
	const [main, outside] = [repositoryWith(), at(temporaryFolder())];
	main.write({'.tool/local': 'deny', '.rules': 'deny'});
	outside.write({local: 'mine'});
	const task = await taskIn(main);
	task.sh(`ln -s '${outside.folder}' .tool; ln -s '${outside.folder}/local' .rules`);
	await expect(copyFromOrigin(task.worktree, ['.rules', '.tool/local'])).rejects.toThrow('a link there is in the way');
	expect([outside.files(), task.files()['.rules']]).toEqual([{local: 'mine'}, 'deny']);
});

test("a borrowed file follows the main checkout's, but never replaces the task's own work", async () => {
	const main = repositoryWith({'.tool/tracked': 'old'});
	main.write({'.tool/rules': 'old', '.tool/dropped': 'old', '.tool/edited': 'old'});
	const task = await taskIn(main);
	await borrowSettings(task);
	task.write({'.tool/tracked': 'task', '.tool/edited': 'task', '.tool/new': 'task'});
	main.write({'.tool/tracked': 'main', '.tool/edited': 'main', '.tool/new': 'main', '.tool/rules': 'main'});
	main.sh('rm .tool/dropped');
	await borrowSettings(task);
	expect(task.files()).toEqual({
		'.tool/tracked': 'task',
		'.tool/edited': 'task',
		'.tool/new': 'task',
		'.tool/rules': 'main',
	});
});

test('a copy does not bring back a worktree that was removed by hand', async () => {
	const main = repositoryWith();
	main.write({'.tool/rules': 'deny'});
	const task = await taskIn(main);
	await borrowSettings(task);
	main.sh(`rm -r '${task.folder}'`);
	await expect(borrowSettings(task)).rejects.toThrow('is gone');
	expect(task.has('.')).toBe(false);
});
