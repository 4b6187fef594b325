// A merge is worked out in git's objects, committed in the worktree, and only then reaches the origin, as a fast-forward.
import fs from 'node:fs';
import path from 'node:path';
import {Failure} from '../../library/protocol/failure.js';
import {ifPresent} from '../files/disk.js';
import {inTheWay, pathsOf, someOf} from './changes.js';
import {Checkout, setEntries, withIndex} from './checkout.js';
import {branchOf, repositoryOf} from './repository.js';
import {commitTree} from './snapshots.js';
import type {State, Worktree} from './worktree.js';

/** What a merge would do. A person reviews the difference between `tip` and `tree`. */
export type MergePlan = {
	readonly state: State;
	/** The base branch's last commit. */
	readonly tip: string;
	/** The files after the merge. Those with conflicts hold git's markers. */
	readonly tree: string;
	readonly conflicts: readonly string[];
	/** Why it replaces a plan that was reviewed. */
	readonly changedBy?: 'files' | 'hook';
	/** A commit of `tree` that the hooks have made already, so that one which always changes a file runs only once. */
	readonly commit?: string;
};

/** Runs something that may need the terminal, and lends it a way to print there. */
export type LendTerminal = (work: (print: (text: string) => void) => Promise<unknown>) => Promise<unknown>;

const commitHooks = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];

const refusal = (problem: string): Failure => new Failure('invalid', `Nothing was merged: ${problem}`);

/** Gives the base branch's last commit, or throws if the origin is not on that branch. */
async function tipOf({origin, record: {baseBranch}}: Worktree): Promise<string> {
	const [branch, tip] = await Promise.all([branchOf(origin), origin.idOf('HEAD')]);
	if (branch === baseBranch && tip) return tip;
	throw refusal(`${origin.folder} is on ${branch ?? 'no branch'}. Switch it back to ${baseBranch} first.`);
}

/** Git itself would overwrite some of these, such as a file that is deleted but not committed. */
async function checkRoom({origin, trees}: Worktree, tip: string, tree: string): Promise<void> {
	const {gitFolder} = await repositoryOf(origin.folder);
	const unfinished = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD'].some(name =>
		fs.existsSync(`${gitFolder}/${name}`),
	);
	if (unfinished) throw refusal(`a merge, cherry-pick or revert is under way in ${origin.folder}. Finish it first.`);
	const {entries} = await new Checkout(origin, gitFolder).status();
	const obstacles = inTheWay(origin.folder, pathsOf(await trees.changes(tip, tree)), pathsOf(entries));
	if (obstacles.length === 0) return;
	throw refusal(`it would overwrite your uncommitted ${someOf(obstacles)}. Commit or move that, and merge again.`);
}

/** A file would otherwise be reviewed as one text, and checked out as another. */
async function checkReadable({trees, record}: Worktree, tip: string, tree: string): Promise<void> {
	if (!(await trees.changesEncodings(tip, tree))) return;
	const problem = 'the task changes a working-tree-encoding in .gitattributes, so its diff may not show the real text.';
	throw refusal(`${problem} Take that line out, or commit it to ${record.baseBranch} yourself first.`);
}

export async function planMerge(worktree: Worktree): Promise<MergePlan> {
	const {repository, origin} = worktree;
	const [state, tip] = await Promise.all([worktree.state(), tipOf(worktree)]);
	// Both sides get the base as their parent, so a base branch that was amended or rebased merges as well as any.
	const sides = await Promise.all(
		[state.tree, `${tip}^{tree}`].map(tree => commitTree(repository, tree, [state.base])),
	);
	const flags = ['--write-tree', '-z', '--name-only', '--no-messages'];
	const [tree, ...conflicts] = await origin.list(['merge-tree', ...flags, ...sides], {maySayNo: true});
	if (!tree) throw refusal('git could not work out the merge.');
	if (conflicts.length === 0) await Promise.all([checkRoom(worktree, tip, tree), checkReadable(worktree, tip, tree)]);
	return {state, tip, tree, conflicts};
}

/**
 * Brings the base branch's new commits into the worktree's files, with any conflicts, and measures from there on. Gives
 * the files as they then are, or does nothing if they have changed since the plan was made.
 */
export async function bringBaseIn(worktree: Worktree, {state, tip, tree}: MergePlan): Promise<State | undefined> {
	const {trees, snapshots} = worktree;
	const before = await worktree.snapshot('before update');
	if (before.tree !== state.tree) return undefined;
	if (before.tree === tree) return before;
	await worktree.moveFiles(before, tree);
	// A change that did not arrive, such as a submodule's, must not enter the base, or it would seem to be taken back.
	const missed = new Set(pathsOf(await trees.changes(before.tree, tree)));
	for (const {path: file} of await trees.changes(before.tree, (await worktree.state()).tree)) missed.delete(file);
	const asBefore = (await trees.changes(tip, before.base)).filter(change => missed.has(change.path));
	const base = await withIndex(worktree.repository, async git => {
		await git.text(['read-tree', tip]);
		await setEntries(git, asBefore);
		return git.text(['write-tree']);
	});
	await snapshots.add('base', {tree: base, head: tip});
	return worktree.state();
}

/**
 * Commits as the user, with the origin's hooks, among the worktree's files. It does so through a git folder of its own,
 * so that no branch or index moves. That lies inside the worktree's, where settings for `gitdir:` still apply.
 */
async function commit(worktree: Worktree, {state, tip, tree}: MergePlan, message: string, lend?: LendTerminal) {
	const {origin, record} = worktree;
	const {checkout} = state;
	const hooks = await origin.text(['rev-parse', '--path-format=absolute', '--git-path', 'hooks']);
	const signs = await origin.text(['config', '--type=bool', '--default=false', 'commit.gpgSign']);
	const mayAsk = signs === 'true' || commitHooks.some(name => fs.existsSync(path.join(hooks, name)));
	const own = fs.mkdtempSync(path.join(checkout.gitFolder, 'commit-'));
	try {
		fs.writeFileSync(path.join(own, 'commondir'), `${record.commonFolder}\n`);
		fs.writeFileSync(path.join(own, 'HEAD'), `${tip}\n`);
		ifPresent(() =>
			fs.copyFileSync(path.join(checkout.gitFolder, 'config.worktree'), path.join(own, 'config.worktree')),
		);
		// Housekeeping that starts here would not know of the commit, and would outlive the folder.
		const git = checkout.git.with({env: {GIT_DIR: own}, config: {'maintenance.auto': 'false'}});
		// From the worktree's index it keeps what is known of each file, so that git need not read them all.
		const unsplit = checkout.git.with({config: {'core.splitIndex': 'false'}});
		await unsplit.text(['read-tree', '--reset', '--no-recurse-submodules', `--index-output=${own}/index`, tree]);
		const run = (onTerminal?: (text: string) => void): Promise<string> =>
			git.with({config: {'core.hooksPath': hooks}}).text(['commit', '--quiet', '--message', message], {onTerminal});
		await (mayAsk && lend ? lend(run) : run()).catch((error: Error) => {
			throw refusal(error.message);
		});
		return await git.text(['rev-parse', 'HEAD']);
	} finally {
		fs.rmSync(own, {recursive: true, force: true});
	}
}

/** Adds what was reviewed to the base branch, as one commit. If that is not what it would add, it gives a new plan. */
export async function merge(
	worktree: Worktree,
	reviewed: MergePlan,
	message: string,
	lend?: LendTerminal,
): Promise<{commit: string} | {again: MergePlan}> {
	const {origin, repository, record} = worktree;
	const {tip, tree} = reviewed;
	const again = async (changedBy: MergePlan['changedBy']) => ({again: {...(await planMerge(worktree)), changedBy}});
	const files =
		reviewed.conflicts.length === 0 && (await tipOf(worktree)) === tip && (await bringBaseIn(worktree, reviewed));
	if (!files) return again('files');
	const made = reviewed.commit ?? (await commit(worktree, reviewed, message, lend));
	const [madeTree, ...parents] = (await repository.text(['rev-parse', `${made}^{tree}`, `${made}^@`])).split('\n');
	if (parents.join() !== tip) throw refusal('a commit hook made commits of its own.');
	if (madeTree !== tree || (reviewed.changedBy !== 'hook' && (await worktree.state()).tree !== files.tree)) {
		const {again: plan} = await again('hook');
		return {again: {...plan, commit: plan.tip === tip && plan.tree === madeTree ? made : undefined}};
	}

	// Hooks and signing can take a while.
	if ((await tipOf(worktree)) !== tip) return again('files');
	await checkRoom(worktree, tip, tree);
	const flags = ['--quiet', '--ff-only', '--no-overwrite-ignore', '--no-autostash', '--no-verify-signatures'];
	await origin.with({config: {[`branch.${record.baseBranch}.mergeOptions`]: ''}}).text(['merge', ...flags, made]);
	await worktree.snapshots.add('base', {...files, head: made});
	return {commit: made};
}
