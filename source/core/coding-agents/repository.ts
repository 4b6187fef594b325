// Where a folder's repository is. This only reads files, since git would obey the settings of a folder that nobody trusts.
import {existsSync, readdirSync, realpathSync, statSync} from 'node:fs';
import path from 'node:path';
import {ifReadable, smallText} from '../files/disk.js';

/** Of one of git's files of one line. */
const maxLineBytes = 64 * 1024;

/** The folder and those above it, nearest first. With `top`, it ends there. */
export const foldersUp = (folder: string, top?: string): string[] =>
	folder === top || folder === path.dirname(folder) ? [folder] : [folder, ...foldersUp(path.dirname(folder), top)];

const isFile = (file: string): boolean => ifReadable(() => statSync(file).isFile()) ?? false;

/** The top of the checkout that a folder is in. */
export const rootOf = (folder: string): string | undefined =>
	foldersUp(folder).find(each => isFile(path.join(each, '.git')) || existsSync(path.join(each, '.git/HEAD')));

/** Where one of git's files of one line points. */
function pathIn(file: string): string | undefined {
	const line = smallText(file, maxLineBytes);
	const target = line && path.resolve(path.dirname(file), line.replace(/^gitdir:/, '').trim());
	return target ? ifReadable(() => realpathSync.native(target)) : undefined;
}

/** For a folder in a linked worktree, its repository's own `.git`. That must point back, as anyone can claim to be one. */
function sharedGitFolderOf(folder: string): string | undefined {
	const link = path.join(rootOf(folder) ?? folder, '.git');
	const own = pathIn(link);
	const isLinked = own && path.basename(path.dirname(own)) === 'worktrees' && pathIn(path.join(own, 'gitdir')) === link;
	return isLinked ? path.resolve(own, '../..') : undefined;
}

/** The top of the main checkout, which is not the root if the folder is in a linked worktree. */
export function mainCheckoutOf(folder: string): string | undefined {
	const shared = sharedGitFolderOf(folder);
	return shared && path.basename(shared) === '.git' ? path.dirname(shared) : rootOf(folder);
}

/** The top of each linked worktree of a main checkout. */
export function linkedWorktreesOf(main: string): string[] {
	const records = path.join(main, '.git/worktrees');
	const links = (ifReadable(() => readdirSync(records)) ?? []).map(name => pathIn(path.join(records, name, 'gitdir')));
	return links.flatMap(link => (link && mainCheckoutOf(path.dirname(link)) === main ? path.dirname(link) : []));
}

/** The folders whose settings an agent reads: up to the root, and the main checkout. Outside git, all that are above. */
export const projectFoldersOf = (folder: string): string[] => [
	...new Set([...foldersUp(folder, rootOf(folder)), mainCheckoutOf(folder) ?? folder]),
];

/** The branch that is checked out, or else the start of the commit's ID. A repository that keeps a reftable has neither. */
export function branchOf(folder: string): string | undefined {
	const link = path.join(rootOf(folder) ?? folder, '.git');
	const head = smallText(path.join(pathIn(link) ?? link, 'HEAD'), maxLineBytes);
	return /^(?:ref: refs\/heads\/([^.\s]\S{0,200})|([\da-f]{7}))/
		.exec(head ?? '')
		?.slice(1)
		.find(Boolean);
}
