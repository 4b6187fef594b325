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

/** The first entries that pass a test. A stricter test can go on from where the last one stopped. */
class Scan {
	#found: Entry[] = [];
	#next = 0;

	constructor(private readonly entries: readonly Entry[]) {}

	narrow(most: number, letters: number, fits: (entry: Entry) => boolean): Entry[] {
		const {entries} = this;
		const found = this.#found.filter(fits);
		let next = this.#next;
		for (; next < entries.length && found.length < most; next++) {
			const entry = entries[next] as Entry;
			if ((entry.letters & letters) === letters && fits(entry)) found.push(entry);
		}

		[this.#found, this.#next] = [found, next];
		return found;
	}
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

		return new FileIndex(([] as Entry[]).concat(...byLength.filter(Boolean)));
	}

	#query = '';
	#scans: Scan[] = [];

	/** Shorter paths come first. */
	private constructor(private readonly entries: readonly Entry[]) {}

	/** First the files whose names start with the query, then the paths that hold it, then those with its letters in order. */
	find(typed: string, most: number): string[] {
		const query = typed.normalize().toLowerCase();
		const characters = [...query];
		const tests: ((entry: Entry) => boolean)[] = [
			({lower, nameAt}) => lower.startsWith(query, nameAt),
			({lower}) => lower.includes(query),
			({lower}) => hasInOrder(lower, characters),
		];
		// Typing on can only rule paths out, so each path is looked at about once for a whole word.
		if (!query.startsWith(this.#query)) this.#scans = [];
		this.#query = query;
		const found = new Set<Entry>();
		for (const [rank, test] of tests.entries()) {
			if (found.size >= most) break;
			this.#scans[rank] ??= new Scan(this.entries);
			for (const entry of this.#scans[rank].narrow(most, lettersOf(query), test)) found.add(entry);
		}

		return [...found].slice(0, most).map(({path}) => path);
	}
}
