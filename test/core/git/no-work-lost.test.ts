import {spawn} from 'node:child_process';
import {once} from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import {text} from 'node:stream/consumers';
import {buildSync} from 'esbuild';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {planWorktree} from '../../../source/core/git/making.js';
import {repositoryOf} from '../../../source/core/git/repository.js';
import {Worktree} from '../../../source/core/git/worktree.js';
import {Failure} from '../../../source/library/protocol/failure.js';
import {temporaryFolder} from '../../support/cleanup.js';
import {at, repositoryWith} from '../../support/git.js';
import {isRunning} from '../../support/processes.js';
import {check} from '../../support/property.js';
import {runStep} from './step.js';

const runs = Number(process.env.RUNS ?? 12);

const file = fc.constantFrom('a', 'b', 'c', 'd/e', 'd', 'f g', 'x.env', 'h/i/j');
const edit = fc.record({file, how: fc.constantFrom('write', 'write', 'write', 'delete', 'link', 'run', 'force')});
const action = fc.record({
	name: fc.constantFrom('turn', 'turn', 'turn', 'undo', 'merge', 'merge', 'discard', 'user', 'user commits'),
	task: fc.nat(1),
	edits: fc.array(edit, {minLength: 1, maxLength: 3}),
	commits: fc.boolean(),
	killAt: fc.option(fc.integer({min: 1, max: 70}), {freq: 2}),
});

let stamp = 0;

function apply(place, {file, how}) {
	const target = path.join(place.folder, file);
	const top = path.join(place.folder, file.split('/')[0]);
	if (!fs.lstatSync(top, {throwIfNoEntry: false})?.isDirectory()) fs.rmSync(top, {force: true});
	fs.rmSync(target, {force: true, recursive: true});
	if (how === 'delete') return;
	fs.mkdirSync(path.dirname(target), {recursive: true});
	if (how === 'link') fs.symlinkSync(`nowhere-${stamp++}`, target);
	else place.write({[file]: `${stamp++}\n`}, how === 'run' ? 0o755 : 0o644);
	if (how === 'force') place.git('add', '-f', file);
}

/** Runs a step in a process of its own, which gets SIGKILL just after it has started git for the nth time. */
function killer() {
	const folder = temporaryFolder();
	const outfile = path.join(folder, 'step.cjs');
	buildSync({entryPoints: [path.join(import.meta.dirname, 'step.ts')], bundle: true, platform: 'node', outfile});
	return async (name, record, killAt) => {
		const code = `require(process.argv[1]).runUntilKilled(...JSON.parse(process.argv[2]))`;
		const args = ['-e', code, outfile, JSON.stringify([name, record, killAt])];
		const child = spawn(process.execPath, args, {env: {...process.env, TMPDIR: folder}});
		const [started, [, signal]] = await Promise.all([text(child.stdout), once(child, 'exit')]);
		await expect.poll(() => started.match(/\d+/g).map(Number).filter(isRunning)).toEqual([]);
		return signal === 'SIGKILL';
	};
}

/** The main checkout's uncommitted work: what git says of it, and each such file. */
function uncommitted(main) {
	const status = main.git('status', '--porcelain', '-z', '-uall', '--ignored', '--no-renames').split('\0').slice(0, -1);
	const files = main.files();
	return {staged: main.git('diff', '--cached', '--raw'), files: status.map(line => [line, files[line.slice(3)]])};
}

/** A task's files as a tree, worked out by plain git, with none of the code under test. */
const treeOf = task =>
	task.sh(
		`export GIT_INDEX_FILE=../check; cp -p "$(git rev-parse --git-dir)/index" ../check; git add -A; git write-tree`,
	);

test('whatever happens, uncommitted work is unchanged, and every state of a task can be brought back', async () => {
	const runKilled = killer();
	const seen = new Set();
	const property = fc.asyncProperty(fc.array(action, {minLength: 6, maxLength: 10}), async actions => {
		const main = repositoryWith({a: 'a\n', b: 'b\n', 'd/e': 'e\n', '.gitignore': '*.env\n'});
		main.write({'mine.env': 'ignored', 'mine.txt': 'untracked'});
		const [repository, parent] = [await repositoryOf(main.folder), temporaryFolder()];
		const records = [];
		const states = new Set<string>();

		async function step(name, record, killAt) {
			const before = uncommitted(main);
			if (new Worktree(record).isWhole) states.add(treeOf(at(record.folder)));
			if (killAt === null) {
				const result = await runStep(name, record).catch(error => expect(error).toBeInstanceOf(Failure) && 'refused');
				seen.add(result?.commit ? 'merged' : `${name} ${result === 'refused' ? result : 'done'}`);
			} else if (await runKilled(name, record, name === 'merge' ? killAt : 1 + (killAt % 14)))
				seen.add(`${name} killed`);
			expect(uncommitted(main)).toEqual(before);
			expect(main.git('ls-files', '--unmerged')).toBe('');
		}

		for (const {name, task, edits, commits, killAt} of actions) {
			if (name.startsWith('user')) {
				for (const each of edits) apply(main, each);
				if (name === 'user commits') main.git('commit', '-qam', 'Mine', '--allow-empty');
				continue;
			}

			if (!records[task] || !new Worktree(records[task]).isWhole) {
				records[task] = await planWorktree(repository, parent, 'task');
				await step('make', records[task], null);
			}

			const [record, place] = [records[task], at(records[task].folder)];
			// An agent never works before its snapshot is whole.
			await step('before', record, null);
			for (const each of edits) apply(place, each);
			if (commits) place.commit();
			await step(name === 'turn' ? 'after' : name, record, killAt);
		}

		const current = records.filter(record => new Worktree(record).isWhole).map(({folder}) => treeOf(at(folder)));
		main.sh('git reflog expire --expire=now --all; git prune; git fsck');
		const kept = [...current, ...main.git('log', '--format=%T', '--glob=refs/agent-console').split('\n')];
		expect([...states].filter(tree => !kept.includes(tree))).toEqual([]);
	});
	// Shrinking would take many minutes.
	await check(property, runs, {endOnFailure: true});
	expect([...seen]).toEqual(expect.arrayContaining(['merged', 'merge killed', 'undo done', 'discard done']));
}, 400_000);
