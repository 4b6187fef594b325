import {inSlices} from '../slices.js';

type Entry = {readonly path: string; readonly lower: string; readonly nameAt: number; readonly letters: number};

const batchSize = 1000;

/** One bit for each character of the text, folded into 32. A path that lacks a bit of the query cannot match. */
function lettersOf(text: string): number {
	let bits = 0;
	for (let at = 0; at < text.length; at++) bits |= 1 << text.charCodeAt(at);
	return bits;
}

function hasInOrder(text: string, characters: readonly string[]): boolean {
	let at = -1;
	for (const character of characters) {
		at = text.indexOf(character, at + 1);
		if (at < 0) return false;
	}

	return true;
}

/** Finds paths by a few of their letters, quickly enough to do so at each key among 100,000. */
export class FileIndex {
	static async of(paths: readonly string[]): Promise<FileIndex> {
		const byLength: Entry[][] = [];
		const starts = Array.from({length: Math.ceil(paths.length / batchSize)}, (_, batch) => batch * batchSize);
		for await (const start of inSlices(starts)) {
			for (const path of paths.slice(start, start + batchSize)) {
				const lower = path.normalize().toLowerCase();
				const sameLength = byLength[path.length] ?? [];
				sameLength.push({path, lower, nameAt: lower.lastIndexOf('/') + 1, letters: lettersOf(lower)});
				byLength[path.length] = sameLength;
			}
		}

		return new FileIndex(byLength.filter(Boolean));
	}

	private constructor(private readonly byLength: readonly (readonly Entry[])[]) {}

	/** First the files whose names start with the query, then the paths that hold it, then those with its letters in order. */
	find(query: string, most: number): string[] {
		const wanted = query.normalize().toLowerCase();
		const [letters, characters] = [lettersOf(wanted), [...wanted]];
		const [named, holding, scattered]: [string[], string[], string[]] = [[], [], []];
		for (const entries of this.byLength) {
			for (const {path, lower, nameAt, letters: has} of entries) {
				if ((has & letters) !== letters) continue;
				if (lower.startsWith(wanted, nameAt)) {
					if (named.push(path) === most) return named;
				} else if (holding.length === most) continue;
				else if (lower.includes(wanted)) holding.push(path);
				else if (scattered.length < most && hasInOrder(lower, characters)) scattered.push(path);
			}
		}

		return [...named, ...holding, ...scattered].slice(0, most);
	}
}
