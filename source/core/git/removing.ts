import fs from 'node:fs';
import path from 'node:path';
import {Failure} from '../../library/protocol/failure.js';
import {ifReadable} from '../files/disk.js';
import {someOf} from './changes.js';
import {Checkout} from './checkout.js';
import {isAsInOrigin} from './furnishing.js';
import {Git} from './git.js';
import type {State, Worktree} from './worktree.js';

export type Removal = {
	/** The commit that holds the files as they last were. */
	readonly kept: string;
	/** The branch stays if it has commits that are not merged. */
	readonly hasBranch: boolean;
};

/** Whether a submodule holds anything that its remote does not. Its repository goes with the worktree. */
async function hasOwnWork(folder: string): Promise<boolean> {
	if (!fs.existsSync(path.join(folder, '.git'))) return Boolean(ifReadable(() => fs.readdirSync(folder))?.length);
	try {
		const {git, gitFolder} = await Checkout.guarded(
			folder,
			await new Git(folder).text(['rev-parse', '--absolute-git-dir']),
		);
		// Its settings may be anyone's, and could name a command with which to fetch an object that is missing.
		const checkout = new Checkout(git.with({env: {GIT_ALLOW_PROTOCOL: 'none'}}), gitFolder);
		const unpushed = await checkout.git.text(['rev-list', '-1', '--all', '--not', '--remotes', '--tags']);
		return unpushed !== '' || (await checkout.status()).entries.length + (await unseenWork(checkout)).length > 0;
	} catch {
		return true;
	}
}

/** The work that a checkout may hold although its status shows none. */
async function unseenWork(checkout: Checkout): Promise<string[]> {
	const {submodules, overlooked} = await checkout.unwatched();
	const found = [...overlooked];
	for (const folder of submodules) if (await hasOwnWork(checkout.pathOf(folder))) found.push(`${folder}/`);
	return found;
}

/** What removing the worktree would delete for good, since no snapshot can hold it and the origin has no copy. */
export async function lostByRemoval(worktree: Worktree, state?: State): Promise<string[]> {
	if (!worktree.isWhole) return [];
	const {leftOut, checkout} = state ?? (await worktree.state());
	const borrowed = Object.keys(worktree.record.borrowed).filter(file => fs.existsSync(checkout.pathOf(file)));
	return [...leftOut, ...borrowed, ...(await unseenWork(checkout))].filter(file => !isAsInOrigin(worktree, file));
}

async function removeWhole(worktree: Worktree, agreed: readonly string[]): Promise<string> {
	const {folder} = worktree.record;
	const last = await worktree.snapshot('removal');
	const isAgreed = new Set(agreed);
	const more = (await lostByRemoval(worktree, last)).filter(file => !isAgreed.has(file));
	if (more.length > 0) {
		throw new Failure('invalid', `Nothing was removed, as no snapshot can hold ${someOf(more)}. Discard it again.`);
	}

	// Git removes a worktree only if this file leads back to the repository.
	const link = path.join(folder, '.git');
	if (fs.lstatSync(link, {throwIfNoEntry: false})?.isDirectory()) {
		throw new Failure('invalid', `Nothing was removed, as ${link} has become a repository. Move it out first.`);
	}

	fs.rmSync(link, {force: true});
	fs.writeFileSync(link, `gitdir: ${last.checkout.gitFolder}\n`);
	await worktree.repository.text(['worktree', 'remove', '--force', folder]);
	return last.id;
}

/** Whatever is at its path now is not known to be ours, and stays. */
async function forgetBroken({gitFolder, record, snapshots, repository}: Worktree): Promise<string> {
	const [last] = await snapshots.list();
	const head = gitFolder && (await repository.idOf(`worktrees/${path.basename(gitFolder)}/HEAD`));
	const {id} = await snapshots.add('removal', {tree: last?.tree ?? `${record.start}^{tree}`, head});
	const isGone = !fs.lstatSync(record.folder, {throwIfNoEntry: false});
	if (gitFolder && isGone) await repository.text(['worktree', 'remove', record.folder]);
	return id;
}

/** Takes a snapshot, and has git remove the worktree. `agreed` is what a person has agreed to lose with it. */
export async function removeWorktree(worktree: Worktree, agreed: readonly string[]): Promise<Removal> {
	const {repository, record} = worktree;
	const kept = await (worktree.isWhole ? removeWhole(worktree, agreed) : forgetBroken(worktree));
	const ref = `refs/heads/${record.branch}`;
	const merged = [record.start, `refs/heads/${record.baseBranch}`];
	const unmerged = await repository.text(['rev-list', '-1', '--ignore-missing', ref, '--not', ...merged, '--']);
	// Git refuses if someone has checked the branch out elsewhere, and then it stays.
	if (unmerged === '') await repository.text(['branch', '-D', record.branch], {maySayNo: true});
	return {kept, hasBranch: (await repository.idOf(ref)) !== undefined};
}
