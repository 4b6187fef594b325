// Bringing into a worktree what a checkout of a commit lacks.
import fs from 'node:fs';
import path from 'node:path';
import {Failure} from '../../library/protocol/failure.js';
import {ifReadable, targetOf} from '../files/disk.js';
import {pathsOf, stepsTo} from './changes.js';
import {Git, nulEnded} from './git.js';
import {branchOf} from './repository.js';
import type {Worktree, WorktreeRecord} from './worktree.js';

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

/**
 * The origin's files at or under these paths that the worktree's checkout did not bring: those that are not committed,
 * ignored ones included, and those that the base branch has got since.
 */
export async function newerFiles(worktree: Worktree, paths: readonly string[]): Promise<string[]> {
	const {origin, record} = worktree;
	const present = paths.filter(each => fs.existsSync(path.join(origin.folder, each)));
	if (present.length === 0) return [];
	const git = origin.with({env: {GIT_LITERAL_PATHSPECS: '1'}});
	const flags = ['--porcelain', '--no-renames', '--untracked-files=all', '--ignored', '--ignore-submodules=all'];
	const since = ['-r', '--name-only', '--diff-filter=AM', '--ignore-submodules=all', record.start, 'HEAD'];
	const [lines, committed] = await Promise.all([
		git.list(['status', '-z', ...flags, '--', ...present]),
		branchOf(origin).then(branch =>
			branch === record.baseBranch ? git.list(['diff-tree', '-z', ...since, '--', ...present]) : [],
		),
	]);
	// Prose forbids nothing, and a task's edits to a copy could not be merged.
	const lacking = committed.filter(file => !file.endsWith('.md') && !isAsInOrigin(worktree, file));
	return onlyFiles([...lines.map(line => line.slice(3)), ...lacking]);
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

/** A file that the origin no longer has is deleted. */
export async function copyFromOrigin(worktree: Worktree, files: readonly string[]): Promise<void> {
	const {folder, origin} = worktree.record;
	worktree.checkWhole();
	for (const file of files.filter(each => !isAsInOrigin(worktree, each))) {
		const [from, to] = [path.join(origin, file), path.join(folder, file)];
		if (targetOf(path.dirname(to)) !== path.dirname(to)) {
			throw new Failure('invalid', `Cannot copy ${file} into ${folder}, as a link there is in the way. Remove it.`);
		}

		await fs.promises.rm(to, {force: true});
		if (!fs.lstatSync(from, {throwIfNoEntry: false})) continue;
		await fs.promises.cp(from, to, {verbatimSymlinks: true, mode: fs.constants.COPYFILE_FICLONE});
	}
}

async function ownPaths(worktree: Worktree): Promise<string[]> {
	const {base, tree, leftOut} = await worktree.state();
	return [...pathsOf(await worktree.trees.changes(base, tree)), ...leftOut];
}

/**
 * Brings the copies of these files of the origin up to date, and of those that were borrowed before. One that has been
 * changed in the worktree stays as it is. Gives the new record of them, if there is one.
 */
export async function borrow(
	worktree: Worktree,
	files: readonly string[],
): Promise<WorktreeRecord['borrowed'] | undefined> {
	const {folder, borrowed} = worktree.record;
	const timeOf = (file: string) => ifReadable(() => fs.lstatSync(path.join(folder, file)).mtimeMs);
	const added = files.filter(file => !Object.hasOwn(borrowed, file));
	const own = new Set(added.length > 0 ? await ownPaths(worktree) : []);
	const isOwn = (file: string): boolean => own.has(file) || stepsTo(file).some(step => own.has(`${step}/`));
	const due = [
		...added.filter(file => !isOwn(file) || timeOf(file) === undefined || isAsInOrigin(worktree, file)),
		...Object.keys(borrowed).filter(file => [undefined, borrowed[file]].includes(timeOf(file))),
	];
	await copyFromOrigin(worktree, due);
	const times = due.map(file => [file, timeOf(file) ?? 0] as const);
	return times.some(([file, time]) => borrowed[file] !== time)
		? {...borrowed, ...Object.fromEntries(times)}
		: undefined;
}
