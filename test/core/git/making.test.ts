import path from 'node:path';
import {expect, test, vi} from 'vitest';
import {removeWorktree} from '../../../source/core/git/removing.js';
import {repositoryOf} from '../../../source/core/git/repository.js';
import {afterTest, temporaryFolder} from '../../support/cleanup.js';
import {at, repositoryWith} from '../../support/git.js';
import {addSubmodule, taskIn} from './support.js';

test('a worktree starts from the last commit, on a branch of its own, outside the repository', async () => {
	const main = repositoryWith();
	main.write({'a.txt': 'not committed\n'});
	const task = await taskIn(main);
	expect(task.files()).toEqual({'a.txt': 'one\n'});
	expect(task.git('branch', '--show-current')).toBe('task/fix');
	expect(main.git('status', '--short', '--ignored')).toBe(' M a.txt');
});

test('a name is never used twice, even by two that start together or after a removal', async () => {
	const main = repositoryWith();
	await removeWorktree((await taskIn(main)).worktree, []);
	const both = await Promise.all([taskIn(main), taskIn(main)]);
	expect(both.map(({worktree}) => worktree.record.name).sort()).toEqual(['fix-2', 'fix-3']);
});

test('a branch called task is no obstacle', async () => {
	const main = repositoryWith();
	main.git('branch', 'task');
	expect((await taskIn(main)).git('branch', '--show-current')).toBe('task-fix');
});

test('a subfolder belongs to its repository', async () => {
	const main = repositoryWith({'web app/a.txt': 'one\n'});
	expect(await repositoryOf(path.join(main.folder, 'web app'))).toMatchObject({root: main.folder, prefix: 'web app/'});
});

test('variables that a git hook would pass down do not lead to another repository', async () => {
	const [main, other] = [repositoryWith(), repositoryWith()];
	vi.stubEnv('GIT_DIR', path.join(other.folder, '.git'));
	const task = await taskIn(main).finally(() => vi.unstubAllEnvs());
	expect(task.worktree.record.commonFolder).toBe(path.join(main.folder, '.git'));
});

test.each([
	['no repository', () => at(temporaryFolder()), /needs a git repository.*git init/s],
	['no commit', () => repositoryWith(null), /no commit to start from/],
	['a detached head', () => withShell('git checkout -q --detach'), /No branch is checked out/],
	['a rebase under way', () => withShell('git rebase --root --exec false || true'), /Finish the rebase/],
])('%s gets a clear refusal', async (_, make, message) => {
	await expect(taskIn(make())).rejects.toThrow(message);
});

function withShell(command) {
	const main = repositoryWith();
	main.sh(command);
	return main;
}

test('a git that is too old is named', async () => {
	const tools = at(temporaryFolder());
	tools.script('git', 'echo git version 2.34.1');
	vi.stubEnv('PATH', tools.folder);
	afterTest(() => vi.unstubAllEnvs());
	await expect(repositoryOf(tools.folder)).rejects.toThrow('needs git 2.38 or later, and found git version 2.34.1');
});

test('a post-checkout hook that fails is reported, and leaves a worktree that works', async () => {
	const main = repositoryWith();
	main.script('.git/hooks/post-checkout', 'echo no yarn >&2; exit 3');
	const task = await taskIn(main);
	expect(task.problem).toContain('no yarn');
	await task.turn('echo two > a.txt');
	expect(await task.diff()).toContain('+two');
});

test.each([
	[
		'a linked worktree',
		outer => {
			outer.git('worktree', 'add', '-q', '-b', 'side', '../side');
			return at(path.join(outer.folder, '../side'));
		},
	],
	['a submodule', outer => addSubmodule(outer, repositoryWith())],
])('a repository that is %s is merged into, and is whole after a removal', async (_, make) => {
	const outer = repositoryWith();
	const main = make(outer);
	const head = outer.git('rev-parse', 'HEAD');
	const task = await taskIn(main);
	await task.turn('echo two > a.txt');
	await task.merge();
	await removeWorktree(task.worktree, []);
	expect([main.read('a.txt'), main.git('status', '--short'), task.has('.')]).toEqual(['two\n', '', false]);
	expect([outer.read('a.txt'), outer.git('rev-parse', 'HEAD')]).toEqual(['one\n', head]);
	main.git('fsck');
});
