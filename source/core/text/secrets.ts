import {hasSeedChecksum, seedLength} from '../../library/identity/nkey-codec.js';

export const seedMask = '‹NKEY seed hidden›';

const start = 'S[ACNOUX][A-D]';
const candidates = new RegExp(`(?=${start}[A-Z2-7]{${seedLength - 3}})S`, 'g');
/** Too short to check, and long enough to be a seed in the making. */
const unfinished = new RegExp(`(?<![A-Z2-7])${start}[A-Z2-7]{14,${seedLength - 4}}(?![A-Z2-7])`, 'g');

/** Capitals that only look like a seed, such as a protein's sequence, fail the checksum and stay. */
function replaceSeeds(text: string, replacement: string): string {
	let result = '';
	let position = 0;
	for (const {index} of text.length < seedLength ? [] : text.matchAll(candidates)) {
		if (index < position || !hasSeedChecksum(text, index)) continue;
		result += text.slice(position, index) + replacement;
		position = index + seedLength;
	}

	return result + text.slice(position);
}

export const maskSeeds = (text: string): string => replaceSeeds(text, seedMask);

/** For one message of a stream, which may hold only the start of a seed. */
export const maskSeedStarts = (text: string): string => maskSeeds(text).replace(unfinished, seedMask);

/** For a line that is being typed: a bullet for each character of a seed, or of one in the making. */
export const coverSeeds = (line: string): string =>
	replaceSeeds(line, '•'.repeat(seedLength)).replace(unfinished, found => '•'.repeat(found.length));

/** The end of a text, where it could be the start of a seed that the next chunk completes. */
export const possibleSeedStart = (text: string): string =>
	/S(?:[ACNOUX](?:[A-D][A-Z2-7]*)?)?$/.exec(text.slice(1 - seedLength))?.[0] ?? '';
