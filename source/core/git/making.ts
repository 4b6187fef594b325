// Making a worktree, and bringing into it what a checkout of a commit lacks.
import fs from 'node:fs';
import path from 'node:path';
import {Failure, messageOf} from '../../library/protocol/failure.js';
import {ifReadable, makePrivateFolder, targetOf} from '../files/disk.js';
import {Git, nulEnded} from './git.js';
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
		const record = {name, folder, branch, origin: root, commonFolder, baseBranch, start, borrowed: []};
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

/** Call it before anyone else has written to the worktree, since it follows `.gitmodules` there. */
export async function setUpSubmodules({record: {folder}}: Worktree): Promise<void> {
	if (!fs.existsSync(path.join(folder, '.gitmodules'))) return;
	await new Git(folder).text(['submodule', 'update', '--init', '--recursive']);
}

/** Git lists a repository inside this one as a folder, and does not walk into it. */
const onlyFiles = (paths: readonly string[]): string[] => [...new Set(paths)].filter(each => !each.endsWith('/'));

/** The origin's ignored files that its `.worktreeinclude` names. */
export async function includedFiles({origin}: Worktree): Promise<string[]> {
	const list = path.join(origin.folder, '.worktreeinclude');
	if (!fs.existsSync(list)) return [];
	const named = onlyFiles(await origin.list(['ls-files', '-z', '--others', '--ignored', `--exclude-from=${list}`]));
	return origin.list(['check-ignore', '-z', '--stdin'], {input: nulEnded(named), maySayNo: true});
}

/** The origin's files at or under these paths that are not as its last commit has them, ignored ones included. */
export async function uncommittedFiles({origin}: Worktree, paths: readonly string[]): Promise<string[]> {
	const present = paths.filter(each => fs.existsSync(path.join(origin.folder, each)));
	if (present.length === 0) return [];
	const flags = ['--porcelain', '--no-renames', '--untracked-files=all', '--ignored', '--ignore-submodules=all'];
	const lines = await origin
		.with({env: {GIT_LITERAL_PATHSPECS: '1'}})
		.list(['status', '-z', ...flags, '--', ...present]);
	return onlyFiles(lines.map(line => line.slice(3)));
}

/** Whether a file in the worktree has the same content as the origin's, or is the same link. */
export function isAsInOrigin({record}: Worktree, file: string): boolean {
	const both = [record.folder, record.origin].map(root => path.join(root, file));
	const [ours, theirs] = both.map(each => ifReadable(() => fs.lstatSync(each)));
	if (!ours || ours.size !== theirs?.size) return false;
	const read = ours.isSymbolicLink() ? (each: string) => fs.readlinkSync(each, 'buffer') : fs.readFileSync;
	const [content, original] = both.map(each => ifReadable(() => read(each)));
	return original !== undefined && content?.equals(original) === true;
}

export async function copyFromOrigin(worktree: Worktree, files: readonly string[]): Promise<void> {
	const {folder, origin} = worktree.record;
	for (const file of files.filter(each => !isAsInOrigin(worktree, each))) {
		const [from, to] = [path.join(origin, file), path.join(folder, file)];
		if (!fs.lstatSync(from, {throwIfNoEntry: false})) continue;
		if (targetOf(path.dirname(to)) !== path.dirname(to)) {
			throw new Failure('invalid', `Cannot copy ${file} into ${folder}, as a link there is in the way. Remove it.`);
		}

		await fs.promises.rm(to, {force: true});
		await fs.promises.cp(from, to, {verbatimSymlinks: true, mode: fs.constants.COPYFILE_FICLONE});
	}
}
