// A seed is 58 characters of base32. The whole run goes, so that capitals just before a seed cannot shift the match.
const seed = /S[UAO][A-Z2-7]{56,}/g;

/** Replaces anything shaped like the NKEY seed of a user, account or operator. */
export const maskSeeds = (text: string): string => text.replace(seed, '‹NKEY seed hidden›');

/** For one message of a stream, which may hold only the start of a seed. */
export const maskSeedStarts = (text: string): string => text.replace(/\bS[UAO][A-Z2-7]{14,}/g, '‹NKEY seed hidden›');

/** For a line that is being typed: a bullet for each character of a seed, or of one in the making. */
export const coverSeeds = (line: string): string =>
	line.replace(/S[ACNOUX][A-Z2-7]{56,}|(?<![A-Z2-7])S[ACNOUX][A-Z2-7]{18,}/g, found => '•'.repeat(found.length));
