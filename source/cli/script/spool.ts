import {randomUUID} from 'node:crypto';
import {closeSync, openSync, readSync, unlinkSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import path from 'node:path';
import type {Writable} from 'node:stream';

const maxBufferedBytes = 1024 * 1024;
const blockBytes = 256 * 1024;

/** Writes to a stream in order. NATS has no back-pressure, so what a slow reader has not taken yet waits on disk. */
export class Spool {
	/** Resolves once the stream has been given everything, or has failed. */
	emptied: Promise<void> = Promise.resolve();
	#file?: {readonly descriptor: number; size: number};

	constructor(private readonly stream: Writable) {}

	/** Throws if the disk will not take it. */
	write(text: string): void {
		if (!this.#file && this.stream.writableLength <= maxBufferedBytes) {
			this.#gather(text);
			return;
		}

		const isFirst = !this.#file;
		this.#file ??= {descriptor: openNameless(), size: 0};
		writeFileSync(this.#file.descriptor, text);
		this.#file.size += Buffer.byteLength(text);
		if (isFirst) this.emptied = this.#empty(this.#file);
	}

	/** Passes on what this tick has gathered so far. */
	readonly release = (): void => this.stream.uncork();

	/** Small chunks that arrive together share a system call. */
	#gather(text: string): void {
		if (!this.stream.writableCorked) {
			this.stream.cork();
			process.nextTick(this.release);
		}

		if (!this.stream.write(text)) this.release();
	}

	async #empty(file: {readonly descriptor: number; size: number}): Promise<void> {
		const block = Buffer.allocUnsafe(blockBytes);
		for (let position = 0, error: unknown; position < file.size && !error; ) {
			const length = readSync(file.descriptor, block, 0, blockBytes, position);
			position += length;
			error = await new Promise(resolve => this.stream.write(block.subarray(0, length), resolve));
		}

		this.#file = undefined;
		closeSync(file.descriptor);
	}
}

/** A private file that has no name, so that it is gone however the process ends. */
function openNameless(): number {
	const file = path.join(tmpdir(), `agent-console-${randomUUID()}`);
	const descriptor = openSync(file, 'ax+', 0o600);
	unlinkSync(file);
	return descriptor;
}
