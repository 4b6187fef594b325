import {readFileSync, statSync} from 'node:fs';
import path from 'node:path';
import {FILE_HEADERS_ONLY, formatPatch, type StructuredPatchHunk, structuredPatch} from 'diff';
import {isInside} from './folder.js';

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
	/** The agent's own diff, which is shown in place of one from `before` and `after`. */
	readonly hunks?: StructuredPatchHunk[];
};

const maxFileBytes = 4 * 1024 * 1024;
/** Past this many changed lines, finding the shortest diff would hold up everything else. */
const maxEditLength = 2000;

/** Relative to the folder, if it is in there. */
export function shortPath(file: string, folder: string): string {
	const relative = path.relative(folder, path.resolve(folder, file));
	return relative.split(path.sep)[0] === '..' ? path.resolve(folder, file) : relative || '.';
}

function textOfFile(file: string): string | undefined {
	try {
		const stats = statSync(file);
		return stats.isFile() && stats.size <= maxFileBytes ? readFileSync(file, 'utf8') : undefined;
	} catch {
		return undefined;
	}
}

/** The text after an edit, unless there is doubt of where in it the edit applies. */
function applied(text: string, edit: Edit): string | undefined {
	const {before, after, isEverywhere, takesLineBreak} = edit;
	if (edit.hunks) return undefined;
	if (before === undefined) return after;
	// Agents write an edit with LF, and give it the line endings of the file.
	if (text.includes('\r\n') && !/(?<!\r)\n/.test(text) && !(before + after).includes('\r')) {
		return applied(text.replaceAll('\r\n', '\n'), edit)?.replaceAll('\n', '\r\n');
	}

	const kept = before === '' ? [] : text.split(before);
	if (kept.length < 2 || (kept.length > 2 && !isEverywhere)) return undefined;
	const joinsLines = takesLineBreak && after === '' && !before.endsWith('\n') && text.includes(`${before}\n`);
	return joinsLines ? text.replaceAll(`${before}\n`, '') : kept.join(after);
}

/** The edits of each file, by its short path. Codex sends an edit for each hunk. */
function byFile(edits: readonly Edit[], folder: string): Map<string, Edit[]> {
	const files = new Map<string, Edit[]>();
	for (const edit of edits) {
		const name = shortPath(edit.path, folder);
		files.set(name, [...(files.get(name) ?? []), edit]);
	}

	return files;
}

export const filesOf = (edits: readonly Edit[], folder: string): string[] => [...byFile(edits, folder).keys()];

/**
 * Turns edits that are yet to be made into one change for each whole file, by reading the file from disk, so that a
 * diff has true line numbers and shows what is overwritten. A file outside the folder is not read, since the diff
 * would show it to someone who may not see it.
 */
export const againstDisk = (edits: readonly Edit[], folder: string): Edit[] =>
	[...byFile(edits, folder)].flatMap(([name, ofFile]) => {
		const file = path.resolve(folder, name);
		const before = isInside(file, folder) ? textOfFile(file) : undefined;
		const after = ofFile.reduce((text, edit) => (text === undefined ? text : applied(text, edit)), before);
		return after === undefined ? ofFile : {path: name, before, after, deletesFile: ofFile.at(-1)?.deletesFile};
	});

/** Removes every line and adds every line. */
function replacingAll(before: string, after: string): StructuredPatchHunk {
	const marked = (mark: string, text: string): string[] =>
		text === ''
			? []
			: text
					.replace(/\n$/, '')
					.split('\n')
					.map(line => mark + line);
	const [removed, added] = [marked('-', before), marked('+', after)];
	return {oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines: [...removed, ...added]};
}

function hunksOf(edit: Edit): StructuredPatchHunk[] {
	// An edit of part of a line would otherwise be marked "No newline at end of file".
	const ending = edit.before && edit.after && !edit.before.endsWith('\n') && !edit.after.endsWith('\n') ? '\n' : '';
	const [before, after] = [(edit.before ?? '') + ending, edit.after + ending];
	const patch = structuredPatch('', '', before, after, undefined, undefined, {context: 3, maxEditLength});
	return patch?.hunks ?? [replacingAll(before, after)];
}

function diffOf(edit: Edit, folder: string): string {
	const name = shortPath(edit.path, folder);
	const prefixed = (prefix: string): string => (path.isAbsolute(name) ? name : prefix + name);
	const names: [string, string] = [
		edit.before === undefined ? '/dev/null' : prefixed('a/'),
		edit.deletesFile ? '/dev/null' : prefixed('b/'),
	];
	return formatPatch({...structuredPatch(...names, '', ''), hunks: edit.hunks ?? hunksOf(edit)}, FILE_HEADERS_ONLY);
}

/** One unified diff, with paths relative to the folder. */
export const unifiedDiff = (edits: readonly Edit[], folder: string): string =>
	edits.map(edit => diffOf(edit, folder)).join('');
