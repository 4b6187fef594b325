import fs from 'node:fs';
import {tmpdir} from 'node:os';
import path from 'node:path';
import {ifPresent, ifReadable} from '../files/disk.js';
import {type Change, pathsOf, submoduleMode} from './changes.js';
import {Git, nulEnded} from './git.js';

/** A larger file is left out of a snapshot, since git would keep it for good. */
export const maxFileBytes = 50 * 1024 * 1024;

/** A path that differs from the last commit. A folder's ends in a slash. */
type Entry = {
	readonly path: string;
	readonly state: 'staged' | 'changed' | 'gone' | 'ignored';
};

export type Status = {readonly head?: string; readonly entries: readonly Entry[]};

/** All of a checkout's files at one moment. */
export type Capture = {
	readonly tree: string;
	readonly head?: string;
	/** What the tree does not hold: ignored files, and the unfit ones. */
	readonly leftOut: readonly string[];
	/** Huge and unreadable files, and repositories inside this one. */
	readonly unfit: readonly string[];
};

/** Files that a capture takes from a commit, whatever is on disk. */
export type Fixed = {readonly commit: string; readonly paths: readonly string[]};

const trackedLine = /^(?:1 .(.) (?:\S+ ){3}(\d+) (?:\S+ ){2}|u .(.) (?:\S+ ){4}(\d+) (?:\S+ ){3})(.*)$/s;

function entryOf(line: string): Entry {
	const match = trackedLine.exec(line);
	if (!match) return {path: line.slice(2), state: line.startsWith('!') ? 'ignored' : 'changed'};
	const [change, mode] = match.slice(1, 5).filter(Boolean);
	return {path: match[5] as string, state: change === '.' ? 'staged' : mode === '000000' ? 'gone' : 'changed'};
}

/** Runs some work with an index file of its own, which does not exist yet. */
export async function withIndex<T>(git: Git, work: (git: Git, index: string) => Promise<T>): Promise<T> {
	const folder = fs.mkdtempSync(path.join(tmpdir(), 'agent-console-index-'));
	const index = path.join(folder, 'index');
	try {
		return await work(git.with({env: {GIT_INDEX_FILE: index}, config: {'core.splitIndex': 'false'}}), index);
	} finally {
		await fs.promises.rm(folder, {recursive: true, force: true});
	}
}

export async function setEntries(git: Git, changes: readonly Change[]): Promise<void> {
	const input = nulEnded(changes.map(({mode, id, path: file}) => `${mode} ${id}\t${file}`));
	await git.text(['update-index', '-z', '--index-info'], {input});
}

/** A working tree and its index. */
export class Checkout {
	/**
	 * For one that someone else may have written to. Its `.git` file is not followed, and no hook, monitor or filter runs
	 * in it, since the files there could choose or supply those. Files are filtered as in `origin`, and by it.
	 */
	static async guarded(folder: string, gitFolder: string, origin?: Git): Promise<Checkout> {
		const git = new Git(folder, {
			env: {GIT_DIR: gitFolder, GIT_WORK_TREE: folder},
			config: {'core.hooksPath': '/dev/null', 'core.fsmonitor': 'false', 'core.safecrlf': 'false'},
		});
		const keys = await git.list(['config', '-z', '--name-only', '--get-regexp', '^filter[.]'], {maySayNo: true});
		const config = Object.fromEntries(keys.map(key => [key, '']));
		return new Checkout(git.with({config}), gitFolder, keys.length > 0 ? origin : undefined);
	}

	constructor(
		readonly git: Git,
		readonly gitFolder: string,
		private readonly filtering?: Git,
	) {}

	pathOf(file: string): string {
		return path.join(this.git.folder, file);
	}

	/** With `mayRefresh`, git may lock the index to note which files are unchanged, which makes later calls quick. */
	async status(mayRefresh = false): Promise<Status> {
		const flags = ['--porcelain=v2', '--branch', '--no-ahead-behind', '--no-renames', '--ignore-submodules=dirty'];
		const git = this.git.with({env: {GIT_OPTIONAL_LOCKS: mayRefresh ? '1' : '0'}});
		const lines = await git.list(['status', '-z', '--untracked-files=all', '--ignored=matching', ...flags]);
		const head = /^# branch.oid (\w+)$/.exec(lines[0] ?? '')?.[1];
		return {head, entries: lines.filter(line => !line.startsWith('#')).map(entryOf)};
	}

	/** What may have changed although the status says nothing: submodules, and files that git was told to overlook. */
	async unwatched(): Promise<{submodules: string[]; overlooked: string[]}> {
		const lines = await this.git.list(['ls-files', '-z', '-v', '--stage']);
		const pathsWhere = (test: (line: string) => boolean): string[] =>
			lines.filter(test).map(line => line.slice(line.indexOf('\t') + 1));
		return {
			submodules: pathsWhere(line => line.startsWith(submoduleMode, 2)),
			overlooked: pathsWhere(line => /^[a-zS]/.test(line)).filter(file => fs.existsSync(this.pathOf(file))),
		};
	}

	/** Stores the files as a tree. It stages nothing, and moves no branch. */
	async capture({head, entries}: Status, fixed?: Fixed): Promise<Capture> {
		const isFixed = new Set(fixed?.paths);
		const pathsIn = (state: Entry['state']): string[] =>
			entries.flatMap(entry => (entry.state === state && !isFixed.has(entry.path) ? entry.path : []));
		const unfit = new Set(pathsIn('changed').filter(file => !this.#canHold(file)));
		const held = pathsIn('changed').filter(file => !unfit.has(file));
		const filtered = await this.#filtered(held);
		const replacements: string[] = [];
		for (const file of filtered) replacements.push(await this.#storeFiltered(file));
		if (fixed?.paths.length) replacements.push(...(await this.#entriesAt(fixed)));

		const tree = await withIndex(this.git, async (git, index) => {
			const update = async (flags: string[], lines: readonly string[]): Promise<unknown> =>
				lines.length > 0 && git.text(['update-index', '-z', ...flags], {input: nulEnded(lines)});
			this.#copyIndex(index);
			await update(['--force-remove', '--stdin'], [...pathsIn('gone'), ...isFixed]);
			await update(
				['--add', '--remove', '--replace', '--stdin'],
				held.filter(file => !filtered.has(file)),
			);
			await update(['--index-info'], replacements);
			return git.text(['write-tree']);
		});
		return {tree, head, leftOut: [...pathsIn('ignored'), ...unfit], unfit: [...unfit]};
	}

	/** Git goes by an index's own time to tell which files may have changed in the second in which it was written. */
	#copyIndex(to: string): void {
		ifPresent(() => fs.cpSync(path.join(this.gitFolder, 'index'), to, {preserveTimestamps: true}));
	}

	/** Writes files as they are in a tree. */
	async write(files: readonly Change[]): Promise<void> {
		await withIndex(this.git, async git => {
			await setEntries(git, files);
			await git.text(['checkout-index', '--force', '--all']);
		});
		const filtered = await this.#filtered(pathsOf(files));
		for (const {path: file, id} of files.filter(each => filtered.has(each.path))) {
			const content = await this.filtering?.bytes(['cat-file', '--filters', `--path=${file}`, id]);
			if (content) fs.writeFileSync(this.pathOf(file), content);
		}
	}

	#canHold(file: string): boolean {
		// A name that is not UTF-8 is not found here, and a name that ends in a slash is a repository's.
		const stats = ifReadable(() => fs.lstatSync(this.pathOf(file)));
		if (!stats?.isFile()) return stats !== undefined && !file.endsWith('/');
		return stats.size <= maxFileBytes && (stats.mode & 0o400) !== 0;
	}

	/** Those of these files that have a filter in the origin, such as that of Git LFS. */
	async #filtered(files: readonly string[]): Promise<Set<string>> {
		if (!this.filtering || files.length === 0) return new Set();
		const words = await this.filtering.list(['check-attr', '-z', '--stdin', 'filter'], {input: nulEnded(files)});
		const named = files.filter((_, at) => !['unspecified', 'unset', 'set'].includes(words[3 * at + 2] as string));
		return new Set(named.filter(file => fs.lstatSync(this.pathOf(file)).isFile()));
	}

	async #storeFiltered(file: string): Promise<string> {
		const id = await this.filtering?.text(['hash-object', '-w', `--path=${file}`, this.pathOf(file)]);
		return `${fs.lstatSync(this.pathOf(file)).mode & 0o100 ? '100755' : '100644'} ${id}\t${file}`;
	}

	#entriesAt({commit, paths}: Fixed): Promise<string[]> {
		return this.git.with({env: {GIT_LITERAL_PATHSPECS: '1'}}).list(['ls-tree', '-z', commit, '--', ...paths]);
	}
}
