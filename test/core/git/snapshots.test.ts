import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {maxFileBytes} from '../../../source/core/git/checkout.js';
import {lostByRemoval, removeWorktree} from '../../../source/core/git/removing.js';
import {temporaryFolder} from '../../support/cleanup.js';
import {at, repositoryWith} from '../../support/git.js';
import {taskIn} from './support.js';

const files = {'a.txt': 'one\n', 'old.txt': 'a\nb\nc\n', 'gone.txt': 'x\n', run: 'true\n', 'dir/in': 'in\n', flat: '1'};
const everyKind = String.raw`echo two > a.txt; mv old.txt 'new é.txt'; rm gone.txt; chmod +x run; printf '\0\1' > image
	ln -s a.txt link; rm -r dir; ln -s /etc dir; rm flat; mkdir -p flat/deep; echo y > 'flat/deep/*'`;

test('a diff has every kind of change, and an undo takes each back', async () => {
	const task = await taskIn(repositoryWith(files));
	const before = task.files();
	await task.turn(everyKind);
	const after = task.files();
	const diff = await task.diff();
	for (const part of [
		'+two',
		'rename to new é.txt',
		'deleted file',
		'new mode 100755',
		'b/image differ',
		'120000',
		'+y',
	])
		expect(diff).toContain(part);
	const {id} = await task.worktree.undo();
	expect([task.files(), await task.diff()]).toEqual([before, '']);
	task.git('restore', '-s', id, '.');
	expect(task.files()).toEqual(after);
});

test('a snapshot moves no branch and stages nothing, and needs no identity or key', async () => {
	const main = repositoryWith();
	const task = await taskIn(main);
	main.sh('git config --remove-section user; git config user.useConfigOnly true; git config commit.gpgSign true');
	const branches = main.git('branch', '-v');
	await task.turn('echo staged > a.txt; git add a.txt; echo more >> a.txt; echo new > b.txt');
	expect([task.git('status', '--short'), main.git('branch', '-v')]).toEqual(['MM a.txt\n?? b.txt', branches]);
});

test('a diff is against the recorded base, with the commits of the agent, wherever the base branch has gone', async () => {
	const main = repositoryWith();
	const task = await taskIn(main);
	await task.turn('echo two > a.txt; git commit -qam two; echo new > b.txt');
	main.commit({'later.txt': 'later\n'});
	expect((await task.diff()).match(/^\+\w+/gm)).toEqual(['+two', '+new']);
});

test('a change in the same second as the checkout, of the same size, is seen', async () => {
	const task = await taskIn(repositoryWith());
	task.write({'a.txt': 'eno\n'});
	expect(await task.diff()).toContain('+eno');
});

test('each undo goes one turn further back, past turns that changed nothing', async () => {
	const task = await taskIn(repositoryWith());
	for (const command of ['echo two > a.txt', 'echo three > a.txt; git commit -qam three', 'true'])
		await task.turn(command);
	await task.worktree.undo();
	expect(task.read('a.txt')).toBe('two\n');
	await task.turn('echo four > a.txt');
	await task.worktree.undo();
	expect(task.read('a.txt')).toBe('two\n');
	await task.worktree.undo();
	expect(task.read('a.txt')).toBe('one\n');
	await expect(task.worktree.undo()).rejects.toThrow('No turn has changed a file');
});

test('a turn that changed nothing, and has no snapshot after it, does not count for an undo', async () => {
	const task = await taskIn(repositoryWith());
	for (const command of ['echo two > a.txt', 'echo three > a.txt']) await task.turn(command);
	await task.worktree.snapshot('before turn');
	await task.worktree.undo();
	expect(task.read('a.txt')).toBe('two\n');
	await task.worktree.undo();
	expect(task.read('a.txt')).toBe('one\n');
});

test('an undo keeps a file that was ignored before the turn', async () => {
	const task = await taskIn(repositoryWith({'.gitignore': '.env\nout/\n'}));
	task.write({'.env': 'A=1', 'out/x': 'built'});
	const before = task.files();
	await task.turn('rm .gitignore');
	await task.worktree.undo();
	expect(task.files()).toEqual(before);
});

test.each([
	['ignored', 'echo notes > .gitignore; echo mine >> notes'],
	['huge', `dd if=/dev/null of=notes bs=1 seek=${maxFileBytes + 1}`],
	['a repository', 'rm notes; git init -q notes'],
	['hidden from git', 'echo x > notes; git add notes; git update-index --skip-worktree notes; echo mine > notes'],
])('an undo names a file that has become %s, and changes nothing', async (_, command) => {
	const task = await taskIn(repositoryWith());
	task.write({notes: 'first\n'});
	await task.turn(`echo two > a.txt; ${command}`);
	await expect(task.worktree.undo()).rejects.toThrow(/no snapshot can hold what is in the way: notes/);
	expect(task.read('a.txt')).toBe('two\n');
});

test.runIf(process.platform === 'linux')('a name that is not UTF-8 is named as left out', async () => {
	const task = await taskIn(repositoryWith());
	fs.writeFileSync(Buffer.from(`${task.folder}/caf\xe9`, 'latin1'), 'x');
	expect(await lostByRemoval(task.worktree)).toEqual(['caf\ufffd']);
});

test('no attribute hides a change of text', async () => {
	const main = repositoryWith({'a.txt': 'one\n', '.gitattributes': '*.lock -diff\n'});
	main.sh('git config diff.quiet.textconv true; git config diff.quiet.command true; git config filter.drop.clean true');
	const task = await taskIn(main);
	task.write({'.gitattributes': 'a.txt binary\nb diff=quiet\nc filter=drop\n', 'a.txt': 'A\n', b: 'B\n', c: 'C\n'});
	task.write({'d.lock': 'D\n'});
	task.git('add', '.gitattributes');
	expect((await task.diff()).match(/^\+[A-D]$/gm)).toEqual(['+A', '+B', '+C', '+D']);
});

test('nothing runs that the files in the worktree choose or supply', async () => {
	const main = repositoryWith();
	const marks = at(temporaryFolder());
	const mark = `touch '${marks.folder}/ran'; cat`;
	const task = await taskIn(main);
	await task.worktree.snapshot('before turn');
	const other = repositoryWith();
	other.git('config', 'core.fsmonitor', mark);
	for (const hook of ['reference-transaction', 'post-index-change', 'post-checkout', 'monitor', 'pre-commit'])
		task.script(`hooks/${hook}`, mark);
	task.write({'.git': `gitdir: ${other.folder}/.git\n`, '.gitattributes': '* filter=a=b\n', 'a.txt': 'two\n'});
	main.sh('git config core.hooksPath hooks; git config core.fsmonitor hooks/monitor');
	for (const step of ['clean', 'smudge']) main.git('config', `filter.a=b.${step}`, mark);
	main.git('config', 'filter.a=b.required', 'true');

	await task.worktree.snapshot('after turn');
	await task.turn('echo three > a.txt');
	await task.worktree.undo();
	expect(await task.diff()).toContain('+two');
	await removeWorktree(task.worktree, await lostByRemoval(task.worktree));
	expect([marks.files(), task.has('.'), other.read('a.txt')]).toEqual([{}, false, 'one\n']);
});

test("the main checkout's own filters apply, as it has them", async () => {
	const main = repositoryWith();
	main.script('cipher', 'tr a-z n-za-m');
	const cipher = `'${path.join(main.folder, 'cipher')}'`;
	main.sh(`git config filter.secret.clean ./cipher; git config filter.secret.smudge "${cipher}"`);
	main.commit({'.gitattributes': '*.key filter=secret\n', 'a.key': 'old\n'});
	const task = await taskIn(main);
	expect([task.read('a.key'), await task.diff()]).toEqual(['old\n', '']);
	await task.turn('echo new > a.key; echo "exit 1" > cipher; rm .gitattributes');
	await task.worktree.undo();
	expect(task.read('a.key')).toBe('old\n');
	await task.turn('echo new > a.key');
	await task.merge();
	expect([main.git('show', 'HEAD:a.key'), main.read('a.key')]).toEqual(['arj', 'new\n']);
});

test('a snapshot that an undo has overtaken is not added', async () => {
	const {worktree, write} = await taskIn(repositoryWith());
	const before = await worktree.snapshot('before turn');
	write({'a.txt': 'two\n'});
	const late = await worktree.state();
	expect((await worktree.undo()).tree).toBe(late.tree);
	expect(await worktree.snapshots.addAfter(before.id, 'after turn', late)).toBeUndefined();
	expect((await worktree.snapshots.list()).map(({label}) => label)).toEqual([
		'after undo',
		'before undo',
		'before turn',
	]);
});
