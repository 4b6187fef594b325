import fs from 'node:fs';
import path from 'node:path';
import {Failure, messageOf} from '../../library/protocol/failure.js';
import {makePrivateFolder, targetOf} from '../files/disk.js';
import {Git} from './git.js';
import {branchOf, type Repository} from './repository.js';
import {snapshotRef} from './snapshots.js';
import {Worktree, type WorktreeRecord} from './worktree.js';

const branchPrefix = 'task/';

/** Chooses where a worktree will be, under `parent`, and reserves a name for it that begins with `wanted`. */
export async function planWorktree(
	{root, commonFolder}: Repository,
	parent: string,
	wanted: string,
): Promise<WorktreeRecord> {
	const git = new Git(root);
	const [baseBranch, start, refs] = await Promise.all([
		branchOf(git),
		git.idOf('HEAD'),
		git.text(['for-each-ref', '--format=%(refname)', 'refs/heads/task', snapshotRef('')]),
	]);
	if (!start) throw new Failure('invalid', 'This repository has no commit to start from. Make one first.');
	if (!baseBranch) {
		throw new Failure('invalid', 'No branch is checked out to start from. Finish the rebase, or switch to a branch.');
	}

	const taken = new Set(refs.split('\n'));
	// Git cannot have both a branch `task` and branches under `task/`.
	const prefix = taken.has('refs/heads/task') ? 'task-' : branchPrefix;
	makePrivateFolder(parent);
	for (let number = 1; ; number++) {
		const name = number === 1 ? wanted : `${wanted}-${number}`;
		const [folder, branch] = [path.join(targetOf(parent), name), prefix + name];
		if (taken.has(`refs/heads/${branch}`) || taken.has(snapshotRef(name)) || fs.existsSync(folder)) continue;
		const record = {name, folder, branch, origin: root, commonFolder, baseBranch, start, borrowed: {}};
		const {repository} = new Worktree(record);
		try {
			await repository.text(['update-ref', snapshotRef(name), start, '']);
			return record;
		} catch (error) {
			// Another process may have taken the name meanwhile.
			if (!(await repository.idOf(snapshotRef(name)))) throw error;
		}
	}
}

/** Gives what went wrong, if the worktree can be used in spite of it, as after a `post-checkout` hook that fails. */
export async function makeWorktree(worktree: Worktree): Promise<string | undefined> {
	const {branch, folder, start} = worktree.record;
	try {
		await worktree.origin.text(['worktree', 'add', '--quiet', '--no-track', '-b', branch, folder, start]);
		return undefined;
	} catch (error) {
		if (!worktree.isWhole) throw error;
		return messageOf(error);
	}
}
