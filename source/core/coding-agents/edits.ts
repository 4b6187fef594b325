import path from 'node:path';
import {FILE_HEADERS_ONLY, formatPatch, type StructuredPatchHunk, structuredPatch} from 'diff';
import {smallText} from '../files/disk.js';
import {isInside} from './folder.js';
import {hunksBetween} from './hunks.js';

/** A change to one file. `before` may be all of the file or only the part that is replaced. */
export type Edit = {
	readonly path: string;
	/** Missing if the file is written whole, whatever it held. */
	readonly before?: string;
	readonly after: string;
	/** Whether every occurrence of `before` is replaced. */
	readonly isEverywhere?: boolean;
	/** Whether text that is replaced by nothing takes the line break after it along, as in Claude Code. */
	readonly takesLineBreak?: boolean;
	readonly deletesFile?: boolean;
	/** The file that is moved to `path`. `before` is then text of that one. */
	readonly from?: string;
	/** Whether `before` is known to be all of the file, or to be text that the file holds in another form. */
	readonly scope?: 'file' | 'embedded';
	/** The agent's own diff, which is shown in place of one from `before` and `after`. */
	readonly hunks?: StructuredPatchHunk[];
};

const maxFileBytes = 4 * 1024 * 1024;

/** Relative to the folder, if it is in there. */
export function shortPath(file: string, folder: string): string {
	const relative = path.relative(folder, path.resolve(folder, file));
	return relative.split(path.sep)[0] === '..' ? path.resolve(folder, file) : relative || '.';
}

/** A file outside the folder is not read, since a diff would show it to someone who may not see it. */
export function textOfFile(name: string, folder: string): string | undefined {
	const file = path.resolve(folder, name);
	return isInside(file, folder) ? smallText(file, maxFileBytes) : undefined;
}

/** The text after an edit, unless there is doubt of where in it the edit applies. */
function applied(text: string, edit: Edit): string | undefined {
	const {before, after, isEverywhere, takesLineBreak} = edit;
	if (edit.hunks || edit.scope === 'embedded') return undefined;
	if (before === undefined) return after;
	if (edit.from !== undefined && before === after) return text;
	// Agents write an edit with LF, and give it the line endings of the file.
	if (text.includes('\r\n') && !/(?<!\r)\n/.test(text) && !(before + after).includes('\r')) {
		return applied(text.replaceAll('\r\n', '\n'), edit)?.replaceAll('\n', '\r\n');
	}

	const kept = before === '' ? [] : text.split(before);
	if (kept.length < 2 || (kept.length > 2 && !isEverywhere)) return undefined;
	const joinsLines = takesLineBreak && after === '' && !before.endsWith('\n') && text.includes(`${before}\n`);
	return joinsLines ? text.replaceAll(`${before}\n`, '') : kept.join(after);
}

/** The edits of each file, by its short path. An agent may send an edit for each hunk. */
function byFile(edits: readonly Edit[], folder: string): Map<string, Edit[]> {
	const files = new Map<string, Edit[]>();
	for (const edit of edits) {
		const name = shortPath(edit.path, folder);
		files.set(name, [...(files.get(name) ?? []), edit]);
	}

	return files;
}

/** The files that these edits change, with any that they move away. */
export const filesOf = (edits: readonly Edit[], folder: string): string[] => [
	...new Set(edits.flatMap(edit => [edit.from ?? [], edit.path].flat()).map(file => shortPath(file, folder))),
];

const appliedAll = (text: string | undefined, edits: readonly Edit[]): string | undefined =>
	edits.reduce((result, edit) => (result === undefined ? result : applied(result, edit)), text);

/**
 * Turns edits that are yet to be made into one change for each whole file, by reading the file from disk, so that a
 * diff has true line numbers and shows what is overwritten.
 */
export const againstDisk = (edits: readonly Edit[], folder: string): Edit[] =>
	[...byFile(edits, folder)].flatMap(([name, ofFile]) => {
		const {from, deletesFile} = ofFile.at(-1) ?? {};
		const before = textOfFile(from ?? name, folder);
		const after = appliedAll(before, ofFile);
		const change: Edit[] =
			after === undefined ? ofFile : [{path: name, from, before, after, deletesFile, scope: 'file'}];
		const replaced = from === undefined ? undefined : textOfFile(name, folder);
		return replaced === undefined ? change : [{path: name, before: replaced, after: '', deletesFile: true}, ...change];
	});

const exactly = {isEverywhere: false, takesLineBreak: false};

/** The same for edits that have been made already, by undoing them in the file as it now is. */
export const sinceMade = (edits: readonly Edit[], folder: string): Edit[] =>
	[...byFile(edits, folder)].flatMap(([name, ofFile]) => {
		if (ofFile.some(edit => edit.before === undefined)) return ofFile;
		const after = textOfFile(name, folder);
		const undone = ofFile.map(edit => ({...edit, before: edit.after, after: edit.before ?? '', ...exactly}));
		const before = appliedAll(after, undone);
		if (before === undefined || after === undefined) return ofFile;
		return {path: name, from: ofFile[0]?.from, before, after, scope: 'file'};
	});

function hunksOf(edit: Edit): StructuredPatchHunk[] {
	// An edit of part of a line would otherwise be marked "No newline at end of file".
	const ending = edit.before && edit.after && !edit.before.endsWith('\n') && !edit.after.endsWith('\n') ? '\n' : '';
	return hunksBetween((edit.before ?? '') + ending, edit.after + ending);
}

function diffOf(edit: Edit, folder: string): string {
	const prefixed = (prefix: string, file: string): string => {
		const name = shortPath(file, folder);
		return path.isAbsolute(name) ? name : prefix + name;
	};

	const names: [string, string] = [
		edit.before === undefined ? '/dev/null' : prefixed('a/', edit.from ?? edit.path),
		edit.deletesFile ? '/dev/null' : prefixed('b/', edit.path),
	];
	const hunks = edit.hunks ?? hunksOf(edit);
	const diff = formatPatch({...structuredPatch(...names, '', ''), hunks}, FILE_HEADERS_ONLY);
	// Lines that were counted from the start of a part would pass for lines of the file.
	const isPlaced = edit.hunks || edit.scope === 'file' || names.includes('/dev/null');
	return isPlaced ? diff : diff.replace(/(?<=\n)@@ -\d+(,\d+) \+\d+/g, '@@ -?$1 +?');
}

/** One unified diff, with paths relative to the folder. */
export const unifiedDiff = (edits: readonly Edit[], folder: string): string =>
	edits.map(edit => diffOf(edit, folder)).join('');

/** How many lines an edit adds and removes. */
export function sizeOf(edit: Edit): {added: number; removed: number} {
	const lines = (edit.hunks ?? hunksOf(edit)).flatMap(hunk => hunk.lines);
	const marked = (mark: string): number => lines.filter(line => line.startsWith(mark)).length;
	return {added: marked('+'), removed: marked('-')};
}
