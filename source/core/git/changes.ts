// What differs between two trees.
import fs from 'node:fs';
import path from 'node:path';
import {ifReadable} from '../files/disk.js';
import {Git} from './git.js';

export const submoduleMode = '160000';

/** `mode` and `id` are those after the change. */
export type Change = {
	readonly path: string;
	readonly kind: 'added' | 'deleted' | 'changed';
	readonly oldMode: string;
	readonly mode: string;
	readonly id: string;
};

export type LineCounts = {readonly added: number; readonly removed: number};

/** Compares trees where git finds no `.gitattributes`, so that none can pass text off as binary. */
export class Trees {
	readonly #git: Git;

	constructor(gitFolder: string) {
		const env = {GIT_DIR: gitFolder, GIT_WORK_TREE: gitFolder, GIT_INDEX_FILE: path.join(gitFolder, 'no-index')};
		const config = {'core.attributesFile': '/dev/null', 'core.fsmonitor': 'false', 'core.quotePath': 'false'};
		this.#git = new Git(gitFolder, {env: {...env, GIT_ATTR_NOSYSTEM: '1', GIT_LITERAL_PATHSPECS: '1'}, config});
	}

	/** A unified diff, of everything or of one folder. */
	patch(from: string, to: string, folder = ''): Promise<Buffer> {
		return this.#git.bytes(comparing(from, to, '--patch', '--find-renames').concat(folder || []));
	}

	async lineCounts(from: string, to: string): Promise<LineCounts> {
		const rows = (await this.#git.text(comparing(from, to, '--numstat', '--find-renames'))).split('\n');
		const sum = (column: number): number =>
			rows.reduce((total, row) => total + (Number(row.split('\t')[column]) || 0), 0);
		return {added: sum(0), removed: sum(1)};
	}

	async changes(from: string, to: string): Promise<Change[]> {
		const words = await this.#git.list(comparing(from, to, '-z'));
		return Array.from({length: words.length / 2}, (_, at) => {
			const [oldMode = '', mode = '', , id = '', letter] = (words[2 * at] as string).slice(1).split(' ');
			const kind = letter === 'A' ? 'added' : letter === 'D' ? 'deleted' : 'changed';
			return {path: words[2 * at + 1] as string, kind, oldMode, mode, id};
		});
	}

	/** Whether a `.gitattributes` gains or loses a line that has git convert files as it checks them out. */
	async changesEncodings(from: string, to: string): Promise<boolean> {
		const git = this.#git.with({env: {GIT_LITERAL_PATHSPECS: '0'}});
		const args = comparing(from, to, '--name-only', '--text', '-Gworking-tree-encoding');
		return (await git.text([...args, ':(glob,icase)**/.gitattributes'])) !== '';
	}

	/** The tree that holds nothing. */
	empty(): Promise<string> {
		return this.#git.text(['mktree']);
	}
}

function comparing(from: string, to: string, ...flags: string[]): string[] {
	return ['diff-tree', '-r', '--ignore-submodules=none', ...flags, from, to, '--'];
}

export const pathsOf = (items: readonly {path: string}[]): string[] => items.map(item => item.path);

/** `a/b/c` gives `a`, `a/b` and `a/b/c`. */
export const stepsTo = (file: string): string[] =>
	file.split('/').flatMap((name, at, names) => (name ? names.slice(0, at + 1).join('/') : []));

/** Those of the `precious` paths that writing or deleting the `changed` ones would harm. A folder's ends in a slash. */
export function inTheWay(root: string, changed: readonly string[], precious: readonly string[]): string[] {
	const isChanged = new Set(changed);
	const leadsToChange = new Set(changed.flatMap(stepsTo));
	const isTaken = (step: string, file: string): boolean => {
		const stats = ifReadable(() => fs.lstatSync(path.join(root, step)));
		return stats !== undefined && (step === file || !stats.isDirectory());
	};

	return precious.filter(each => {
		if (leadsToChange.has(each) || stepsTo(each).some(step => isChanged.has(step))) return true;
		if (!each.endsWith('/') || !leadsToChange.has(each.slice(0, -1))) return false;
		return changed.some(file => file.startsWith(each) && stepsTo(file).some(step => isTaken(step, file)));
	});
}

/** `a, b, c and 4 more`. */
export const someOf = (paths: readonly string[], most = 6): string =>
	paths.slice(0, most).join(', ') + (paths.length > most ? ` and ${paths.length - most} more` : '');
