// What git prints for a merge, as `diff --cc`. Each line has a column of signs for each parent.

type MergeLine = 'added' | 'removed' | 'context';

export const mergeHeader = /^diff --(?:cc|combined) (.+)/;
export const mergeHunkHeader = /^@{3,} (?:-\d+,\d+ ){2,16}\+\d+,\d+ @{3,}/;

/** The kinds of a hunk's lines, or nothing if they do not add up to its header. */
export function kindsInMerge(header: string, lines: readonly string[]): MergeLine[] | undefined {
	const counts = mergeHunkHeader.exec(header)?.[0].match(/(?<=,)\d+/g) ?? [];
	/** How many lines each parent has left, and then the result. */
	const left = counts.map(Number);
	const parents = left.length - 1;
	const kinds: MergeLine[] = [];
	for (const line of lines) {
		if (left.every(count => count === 0)) return /^[ +-]/.test(line) ? undefined : kinds;
		const signs = line.slice(0, parents).padEnd(parents);
		if (!/^(?:[ +]+|[ -]+)$/.test(signs)) return undefined;
		const isRemoved = signs.includes('-');
		// A removed line is in the parents that have a minus, and any other in those that have no plus.
		for (const [side, sign] of [...signs, ' '].entries())
			left[side] = (left[side] ?? 0) - Number(sign === (isRemoved ? '-' : ' '));
		kinds.push(isRemoved ? 'removed' : signs.includes('+') ? 'added' : 'context');
	}

	return left.every(count => count === 0) ? kinds : undefined;
}
