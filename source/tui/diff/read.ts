import {parsePatch, type StructuredPatch} from 'diff';

export type LineKind = 'header' | 'hunk' | 'added' | 'removed' | 'context';

export type DiffFile = {
	/** The index of its first line. */
	readonly line: number;
	/** Git's quoting is undone in it, so it may hold control characters. */
	readonly name: string;
	readonly status?: 'new' | 'deleted' | 'renamed' | 'copied' | 'mode changed' | 'binary';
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
	/^(?:index |(?:old|new|new file|deleted file) mode |(?:dis)?similarity index |(?:rename|copy) (?:from|to) |Binary files |GIT binary patch)/;
/** We write `?` for a line number that we do not know. */
const hunkHeader = /^@@ -(?:\d+|\?)(?:,\d+)? \+(?:\d+|\?)(?:,\d+)? @@/;
const hunkLine = /^(?:[ +\\-]|$)/;
/** With `diff.mnemonicPrefix`, git writes `c/`, `i/` and `w/` for commit, index and work tree, in place of `a/` and `b/`. */
const oldPrefix = /^(?:[aci]\/|\/dev\/null$)/;
const newPrefix = /^(?:[biw]\/|\/dev\/null$)/;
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
	const end = lines[start]?.startsWith('diff --git ') ? endOfRun(lines, start + 1, gitHeader) : start;
	return lines[end]?.startsWith('--- ') && lines[end + 1]?.startsWith('+++ ') ? end + 2 : end;
}

function describe(patch: StructuredPatch, header: readonly string[]): Pick<DiffFile, 'name' | 'status'> {
	const {oldFileName = '', newFileName = ''} = patch;
	const hasPrefixes = oldPrefix.test(oldFileName) && newPrefix.test(newFileName);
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

/** Finds the unified diffs among some lines, which may have prose around them. It only labels lines. */
export function readDiff(lines: readonly string[]): Diff | undefined {
	const kinds: (LineKind | undefined)[] = new Array(lines.length);
	const files: DiffFile[] = [];
	const hunks: number[] = [];
	let malformed = 0;

	function readHeader(start: number): number {
		const end = endOfHeader(lines, start);
		const header = end > start ? lines.slice(start, end) : undefined;
		const patch = header && parse(header);
		if (!patch) return start + 1;
		files.push({line: start, ...describe(patch, header), added: 0, removed: 0});
		kinds.fill('header', start, end);
		return end;
	}

	function readHunk(start: number): number {
		const header = (lines[start] as string).replaceAll('?', '1');
		const hunk = parse([header, ...lines.slice(start + 1, endOfRun(lines, start + 1, hunkLine))])?.hunks[0];
		const file = files.at(-1);
		let index = start + 1;
		hunks.push(start);
		kinds[start] = 'hunk';
		if (!hunk) malformed++;
		for (const line of hunk?.lines ?? []) {
			const kind = kindsBySign[line.charAt(0)] ?? 'context';
			if (file && (kind === 'added' || kind === 'removed')) file[kind]++;
			kinds[index++] = kind;
		}

		return index;
	}

	for (let index = 0; index < lines.length; ) {
		index = hunkHeader.test(lines[index] as string) ? readHunk(index) : readHeader(index);
	}

	return files.length + hunks.length > 0 ? {kinds, files, hunks, malformed} : undefined;
}
