import fs from 'node:fs';
import path from 'node:path';
import {Failure} from '../../library/protocol/failure.js';
import {ifPresent, ifReadable} from '../files/disk.js';
import {inTheWay, pathsOf, someOf, stepsTo, submoduleMode, Trees} from './changes.js';
import {type Capture, Checkout} from './checkout.js';
import {Git} from './git.js';
import {type Label, type Snapshot, Snapshots, undoTarget} from './snapshots.js';

/** All that is stored of a worktree of ours. */
export type WorktreeRecord = {
	/** Unique in the repository, for good. */
	readonly name: string;
	readonly folder: string;
	readonly branch: string;
	/** The top folder of the checkout that it was started from, and is merged into. */
	readonly origin: string;
	readonly commonFolder: string;
	readonly baseBranch: string;
	readonly start: string;
	/** Files copied from the origin, each with the time of its copy. They count as no change, and are never merged. */
	readonly borrowed: Readonly<Record<string, number>>;
};

/** A worktree's files now, and the commit that their changes are measured from. */
export type State = Capture & {
	readonly checkout: Checkout;
	readonly base: string;
	readonly snapshots: readonly Snapshot[];
};

/** A linked worktree that we made, in which someone else works. */
export class Worktree {
	readonly origin: Git;
	/** For what needs no files. It runs no hook. */
	readonly repository: Git;
	readonly trees: Trees;
	readonly snapshots: Snapshots;

	constructor(readonly record: WorktreeRecord) {
		const {origin, commonFolder, name, start} = record;
		this.origin = new Git(origin);
		this.repository = new Git(commonFolder, {env: {GIT_DIR: commonFolder}, config: {'core.hooksPath': '/dev/null'}});
		this.trees = new Trees(commonFolder);
		this.snapshots = new Snapshots(this.repository, name, start);
	}

	/** Found from the repository's side, since the worktree's own `.git` file may have been changed. */
	get gitFolder(): string | undefined {
		const all = path.join(this.record.commonFolder, 'worktrees');
		return (ifPresent(() => fs.readdirSync(all)) ?? [])
			.map(name => path.join(all, name))
			.find(each => {
				const link = ifReadable(() => fs.readFileSync(path.join(each, 'gitdir'), 'utf8'))?.trimEnd();
				return link !== undefined && path.resolve(each, link) === path.join(this.record.folder, '.git');
			});
	}

	/** False if it was removed by hand or never finished, or if a link has taken its place. */
	get isWhole(): boolean {
		const {gitFolder, record} = this;
		const isInPlace = ifReadable(() => fs.realpathSync.native(record.folder)) === record.folder;
		return isInPlace && gitFolder !== undefined && fs.existsSync(path.join(gitFolder, 'index'));
	}

	checkWhole(): void {
		if (!this.isWhole) throw new Failure('invalid', `The worktree ${this.record.folder} is gone. Discard its task.`);
	}

	/** `isAtRest` says that nobody else is using git in it. */
	async state({isAtRest = false} = {}): Promise<State> {
		const {folder, start, borrowed} = this.record;
		this.checkWhole();
		const checkout = await Checkout.guarded(folder, this.gitFolder as string, this.origin);
		const [status, snapshots] = await Promise.all([checkout.status(isAtRest), this.snapshots.list()]);
		const base = snapshots.find(({label}) => label === 'base')?.id ?? start;
		return {
			...(await checkout.capture(status, {commit: base, paths: Object.keys(borrowed)})),
			checkout,
			base,
			snapshots,
		};
	}

	async snapshot(label: Label): Promise<State & Snapshot> {
		const state = await this.state({isAtRest: true});
		return {...state, ...(await this.snapshots.add(label, state, state.snapshots[0]?.id))};
	}

	/** Puts the files back as they were before the last turn. Gives the snapshot that holds them as they are now. */
	async undo(): Promise<Snapshot> {
		// This comes first, since the last turn may have no snapshot after it yet, to show whether it changed a file.
		const now = await this.snapshot('before undo');
		const target = undoTarget([now, ...now.snapshots]);
		if (!target) throw new Failure('invalid', 'No turn has changed a file that could be put back.');
		await this.moveFiles(now, target.tree, await this.snapshots.leftOutOf(target));
		await this.snapshots.add('after undo', {...now, tree: target.tree});
		return now;
	}

	/**
	 * Makes the files those of a tree. `from` must have been snapshotted. `spared` names files that the tree lacks only
	 * because it could not hold them. It changes nothing if it would harm what no snapshot holds.
	 */
	async moveFiles(from: State, tree: string, spared: readonly string[] = []): Promise<void> {
		const {folder, borrowed} = this.record;
		const isSpared = new Set(spared.map(each => each.replace(/\/$/, '')));
		const all = await this.trees.changes(from.tree, tree);
		const submodules = all.filter(({oldMode}) => oldMode === submoduleMode).map(each => `${each.path}/`);
		const changes = all.filter(({path: file, kind, oldMode}) => {
			if (oldMode === submoduleMode || Object.hasOwn(borrowed, file)) return false;
			return kind !== 'deleted' || !stepsTo(file).some(step => isSpared.has(step));
		});
		const {overlooked} = await from.checkout.unwatched();
		const obstacles = inTheWay(folder, pathsOf(changes), [...from.leftOut, ...submodules, ...overlooked]);
		if (obstacles.length > 0) {
			const problem = `Nothing was changed, since no snapshot can hold what is in the way: ${someOf(obstacles)}.`;
			throw new Failure('invalid', `${problem} Move that out of ${folder}, and try again.`);
		}

		for (const {path: file} of changes.filter(({kind}) => kind === 'deleted')) {
			await fs.promises.rm(path.join(folder, file), {force: true});
			// As git does, remove the folders that this leaves empty.
			for (const step of stepsTo(file).reverse().slice(1)) ifReadable(() => fs.rmdirSync(path.join(folder, step)));
		}

		await from.checkout.write(changes.filter(({kind}) => kind !== 'deleted'));
	}
}
