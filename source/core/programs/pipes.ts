import {spawnSync} from 'node:child_process';
import {constants, existsSync, openSync, rmSync} from 'node:fs';
import {Socket} from 'node:net';
import path from 'node:path';
import type {Guard} from './guard.js';

/** Making pipes takes a process, so several are made at once. */
const batchSize = 32;

/** Two descriptors, which the taker must close. */
export type Pipe = {readonly reader: number; readonly writer: number};

export const readerOf = ({reader}: Pipe): Socket => new Socket({fd: reader, readable: true, writable: false});

/** Unlike `pipe()`, this goes on after a write has failed, so that a full disk holds up no program. */
async function copyToStderr(source: Socket): Promise<void> {
	for await (const bytes of source) await new Promise(resolve => process.stderr.write(bytes, resolve));
}

/** Unlike a copy of a descriptor, this does not share the non-blocking mode that Node gives to any pipe it uses. */
const reopen = (descriptor: number): number => openSync(`/proc/self/fd/${descriptor}`, 'w');

/** Real pipes. What Node calls a pipe is a socket, which Linux will not let a program open as `/dev/stdout`. */
export class Pipes {
	#unused: string[] = [];
	#folder?: string;
	#stderr?: Pipe;

	constructor(private readonly guard: Guard) {}

	/** Gives nothing on other systems, where a socket will do, or if there is no `mkfifo`. */
	take(): Pipe | undefined {
		if (process.platform !== 'linux') return undefined;
		// A cleaner of temporary files may have removed them while we were idle.
		if (!existsSync(this.#unused.at(-1) ?? '')) this.#makeMore();
		const file = this.#unused.pop();
		if (file === undefined) return undefined;
		const reader = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
		const writer = openSync(file, constants.O_WRONLY);
		rmSync(file);
		return {reader, writer};
	}

	/**
	 * A program's stderr, which the taker must close. One that was handed ours and opened `/dev/stderr` would empty a log
	 * file, and could not open systemd's journal, which is a socket. Gives nothing where ours will do.
	 */
	stderr(): number | undefined {
		if (!this.#stderr && !process.stderr.isTTY && existsSync('/proc/self/fd')) {
			this.#stderr = this.take();
			if (!this.#stderr) return undefined;
			void copyToStderr(readerOf(this.#stderr).unref());
			this.guard.copyAfterOurEnd(this.#stderr.reader);
		}

		return this.#stderr && reopen(this.#stderr.writer);
	}

	#makeMore(): void {
		if (this.#folder) this.guard.removeFolder(this.#folder);
		const folder = this.guard.makeFolder();
		const files = Array.from({length: batchSize}, (_, index) => path.join(folder, `stdout-${index}`));
		this.#folder = folder;
		this.#unused = spawnSync('mkfifo', files, {stdio: 'ignore'}).status === 0 ? files : [];
	}
}
