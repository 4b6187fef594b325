import fs from 'node:fs';
import {ifPresent, readRange, withFile} from './files.js';
import {decodeLine, startsTurn} from './lines.js';
import type {TurnRecord} from './records.js';
import {maxTurnBytes} from './writer.js';

const pageTurns = 20;
const pageBytes = 256 * 1024;
const blockBytes = 64 * 1024;
/** More than any turn that we write. It bounds the work and memory that a damaged file can cost. */
const maxSearchBytes = 4 * maxTurnBytes;

export type HistoryReader = {
	readonly hasMore: boolean;
	/** The next older page: whole turns, oldest first, each starting with its prompt or request. */
	older(): TurnRecord[][];
};

/** Reads a log backwards from where it ended when this was made. It holds no file open between pages. */
export class LogReader implements HistoryReader {
	/** Where the unread part of the file ends. */
	#end = 0;
	/** The file's first bytes, which change when it is cleared and begun again. */
	#head: Buffer = Buffer.alloc(0);
	/** Turns whose start is still further back, each with its newest record first. */
	readonly #partial = new Map<string, {records: TurnRecord[]; bytes: number}>();
	#partialBytes = 0;

	constructor(
		private readonly file: string,
		private readonly onError: (error: unknown) => void,
	) {
		this.#withFile(descriptor => {
			this.#end = fs.fstatSync(descriptor).size;
			this.#head = readRange(descriptor, 0, Math.min(this.#end, 128));
			return true;
		});
	}

	get hasMore(): boolean {
		return this.#end > 0;
	}

	older(): TurnRecord[][] {
		const turns: TurnRecord[][] = [];
		const pageEnd = this.#end;
		this.#withFile(descriptor => {
			if (!readRange(descriptor, 0, this.#head.length).equals(this.#head)) return false;
			for (const {line, start} of linesBefore(descriptor, pageEnd)) {
				const record = decodeLine(line);
				const turn = record && this.#collect(record, this.#end - start);
				if (turn) turns.unshift(turn);
				this.#end = start;
				if (turns.length >= pageTurns || pageEnd - start >= (turns.length > 0 ? pageBytes : maxSearchBytes)) break;
			}

			return true;
		});
		return turns;
	}

	/** Returns the whole turn once its start is reached. */
	#collect(record: TurnRecord, bytes: number): TurnRecord[] | undefined {
		const turn = this.#partial.get(record.turn) ?? {records: [], bytes: 0};
		turn.records.push(record);
		if (startsTurn(record)) {
			this.#partial.delete(record.turn);
			this.#partialBytes -= turn.bytes;
			return turn.records.reverse();
		}

		this.#partial.set(record.turn, turn);
		turn.bytes += bytes;
		this.#partialBytes += bytes;
		if (this.#partialBytes > 2 * maxSearchBytes) {
			// These turns lose their endings too, so none of them can read as complete.
			this.#partial.clear();
			this.#partialBytes = 0;
		}

		return undefined;
	}

	/** Reading is over unless `action` runs and returns true. */
	#withFile(action: (descriptor: number) => boolean): void {
		try {
			if (ifPresent(() => withFile(this.file, 'r', action))) return;
		} catch (error) {
			this.onError(error);
		}

		this.#end = 0;
	}
}

/** Each line before `end` with its offset, last first. A line that is absurdly long comes in pieces, none valid. */
function* linesBefore(descriptor: number, end: number): Generator<{line: string; start: number}> {
	let tail: Buffer[] = [];
	for (let blockEnd = end; blockEnd > 0; blockEnd -= blockBytes) {
		const start = Math.max(0, blockEnd - blockBytes);
		let block = readRange(descriptor, start, blockEnd);
		for (let newline = block.lastIndexOf(0x0a); newline >= 0; newline = block.lastIndexOf(0x0a)) {
			yield {line: Buffer.concat([block.subarray(newline + 1), ...tail]).toString(), start: start + newline};
			block = block.subarray(0, newline);
			tail = [];
		}

		tail.unshift(block);
		if (start === 0 || tail.length * blockBytes > maxSearchBytes) {
			yield {line: Buffer.concat(tail).toString(), start};
			tail = [];
		}
	}
}
