import fs from 'node:fs';
import {type CallRecord, isOpening, type OpeningRecord} from '../calls/events.js';
import {ifPresent, readRange, withFile} from '../files/disk.js';
import {decodeLine, headOf} from './lines.js';
import {linesBackwards} from './scan.js';

const turnsPerStep = 20;
const damage = 'A line of the history file is damaged here.';

export type PageId = {readonly turn: string; readonly page: number};

/** A span of bytes in the history file. An empty one marks where a damaged line was skipped. */
type Range = {start: number; readonly end: number};
type Entry = {opening?: Range; isRequest?: boolean; readonly pages: Map<number, Range[]>};

/**
 * Reads one conversation's log a page at a time, in any order. It remembers only where the pages are, and learns
 * that backwards from the end, as far as it is asked to. It holds no file open.
 */
export class LogReader {
	readonly #entries = new Map<string, Entry>();
	/** The turns whose start is still further back, each with the page of its oldest line so far. */
	readonly #unstarted = new Map<string, number>();
	/** The part of the file that has been scanned. */
	#from = 0;
	#to = 0;
	/** The file's first bytes, which change when it is cleared and begun again. */
	#head: Buffer = Buffer.alloc(0);

	constructor(
		private readonly file: string,
		private readonly hooks: {flush(): void; onError(error: unknown): void},
	) {
		this.#withFile((_descriptor, size) => {
			this.#from = size;
			this.#to = size;
		});
	}

	get hasOlder(): boolean {
		return this.#from > 0;
	}

	/** The pages of the next few turns that began before this reader was made, oldest first. */
	older(): PageId[] {
		const turns = this.#withFile(descriptor => {
			const found = this.#scan(descriptor, 0, this.#from, this.#unstarted, turnsPerStep);
			this.#from = found.reached;
			return found.turns;
		});
		return (turns ?? []).reverse().flatMap(turn => {
			const pages = [...(this.#entries.get(turn)?.pages.keys() ?? [])];
			return pages.sort((a, b) => a - b).map(page => ({turn, page}));
		});
	}

	opening(turn: string): OpeningRecord | undefined {
		return this.#withEntry(turn, (descriptor, entry) => readOpening(descriptor, turn, entry));
	}

	/** A page's records, which may have been written since. Nothing if the file does not hold it. */
	read({turn, page}: PageId): {opening: OpeningRecord; records: CallRecord[]} | undefined {
		return this.#withEntry(turn, (descriptor, entry) => {
			const ranges = entry.pages.get(page)?.toSorted((a, b) => a.start - b.start);
			const opening = readOpening(descriptor, turn, entry);
			if (!ranges || !opening) return undefined;
			const lines = ranges.flatMap(range => readLines(descriptor, range));
			const isWhole = !lines.includes('damaged');
			const records = lines.flatMap((line): CallRecord | [] => {
				if (line === 'damaged') return {turn, at: opening.at, type: 'gap', text: damage};
				if (line === 'foreign' || isOpening(line)) return [];
				return line.type === 'end' && line.outcome === 'complete' && !isWhole ? {...line, outcome: 'incomplete'} : line;
			});
			return {opening, records};
		});
	}

	#withEntry<T>(turn: string, action: (descriptor: number, entry: Entry) => T): T | undefined {
		this.hooks.flush();
		return this.#withFile((descriptor, size) => {
			this.#scan(descriptor, this.#to, size, new Map());
			this.#to = size;
			const entry = this.#entries.get(turn);
			return entry && action(descriptor, entry);
		});
	}

	#scan(descriptor: number, from: number, to: number, unstarted: Map<string, number>, most = Infinity) {
		const turns: string[] = [];
		for (const {bytes, start, end} of linesBackwards(descriptor, from, to)) {
			const head = headOf(bytes);
			if (head === 'foreign') continue;
			if (head === 'damaged') {
				// Nothing says whose it was, so it may have been any turn's that was under way.
				for (const [turn, page] of unstarted) this.#note(turn, page, {start, end: start});
				continue;
			}

			const {turn, page = 0, type} = head;
			const entry = this.#note(turn, page, {start, end});
			unstarted.set(turn, page);
			if (type !== 'prompt' && type !== 'request') continue;
			Object.assign(entry, {opening: {start, end}, isRequest: type === 'request'});
			unstarted.delete(turn);
			if (turns.push(turn) >= most) return {turns, reached: start};
		}

		return {turns, reached: from};
	}

	#note(turn: string, page: number, range: Range): Entry {
		const entry: Entry = this.#entries.get(turn) ?? {pages: new Map()};
		const ranges = entry.pages.get(page) ?? [];
		const next = ranges.at(-1);
		if (next?.start === range.end && next.start < next.end && range.start < range.end) next.start = range.start;
		else ranges.push(range);
		entry.pages.set(page, ranges);
		this.#entries.set(turn, entry);
		return entry;
	}

	#withFile<T>(action: (descriptor: number, size: number) => T): T | undefined {
		try {
			const done = ifPresent(() =>
				withFile(this.file, 'r', descriptor => {
					const head = readRange(descriptor, 0, 128);
					if (!head.subarray(0, this.#head.length).equals(this.#head)) this.#forget();
					this.#head = head;
					return {result: action(descriptor, fs.fstatSync(descriptor).size)};
				}),
			);
			if (done) return done.result;
		} catch (error) {
			this.hooks.onError(error);
		}

		this.#forget();
		return undefined;
	}

	#forget(): void {
		this.#entries.clear();
		this.#unstarted.clear();
		this.#from = 0;
		this.#to = 0;
	}
}

function readLines(descriptor: number, {start, end}: Range): ReturnType<typeof decodeLine>[] {
	if (start === end) return ['damaged'];
	return Array.from(linesBackwards(descriptor, start, end), ({bytes}) => decodeLine(bytes.toString())).reverse();
}

/** A turn's first record, or a stand-in if it is damaged, so that the reply can still be shown. */
function readOpening(descriptor: number, turn: string, {opening, isRequest}: Entry): OpeningRecord | undefined {
	if (!opening) return undefined;
	const [line] = readLines(descriptor, opening);
	if (typeof line === 'object' && isOpening(line)) return line;
	const blank = {turn, at: 0, text: '', files: [], altered: true};
	return isRequest ? {...blank, type: 'request', from: {trust: 'unsigned'}} : {...blank, type: 'prompt'};
}
