import {readRange} from '../files/disk.js';
import {lineStart} from './lines.js';

const blockBytes = 64 * 1024;
/** More than any line that we write. It bounds the memory that a damaged file can cost. */
const maxLineBytes = 32 * 1024 * 1024;

/** A line of a file and its byte offsets. `end` is past its newline. */
export type StoredLine = {readonly bytes: Buffer; readonly start: number; readonly end: number};

/** A line that was cut short may have lost its newline too, and must not take the next one with it. */
function* unjoin(bytes: Buffer, start: number, end: number): Generator<StoredLine> {
	let rest = bytes;
	let restEnd = end;
	while (rest.includes(lineStart, 1)) {
		const at = rest.lastIndexOf(lineStart);
		yield {bytes: rest.subarray(at), start: start + at, end: restEnd};
		rest = rest.subarray(0, at);
		restEnd = start + at;
	}

	yield {bytes: rest, start, end: restEnd};
}

/** The lines between two offsets, last first. One that is absurdly long comes in pieces, none valid. */
export function* linesBackwards(descriptor: number, from: number, to: number): Generator<StoredLine> {
	let tail: Buffer[] = [];
	let end = to;
	function* finish(head: Buffer, start: number): Generator<StoredLine> {
		const bytes = tail.length > 0 ? Buffer.concat([head, ...tail]) : head;
		const lineEnd = end;
		tail = [];
		end = start;
		if (start < lineEnd) yield* unjoin(bytes, start, lineEnd);
	}

	for (let blockEnd = to; blockEnd > from; blockEnd -= blockBytes) {
		const start = Math.max(from, blockEnd - blockBytes);
		let block = readRange(descriptor, start, blockEnd);
		for (let newline = block.lastIndexOf(0x0a); newline >= 0; newline = block.lastIndexOf(0x0a)) {
			yield* finish(block.subarray(newline + 1), start + newline + 1);
			block = block.subarray(0, newline);
		}

		if (start === from || tail.length * blockBytes > maxLineBytes) yield* finish(block, start);
		else tail.unshift(block);
	}
}
