// A worktree's snapshots are a chain of commits under one ref, which no branch leads to. Each has the one before as its
// first parent and the worktree's HEAD as its second, so the ref keeps all that was ever there, commits included.
import type {Capture} from './checkout.js';
import type {Git} from './git.js';

/** A `base` holds what later changes are measured from. */
export type Label = 'before turn' | 'after turn' | 'before undo' | 'after undo' | 'before update' | 'base' | 'removal';

export type Snapshot = {readonly id: string; readonly tree: string; readonly label: Label};

type Files = Pick<Capture, 'tree'> & Partial<Capture>;

const identity = {
	GIT_AUTHOR_NAME: 'agent-console',
	GIT_AUTHOR_EMAIL: 'agent-console@localhost',
	GIT_COMMITTER_NAME: 'agent-console',
	GIT_COMMITTER_EMAIL: 'agent-console@localhost',
};

/** A commit of our own, which needs neither the user's identity nor their key. */
export function commitTree(git: Git, tree: string, parents: readonly string[], message = ''): Promise<string> {
	const flags = [...new Set(parents)].flatMap(parent => ['-p', parent]);
	return git.with({env: identity}).text(['commit-tree', '--no-gpg-sign', ...flags, tree], {input: message});
}

export const snapshotRef = (name: string): string => `refs/agent-console/tasks/${name}`;

export class Snapshots {
	readonly #ref: string;

	constructor(
		private readonly git: Git,
		name: string,
		/** The commit that the worktree started from. */
		private readonly start: string,
	) {
		this.#ref = snapshotRef(name);
	}

	/** Newest first. */
	async list(): Promise<Snapshot[]> {
		const flags = ['--first-parent', '--ignore-missing', '--no-commit-header', '--format=%H %T %s'];
		const lines = await this.git.text(['rev-list', ...flags, this.#ref, `^${this.start}`, '--']);
		return [...lines.matchAll(/^(\w+) (\w+) (.*)$/gm)].map(([, id, tree, label]) => ({id, tree, label}) as Snapshot);
	}

	/** `last` is the newest that the caller knows of, which saves asking. */
	async add(label: Label, files: Files, last?: string): Promise<Snapshot> {
		const added = await this.addAfter(last ?? (await this.git.idOf(this.#ref)), label, files);
		return added ?? this.add(label, files);
	}

	/** Adds nothing if `last` is no longer the newest, as another process has added one meanwhile. */
	async addAfter(last: string | undefined, label: Label, files: Files): Promise<Snapshot | undefined> {
		const {tree, head, leftOut = []} = files;
		const message = `${label}\n\n${JSON.stringify({v: 1, leftOut})}\n`;
		const id = await commitTree(this.git, tree, [last ?? this.start, head ?? this.start], message);
		try {
			await this.git.text(['update-ref', this.#ref, id, last ?? '']);
			return {id, tree, label};
		} catch (error) {
			if ((await this.git.idOf(this.#ref)) === last) throw error;
			return undefined;
		}
	}

	async leftOutOf({id}: Snapshot): Promise<string[]> {
		return JSON.parse(await this.git.text(['rev-list', '-1', '--no-commit-header', '--format=%b', id])).leftOut;
	}
}

/** The snapshot that an undo goes back to: from before the last turn that changed a file, and is not undone yet. */
export function undoTarget(snapshots: readonly Snapshot[]): Snapshot | undefined {
	let undone = 0;
	for (const [at, snapshot] of snapshots.entries()) {
		// Older files belong with an older base, and would seem to take back all that has come since.
		if (snapshot.label === 'base') return undefined;
		if (snapshot.label === 'after undo') undone++;
		const hasChanges = snapshot.label === 'before turn' && snapshots[at - 1]?.tree !== snapshot.tree;
		if (hasChanges && undone-- === 0) return snapshot;
	}

	return undefined;
}

/** Whether files have been put back since the last turn began. */
export const isUndone = (snapshots: readonly Snapshot[]): boolean =>
	snapshots.find(({label}) => label === 'after undo' || label === 'before turn')?.label === 'after undo';
