import {realpathSync} from 'node:fs';
import {Failure} from '../../library/protocol/failure.js';
import {safeLine} from '../text/safe.js';
import {Git} from './git.js';

export type Repository = {
	/** The top folder of the checkout, which may itself be a linked worktree or a submodule. */
	readonly root: string;
	/** The git folder of this checkout. */
	readonly gitFolder: string;
	/** The git folder that all of the repository's worktrees share. */
	readonly commonFolder: string;
	/** The way from `root` to the folder that was asked about: empty, or ending in a slash. */
	readonly prefix: string;
};

/** The first with `merge-tree --write-tree`, which merges without touching a file. */
const leastVersion = [2, 38] as const;

export async function repositoryOf(folder: string): Promise<Repository> {
	const git = new Git(folder);
	const asked = ['--path-format=absolute', '--show-toplevel', '--git-dir', '--git-common-dir', '--show-prefix'];
	const [version, answer] = await Promise.all([
		git.text(['version']),
		git.text(['rev-parse', ...asked]).catch((error: Failure) => error),
	]);
	const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
	if ((major - leastVersion[0] || minor - leastVersion[1]) < 0) {
		throw new Failure(
			'invalid',
			`This needs git ${leastVersion.join('.')} or later, and found ${version}. Upgrade it.`,
		);
	}

	if (answer instanceof Error) {
		const problem = `This needs a git repository, and ${safeLine(folder)} is in none that git will use.`;
		throw new Failure('invalid', `${problem} To make one, run git init and commit. (${answer.message})`);
	}

	const [root = '', gitFolder = '', commonFolder = '', prefix = ''] = answer.split('\n');
	return {root: realpathSync.native(root), gitFolder, commonFolder, prefix};
}

/** The branch that is checked out. There is none on a detached head, or in the middle of a rebase. */
export async function branchOf(git: Git): Promise<string | undefined> {
	const ref = await git.text(['symbolic-ref', '--quiet', 'HEAD'], {maySayNo: true});
	return ref.replace(/^refs\/heads\//, '') || undefined;
}
