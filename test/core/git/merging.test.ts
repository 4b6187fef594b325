import {expect, test} from 'vitest';
import {bringBaseIn, merge, planMerge} from '../../../source/core/git/merging.js';
import {repositoryWith} from '../../support/git.js';
import {addSubmodule, taskIn} from './support.js';

async function changedTask(main = repositoryWith(), command = 'echo two > a.txt') {
	const task = await taskIn(main);
	await task.turn(command);
	return {main, task, log: () => main.git('log', '--format=%s').split('\n')};
}

test("a merge is one commit of the user's, whatever the agent committed", async () => {
	const command =
		'echo secret > s; git add s; git commit -qm wip; rm s; echo two > a.txt; ln -s a.txt l; chmod +x a.txt';
	const {main, task} = await changedTask(undefined, command);
	main.sh('git config branch.main.mergeOptions --squash; git config merge.ff false');
	const {commit} = await task.merge();
	expect(main.git('log', '--format=%s by %an')).toBe('Fix it by Ada\nStart by Ada');
	expect([main.git('rev-parse', 'HEAD'), main.git('status', '--short')]).toEqual([commit, '']);
	expect(main.files()).toEqual({'a.txt': '(executable) two\n', l: '-> a.txt'});
});

test('a task cannot bring an encoding under which its diff would show other text', async () => {
	const attribute = 'mkdir -p d; echo "*.sh working-tree-encoding=UTF-16LE" > d/.gitattributes';
	const {main, task, log} = await changedTask(undefined, `${attribute}; echo "echo hi" > d/run.sh`);
	expect(await task.diff()).not.toContain('echo hi');
	await expect(task.merge()).rejects.toThrow('commit it to main yourself first');
	expect(log()).toEqual(['Start']);

	main.sh(attribute);
	main.commit();
	await task.merge();
	expect(main.read('d/run.sh')).toBe('echo hi\n');
});

test('a task that goes on after a merge brings only what is new', async () => {
	const {main, task} = await changedTask();
	await task.merge();
	expect(await task.diff()).toBe('');
	await expect(task.worktree.undo()).rejects.toThrow('No turn');
	await task.turn('echo three > a.txt');
	await task.merge();
	expect(main.git('show', '--format=')).toContain('-two\n+three');
});

test.each([
	['moved on', 'echo later > c; git add c; git commit -qm Later', {b: 'b\n', c: 'later\n'}],
	['was amended', 'git rm -q b; git commit -q --amend -m Amended', {}],
	[
		'added an ignored file',
		'echo c > .git/info/exclude; echo c > c; git add -f c; git commit -qm C',
		{b: 'b\n', c: 'c\n'},
	],
])('a base that %s keeps its changes', async (_, command, rest) => {
	const {main, task} = await changedTask(repositoryWith({'a.txt': 'one\n', b: 'b\n'}));
	main.sh(command);
	expect(await task.merge()).toHaveProperty('commit');
	expect([main.files(), await task.diff()]).toEqual([{'a.txt': 'two\n', ...rest}, '']);
});

test('a submodule that the base moved is not moved back', async () => {
	const main = repositoryWith();
	const library = addSubmodule(main, repositoryWith());
	const {task} = await changedTask(main);
	library.commit({'a.txt': 'newer\n'});
	main.commit();
	expect(await task.merge()).toHaveProperty('commit');
	expect(main.git('show', '--name-only', '--format=')).toBe('a.txt');
});

test('a conflict stays out of the main checkout, and is resolved in the task', async () => {
	const {main, task} = await changedTask();
	main.commit({'a.txt': 'uno\n', b: 'b\n'});
	const plan = await planMerge(task.worktree);
	expect(plan.conflicts).toEqual(['a.txt']);
	expect(await task.merge()).toHaveProperty('again');
	await bringBaseIn(task.worktree, plan);
	expect(task.read('a.txt')).toMatch(/^<{7} .*\ntwo\n={7}\nuno\n>{7}/);
	expect([main.read('a.txt'), main.git('status', '--short')]).toEqual(['uno\n', '']);
	await task.turn('echo dos > a.txt');
	expect((await task.diff()).match(/^[-+]\w+/gm)).toEqual(['-uno', '+dos']);
	await task.merge();
	expect(main.files()).toEqual({'a.txt': 'dos\n', b: 'b\n'});
});

test('uncommitted work that is not in the way stays as it is', async () => {
	const {main, task} = await changedTask(repositoryWith({'a.txt': 'one\n', b: 'b\n', '.gitignore': '.env\n'}));
	main.sh('git config merge.autoStash true; echo staged > b; git add b; echo more >> b; echo x > new; echo A > .env');
	const before = main.files();
	await task.merge();
	expect(main.files()).toEqual({...before, 'a.txt': 'two\n'});
	expect([main.git('status', '--short'), main.git('stash', 'list')]).toEqual(['MM b\n?? new', '']);
});

test.each([
	['a changed file', 'echo mine > a.txt', 'true', 'uncommitted a.txt'],
	['a staged file', 'echo mine > a.txt; git add a.txt', 'true', 'uncommitted a.txt'],
	['a deleted file', 'rm a.txt', 'true', 'uncommitted a.txt'],
	['an untracked file', 'echo mine > b', 'echo b > b', 'uncommitted b'],
	['an ignored file', 'echo mine > .env', 'echo x > .env; git add -f .env', 'uncommitted .env'],
	[
		'a file in an ignored folder',
		'mkdir out; echo mine > out/x',
		'rm .gitignore; mkdir out; : > out/x',
		'uncommitted out/',
	],
	['an ignored folder', 'mkdir out; echo mine > out/x', 'echo file > out', 'uncommitted out/'],
	['a file where a folder goes', 'echo mine > .env', 'rm .gitignore; mkdir .env; : > .env/x', 'uncommitted .env'],
	[
		'a change that git was told to overlook',
		'git update-index --assume-unchanged a.txt; echo mine > a.txt',
		':',
		'a.txt',
	],
	['another branch', 'git switch -qc other', 'true', 'is on other. Switch it back to main'],
	['an unfinished merge', 'git rev-parse HEAD > .git/MERGE_HEAD', 'true', 'Finish it first'],
])('%s in the main checkout stops a merge, and nothing changes', async (_, inMain, inTask, message) => {
	const start = repositoryWith({'a.txt': 'one\n', '.gitignore': '.env\nout/\n'});
	const {main, task, log} = await changedTask(start, `echo two > a.txt; ${inTask}`);
	main.sh(inMain);
	const before = [main.files(), main.git('status', '--short'), log()];
	await expect(task.merge()).rejects.toThrow(message);
	expect([main.files(), main.git('status', '--short'), log()]).toEqual(before);
});

test.each([
	['the task', ({task}) => task.write({unseen: 'x\n'})],
	['the base', ({main}) => main.commit({later: 'x\n'}, 'Later')],
])('a change to %s after the review is shown again', async (_, change) => {
	const {main, task, log} = await changedTask();
	const plan = await planMerge(task.worktree);
	change({main, task});
	expect(await merge(task.worktree, plan, 'Fix it')).toMatchObject({again: {changedBy: 'files'}});
	expect(log()).not.toContain('Fix it');
});

test("the hooks are the main checkout's, and one that fails stops the merge", async () => {
	const main = repositoryWith();
	main.script('.husky/pre-commit', 'echo "lint: $(cat a.txt) in $(git diff --cached --name-only a.txt)"; exit 1');
	main.commit({}, 'Add a hook');
	main.git('config', 'core.hooksPath', '.husky');
	const {task, log} = await changedTask(main, 'echo two > a.txt; echo "exit 0" > .husky/pre-commit');
	await expect(task.merge()).rejects.toThrow(/Nothing was merged.*lint: two in a.txt/);
	expect(log()).toEqual(['Add a hook', 'Start']);
	await task.worktree.undo();
	expect(task.read('a.txt')).toBe('one\n');
});

test.each([
	['stages a change each time', 'echo stamp >> a.txt; git add a.txt'],
	['leaves a change unstaged each time', 'echo stamp >> a.txt'],
])('a hook that %s brings one more review, and that is what is merged', async (_, hook) => {
	const {main, task, log} = await changedTask();
	main.script('.git/hooks/pre-commit', hook);
	const {again} = await task.merge();
	expect([again.changedBy, log()]).toEqual(['hook', ['Start']]);
	await merge(task.worktree, again, 'Fix it');
	expect([main.read('a.txt'), main.git('rev-parse', 'HEAD^{tree}')]).toEqual(['two\nstamp\n', again.tree]);
});

test('an identity that is set for the folder of the repository applies', async () => {
	const {main, task} = await changedTask();
	main.write({'.git/work': '[user]\nname = Ada at work\n'});
	main.git('config', `includeIf.gitdir:${main.folder}/.path`, 'work');
	await task.merge();
	expect(main.git('log', '-1', '--format=%an')).toBe('Ada at work');
});

test('signing is lent the terminal, and a plain commit is not', async () => {
	const {main, task} = await changedTask();
	const printed: string[] = [];
	const lend = work => {
		printed.push('lent');
		return work(text => printed.push(text));
	};

	await task.merge(lend);
	expect(printed).toEqual([]);
	main.script('.git/sign', String.raw`cat >/dev/null; printf '\n[GNUPG:] SIG_CREATED \n' >&2; echo signature`);
	main.sh('git config commit.gpgSign true; git config gpg.program "$PWD/.git/sign"');
	await task.turn('echo three > a.txt');
	await task.merge(lend);
	expect([printed, main.git('cat-file', 'commit', 'HEAD')]).toEqual([
		['lent'],
		expect.stringContaining('gpgsig signature'),
	]);
});

test('a hook that leaves something running does not hold the merge up', async () => {
	const {main, task} = await changedTask();
	main.script('.git/hooks/post-commit', `(while [ -d '${main.folder}' ]; do sleep 0.2; done) &`);
	expect(await task.merge()).toHaveProperty('commit');
});

test.each([
	['a sparse checkout', 'git sparse-checkout set near'],
	['a split index', 'git config core.splitIndex true'],
	['line ends that git converts', 'git config core.autocrlf true'],
])('%s merges only what the task changed', async (_, setting) => {
	const start = repositoryWith({'near/a': 'one\n', 'far/b': 'b\n', 'far/c': 'c\n'});
	start.sh(`${setting}; git status`);
	const {main, task} = await changedTask(start, 'echo two > near/a');
	main.sh(
		'git update-index --cacheinfo "100644,$(echo later | git hash-object -w --stdin),far/b"; git commit -qm Later',
	);
	expect(await task.merge()).toHaveProperty('commit');
	expect([main.git('show', '--name-only', '--format='), await task.diff()]).toEqual(['near/a', '']);
});
