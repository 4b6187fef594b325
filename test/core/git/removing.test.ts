import fs from 'node:fs';
import path from 'node:path';
import {expect, test, vi} from 'vitest';
import {setUpSubmodules} from '../../../source/core/git/furnishing.js';
import {lostByRemoval, removeWorktree} from '../../../source/core/git/removing.js';
import {Worktree} from '../../../source/core/git/worktree.js';
import {at, repositoryWith} from '../../support/git.js';
import {addSubmodule, taskIn} from './support.js';

const sweep = main => main.sh('git reflog expire --expire=now --all; git gc -q --prune=now');

test('a removal keeps uncommitted and new files, on a branch that has no commit of its own', async () => {
	const main = repositoryWith();
	const task = await taskIn(main);
	task.write({'a.txt': 'two\n', 'new/b': 'b\n'});
	const before = task.files();
	const {kept, hasBranch} = await removeWorktree(task.worktree, []);
	expect([task.has('.'), hasBranch, main.git('branch')]).toEqual([false, false, '* main']);
	sweep(main);
	main.git('worktree', 'add', task.folder, kept);
	expect(task.files()).toEqual(before);
});

test('a branch with unmerged commits stays, and a detached commit is kept', async () => {
	const main = repositoryWith();
	const task = await taskIn(main);
	task.sh('git commit -q --allow-empty -m Mine; git checkout -q --detach; git commit -q --allow-empty -m Detached');
	const detached = task.git('rev-parse', 'HEAD');
	expect(await removeWorktree(task.worktree, [])).toMatchObject({hasBranch: true});
	sweep(main);
	expect(main.git('show', '-s', '--format=%s', 'task/fix', detached)).toBe('Mine\nDetached');
});

test('what no snapshot holds is named, and nothing goes that was not agreed to', async () => {
	const main = repositoryWith({'.gitignore': '.env*\nout/\n', quiet: '1'});
	main.write({'.env': 'same', '.env.test': 'before'});
	const task = await taskIn(main);
	task.write({'.env': 'same', '.env.test': 'edited', 'out/x': '', quiet: '2'});
	task.sh('git init -q clone; git update-index --assume-unchanged quiet');
	const lost = await lostByRemoval(task.worktree);
	expect(lost).toEqual(['.env.test', 'out/', 'clone/', 'quiet']);
	task.write({'.env.new': 'made since'});
	await expect(removeWorktree(task.worktree, lost)).rejects.toThrow('no snapshot can hold .env.new');
	await removeWorktree(task.worktree, [...lost, '.env.new']);
	expect([task.has('.'), main.read('.env')]).toEqual([false, 'same']);
});

test("submodules are set up, work inside one is named, and the main checkout's own stays set up", async () => {
	const main = repositoryWith();
	addSubmodule(main, repositoryWith());
	const task = await taskIn(main);
	vi.stubEnv('GIT_ALLOW_PROTOCOL', 'file');
	await setUpSubmodules(task.worktree).finally(() => vi.unstubAllEnvs());
	expect([task.read('lib/a.txt'), await lostByRemoval(task.worktree)]).toEqual(['one\n', []]);
	task.write({'lib/a.txt': 'two\n'});
	expect(await lostByRemoval(task.worktree)).toEqual(['lib/']);
	at(path.join(task.folder, 'lib')).git('-c', 'user.name=A', '-c', 'user.email=a@example.com', 'commit', '-qam', 'Two');
	expect(await lostByRemoval(task.worktree)).toEqual(['lib/']);
	await removeWorktree(task.worktree, ['lib/']);
	expect([task.has('.'), main.git('submodule', 'status')]).toEqual([false, expect.stringMatching(/^ \w+ lib/)]);
});

test.each([
	['with rm', (_, task) => fs.rmSync(task.folder, {recursive: true})],
	['with git', (main, task) => main.git('worktree', 'remove', '--force', task.folder)],
])('a worktree that was removed by hand %s says so, and its last snapshot is kept', async (_, remove) => {
	const main = repositoryWith();
	const task = await taskIn(main);
	await task.turn('echo two > a.txt');
	remove(main, task);
	await expect(task.diff()).rejects.toThrow('is gone');
	const {kept} = await removeWorktree(task.worktree, await lostByRemoval(task.worktree));
	expect([main.git('show', `${kept}:a.txt`), main.git('worktree', 'list').split('\n').length]).toEqual(['two', 1]);
});

test('a task whose branch and snapshots were deleted by hand still merges, and is removed', async () => {
	const main = repositoryWith();
	const task = await taskIn(main);
	await task.turn('echo two > a.txt');
	main.sh('git update-ref -d refs/heads/task/fix; git update-ref -d refs/agent-console/tasks/fix');
	await task.merge();
	await removeWorktree(task.worktree, []);
	expect([main.read('a.txt'), task.has('.')]).toEqual(['two\n', false]);
});

test("the user's own repository is never removed, through a link or a wrong record", async () => {
	const main = repositoryWith();
	const task = await taskIn(main);
	fs.rmSync(task.folder, {recursive: true});
	fs.symlinkSync(main.folder, task.folder);
	await removeWorktree(task.worktree, []);
	for (const folder of [main.folder, path.join(main.folder, '.git'), path.dirname(main.folder)])
		await removeWorktree(new Worktree({...task.worktree.record, folder}), []);
	expect([main.files(), main.git('status', '--short')]).toEqual([{'a.txt': 'one\n'}, '']);
});

test('a worktree that the user locked, or that has become a repository, stays', async () => {
	const main = repositoryWith();
	const [locked, replaced] = [await taskIn(main), await taskIn(main)];
	main.git('worktree', 'lock', locked.folder);
	replaced.sh('rm .git; git init -q');
	await expect(removeWorktree(locked.worktree, [])).rejects.toThrow('locked');
	await expect(removeWorktree(replaced.worktree, [])).rejects.toThrow('has become a repository');
	expect([locked.has('a.txt'), replaced.has('.git/HEAD')]).toEqual([true, true]);
});

test("a submodule's settings cannot have a command run to fetch what is missing", async () => {
	const main = repositoryWith();
	addSubmodule(main, repositoryWith());
	const task = await taskIn(main);
	const planted = repositoryWith({b: 'b'}, path.join(task.folder, 'lib'));
	planted.sh(`git config remote.origin.promisor true; git config remote.origin.url .
		git config remote.origin.uploadPack "touch '${main.folder}/ran'; false"
		rm -f .git/objects/$(git rev-parse HEAD^{tree} | sed 's|..|&/|')`);
	expect([await lostByRemoval(task.worktree), main.has('ran')]).toEqual([['lib/'], false]);
});
