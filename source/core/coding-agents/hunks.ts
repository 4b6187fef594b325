// The hunks between two texts. The shortest diff takes time in the square of its size, so a large one is found in parts.
import {type StructuredPatchHunk, structuredPatch} from 'diff';

const context = 3;
/** The lines on both sides of a cut. */
const around = Array.from({length: 2 * context}, (_, index) => index - context);
const noLineBreak = '\\ No newline at end of file';
/** A diff of more changed lines than this is split in two. */
const quickLength = 200;
/** Of a diff that cannot be split. Past this, finding the shortest would hold up everything else. */
const maxLength = 2000;

/** Lines with their line breaks, and how many lines of the file come before them. */
type Stretch = {readonly lines: readonly string[]; readonly offset: number};

function shortest(old: Stretch, now: Stretch, maxEditLength: number): StructuredPatchHunk[] | undefined {
	const texts = [old.lines.join(''), now.lines.join('')] as const;
	return structuredPatch('', '', ...texts, undefined, undefined, {context, maxEditLength})?.hunks.map(hunk => ({
		...hunk,
		oldStart: hunk.oldStart + old.offset,
		newStart: hunk.newStart + now.offset,
	}));
}

/** Removes and adds all that lies between the lines with which both texts start and end. */
function replacingAll(old: Stretch, now: Stretch): StructuredPatchHunk {
	const shared = (a: readonly string[], b: readonly string[]): number => {
		const index = a.findIndex((line, at) => line !== b[at]);
		return index < 0 ? a.length : index;
	};

	const marked = (mark: string, lines: readonly string[]): string[] =>
		lines.flatMap(line => (line.endsWith('\n') ? mark + line.slice(0, -1) : [mark + line, noLineBreak]));
	const start = shared(old.lines, now.lines);
	const end = shared(old.lines.slice(start).reverse(), now.lines.slice(start).reverse());
	return {
		oldStart: old.offset + 1,
		oldLines: old.lines.length,
		newStart: now.offset + 1,
		newLines: now.lines.length,
		lines: [
			...marked(' ', old.lines.slice(0, start)),
			...marked('-', old.lines.slice(start, old.lines.length - end)),
			...marked('+', now.lines.slice(start, now.lines.length - end)),
			...marked(' ', old.lines.slice(old.lines.length - end)),
		],
	};
}

/**
 * Where both texts can be cut, near the middle, with enough shared lines on each side to part two hunks. A line that
 * the new text has only once is the surest place. Where lines repeat, the same distance from either end is tried.
 */
function cutOf({lines: old}: Stretch, {lines: now}: Stretch): [number, number] | undefined {
	const unique = new Map<string | undefined, number>();
	for (const [index, line] of now.entries()) unique.set(line, unique.has(line) ? -1 : index);
	const isShared = (inOld: number, inNew: number): boolean =>
		around.every(step => old[inOld + step] !== undefined && old[inOld + step] === now[inNew + step]);
	const guesses = [
		(index: number) => unique.get(old[index]) ?? -1,
		(index: number) => index,
		(index: number) => index + now.length - old.length,
	];
	const middle = Math.floor(old.length / 2);
	for (const guess of guesses) {
		for (let distance = 0; distance <= middle; distance++) {
			const index = [middle - distance, middle + distance].find(each => isShared(each, guess(each)));
			if (index !== undefined) return [index, guess(index)];
		}
	}

	return undefined;
}

function between(old: Stretch, now: Stretch): StructuredPatchHunk[] {
	const quick = shortest(old, now, quickLength);
	if (quick) return quick;
	const cut = cutOf(old, now);
	if (!cut) return shortest(old, now, maxLength) ?? [replacingAll(old, now)];
	const upTo = ({lines, offset}: Stretch, index: number): Stretch => ({lines: lines.slice(0, index), offset});
	const from = ({lines, offset}: Stretch, index: number): Stretch => ({
		lines: lines.slice(index),
		offset: offset + index,
	});
	return [...between(upTo(old, cut[0]), upTo(now, cut[1])), ...between(from(old, cut[0]), from(now, cut[1]))];
}

const whole = (text: string): Stretch => ({lines: text.match(/[^\n]*\n|[^\n]+/g) ?? [], offset: 0});

export const hunksBetween = (before: string, after: string): StructuredPatchHunk[] =>
	between(whole(before), whole(after));
