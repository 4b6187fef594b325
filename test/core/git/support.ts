import path from 'node:path';
import {makeWorktree, planWorktree} from '../../../source/core/git/making.js';
import {merge, planMerge} from '../../../source/core/git/merging.js';
import {repositoryOf} from '../../../source/core/git/repository.js';
import {Worktree} from '../../../source/core/git/worktree.js';
import {temporaryFolder} from '../../support/cleanup.js';
import {at} from '../../support/git.js';

/** A new worktree of the repository that a folder is in. */
export async function taskIn({folder}) {
	const record = await planWorktree(await repositoryOf(folder), path.join(temporaryFolder(), 'our data'), 'fix');
	const worktree = new Worktree(record);
	const problem = await makeWorktree(worktree);
	const here = at(record.folder);
	return {
		...here,
		worktree,
		problem,
		async turn(command) {
			await worktree.snapshot('before turn');
			here.sh(command);
			return worktree.snapshot('after turn');
		},
		async diff() {
			const {base, tree} = await worktree.state();
			return (await worktree.trees.patch(base, tree)).toString();
		},
		merge: async (lend?) => merge(worktree, await planMerge(worktree), 'Fix it', lend),
	};
}

export function addSubmodule(repository, library) {
	repository.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library.folder, 'lib');
	repository.commit();
	const inner = at(path.join(repository.folder, 'lib'));
	inner.sh('git config user.name Ada; git config user.email ada@example.com');
	return inner;
}
