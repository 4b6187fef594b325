import type {CallRecord} from '../calls/events.js';
import {appendLines} from '../files/disk.js';
import {prepareLog} from './layout.js';
import {encodeLine} from './lines.js';

/** A turn's conversation, its size so far and, while that is unwritten, its newest entry. */
export type BufferedTurn = {readonly key: string; bytes: number; last?: Entry | undefined};
type Entry = {record: CallRecord; bytes: number; readonly turn: BufferedTurn};
type Queue = {readonly entries: Entry[]; failing: boolean};

export const sizeOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/** Holds each conversation's records until they are on disk, and merges a turn's text meanwhile. */
export class LogBuffer {
	readonly #queues = new Map<string, Queue>();
	#bytes = 0;

	constructor(
		private readonly folder: string,
		private readonly onError: (error: unknown) => void,
		/** Throws if nothing may be written. */
		private readonly checkRight: () => void,
	) {}

	get bytes(): number {
		return this.#bytes;
	}

	isFailing(key: string): boolean {
		return this.#queues.get(key)?.failing ?? false;
	}

	flushAll(): void {
		for (const key of this.#queues.keys()) this.flush(key);
	}

	discard(key: string): void {
		this.#release(key, Number.POSITIVE_INFINITY);
	}

	push(turn: BufferedTurn, record: CallRecord): void {
		const {last} = turn;
		let bytes: number;
		if (record.type === 'text' && last?.record.type === 'text') {
			bytes = sizeOf(record.text) - '""'.length;
			last.record = {...last.record, text: last.record.text + record.text};
			last.bytes += bytes;
		} else {
			bytes = sizeOf(record);
			const entry = {record, bytes, turn};
			const queue = this.#queues.get(turn.key) ?? {entries: [], failing: false};
			this.#queues.set(turn.key, queue);
			queue.entries.push(entry);
			turn.last = entry;
		}

		turn.bytes += bytes;
		this.#bytes += bytes;
	}

	flush(key: string): void {
		const queue = this.#queues.get(key);
		if (!queue) return;
		try {
			this.checkRight();
			const file = prepareLog(this.folder, key);
			while (queue.entries.length > 0) {
				// While writes fail, one line is enough to find out whether they still do.
				const lines = queue.entries.slice(0, queue.failing ? 1 : undefined).map(({record}) => encodeLine(record));
				const written = appendLines(file, lines);
				this.#release(key, written);
				if (written < lines.length) throw new Error('the disk is full');
				queue.failing = false;
			}
		} catch (error) {
			queue.failing = true;
			this.onError(error);
		}
	}

	#release(key: string, count: number): void {
		const entries = this.#queues.get(key)?.entries ?? [];
		for (const entry of entries.splice(0, count)) {
			this.#bytes -= entry.bytes;
			if (entry.turn.last === entry) entry.turn.last = undefined;
		}

		if (entries.length === 0) this.#queues.delete(key);
	}
}
