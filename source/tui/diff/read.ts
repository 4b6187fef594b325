import {parsePatch, type StructuredPatch} from 'diff';
import {kindsInMerge, mergeHeader, mergeHunkHeader} from './merge.js';

export type LineKind = 'header' | 'hunk' | 'added' | 'removed' | 'context';

export type DiffFile = {
	/** The index of its first line. */
	readonly line: number;
	/** Git's quoting is undone in it, so it may hold control characters. */
	readonly name: string;
	readonly status?: 'new' | 'deleted' | 'renamed' | 'copied' | 'mode changed' | 'binary' | 'merge' | 'submodule';
	added: number;
	removed: number;
};

export type Diff = {
	/** For each line. One that belongs to no file header and no well-formed hunk has none. */
	readonly kinds: readonly (LineKind | undefined)[];
	readonly files: readonly DiffFile[];
	/** The index of each hunk's first line. */
	readonly hunks: readonly number[];
	/** Hunks whose lines do not add up to what they announce, and so are in no count. */
	readonly malformed: number;
};

const gitHeader =
	/^(?:index |(?:(?:old|new|new file|deleted file) )?mode |(?:dis)?similarity index |(?:rename|copy) (?:from|to) |Binary files |GIT binary patch)/;
/** We write `?` for a line number that we do not know. */
const hunkHeader = /^@@ -(?:\d+|\?)(?:,\d+)? \+(?:\d+|\?)(?:,\d+)? @@/;
const hunkLine = /^(?:[ +\\-]|$)/;
/** With `diff.submodule=log`, one of these stands for a file's header, and a list of commits follows it. */
const submoduleHeader =
	/^Submodule (.{1,4096}?) (?:[\da-f]{7,}\.\.\.?[\da-f]{7,}\b|contains (?:modified|untracked) content$)/;
/** `diff.mnemonicPrefix` has git write other letters than `a/` and `b/`, and `-R` swaps them. */
const prefix = /^(?:[abciow]\/|\/dev\/null$)/;
const kindsBySign: Readonly<Record<string, LineKind>> = {'+': 'added', '-': 'removed', '\\': 'header'};

/** The parser gives no positions and throws at the first flaw, so it is given one header or one hunk at a time. */
function parse(lines: readonly string[]): StructuredPatch | undefined {
	try {
		return parsePatch(`${lines.join('\n')}\n`)[0];
	} catch {
		return undefined;
	}
}

function endOfRun(lines: readonly string[], start: number, pattern: RegExp): number {
	let end = start;
	while (end < lines.length && pattern.test(lines[end] as string)) end++;
	return end;
}

/** Where the file header that starts here ends, which is `start` if there is none. */
function endOfHeader(lines: readonly string[], start: number): number {
	const isGit = /^diff --(?:git|cc|combined) /.test(lines[start] as string);
	const end = isGit ? endOfRun(lines, start + 1, gitHeader) : start;
	return lines[end]?.startsWith('--- ') && lines[end + 1]?.startsWith('+++ ') ? end + 2 : end;
}

function describe(patch: StructuredPatch, header: readonly string[]): Pick<DiffFile, 'name' | 'status'> {
	const {oldFileName = '', newFileName = ''} = patch;
	const hasPrefixes = prefix.test(oldFileName) && prefix.test(newFileName) && oldFileName[0] !== newFileName[0];
	const [before = '', after = ''] = [oldFileName, newFileName].map(name =>
		name === '/dev/null' ? '' : name.slice(hasPrefixes ? 2 : 0),
	);
	const name = before && after && before !== after ? `${before} → ${after}` : after || before;
	if (patch.isBinary || header.includes('GIT binary patch')) return {name, status: 'binary'};
	if (patch.isCreate || oldFileName === '/dev/null') return {name, status: 'new'};
	if (patch.isDelete || newFileName === '/dev/null') return {name, status: 'deleted'};
	if (patch.isRename || patch.isCopy) return {name, status: patch.isCopy ? 'copied' : 'renamed'};
	return {name, status: patch.oldMode ? 'mode changed' : undefined};
}

/** The parser does not know a merge's header, so it gets only the names. A binary file has its name in the first line alone. */
function fileIn(header: readonly string[]): Pick<DiffFile, 'name' | 'status'> | undefined {
	const merged = mergeHeader.exec(header[0] as string)?.[1];
	const names = header.at(-1)?.startsWith('+++ ') ? header.slice(-2) : [`--- ${merged}`, `+++ ${merged}`];
	const patch = parse(merged ? names : header);
	return patch && {...describe(patch, header), ...(merged && {status: 'merge'})};
}

/** The kinds of a hunk's lines, or nothing if they do not add up to its header. */
function kindsIn(header: string, lines: readonly string[]): LineKind[] | undefined {
	if (header.startsWith('@@@')) return kindsInMerge(header, lines);
	const hunk = parse([header.replaceAll('?', '1'), ...lines])?.hunks[0];
	return hunk?.lines.map(line => kindsBySign[line.charAt(0)] ?? 'context');
}

/** Finds the unified diffs among some lines, which may have prose around them. It only labels lines. */
export function readDiff(lines: readonly string[]): Diff | undefined {
	const kinds: (LineKind | undefined)[] = new Array(lines.length);
	const files: DiffFile[] = [];
	const hunks: number[] = [];
	let malformed = 0;

	function readHeader(start: number): number {
		const end = endOfHeader(lines, start);
		const file = end > start && fileIn(lines.slice(start, end));
		if (!file) return start + 1;
		files.push({line: start, ...file, added: 0, removed: 0});
		kinds.fill('header', start, end);
		return end;
	}

	function readSubmodule(start: number, name: string): number {
		// One that has both new commits and changed content has two such lines.
		if (files.at(-1)?.name !== name) files.push({line: start, name, status: 'submodule', added: 0, removed: 0});
		kinds[start] = 'header';
		return start + 1;
	}

	function readHunk(start: number): number {
		const found = kindsIn(lines[start] as string, lines.slice(start + 1, endOfRun(lines, start + 1, hunkLine)));
		const file = files.at(-1);
		let index = start + 1;
		hunks.push(start);
		kinds[start] = 'hunk';
		if (!found) malformed++;
		for (const kind of found ?? []) {
			if (file && (kind === 'added' || kind === 'removed')) file[kind]++;
			kinds[index++] = kind;
		}

		return index;
	}

	for (let index = 0; index < lines.length; ) {
		const line = lines[index] as string;
		const submodule = submoduleHeader.exec(line)?.[1];
		if (submodule !== undefined) index = readSubmodule(index, submodule);
		else index = hunkHeader.test(line) || mergeHunkHeader.test(line) ? readHunk(index) : readHeader(index);
	}

	return files.length + hunks.length > 0 ? {kinds, files, hunks, malformed} : undefined;
}
