import editsBetween from 'damerau-levenshtein';

/** The known word that a mistyped one probably means: the same in any case but for one slip, or two in a long word. */
export function nearMiss(typed: string, known: readonly string[]): string | undefined {
	const mostSlips = typed.length >= 8 ? 2 : Number(typed.length >= 3);
	return known
		.filter(word => Math.abs(word.length - typed.length) <= mostSlips)
		.map(word => ({word, slips: editsBetween(typed.toLowerCase(), word.toLowerCase()).steps}))
		.filter(({slips}) => slips <= mostSlips)
		.sort((a, b) => a.slips - b.slips)[0]?.word;
}
