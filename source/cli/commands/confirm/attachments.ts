import fs from 'node:fs';
import {Socket} from 'node:net';
import path from 'node:path';
import {addAbortSignal, type Readable} from 'node:stream';
import {type FileToSend, inspectFile, readFiles} from '../../../core/files/attachments.js';
import {cannot, explaining} from '../../../core/files/problem.js';
import type {Attachment} from '../../../library/protocol/envelope.js';
import {Failure, messageOf} from '../../../library/protocol/failure.js';
import {describeSize} from '../../../library/protocol/sizes.js';
import {note} from '../../script/output.js';
import {hasStdin, readStream} from '../../script/stdin.js';

const slowMs = 1000;

type Source = FileToSend | {readonly pipe: string} | 'stdin';

type Reading = {readonly limit: number; readonly signal: AbortSignal; onLateInput(): void};

function sourceOf(given: string): Source {
	if (given === '-' || given === '/dev/stdin') return 'stdin';
	const stats = explaining('attach', given, () => fs.statSync(given));
	if (!stats.isFIFO()) return inspectFile(given);
	// Under another name, such as /dev/fd/0, stdin would have two readers, and each would get parts of it.
	const stdin = fs.fstatSync(0);
	return stats.dev === stdin.dev && stats.ino === stdin.ino ? 'stdin' : {pipe: given};
}

/** Unlike a file stream, a socket waits for a pipe's writer without holding a thread, so the wait can be given up. */
const openPipe = (pipe: string): Readable =>
	explaining('attach', pipe, () => {
		const fd = fs.openSync(pipe, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
		return new Socket({fd, readable: true, writable: false});
	});

async function readToEnd(stream: Readable, name: string, {limit, signal}: Reading, hint = ''): Promise<Buffer> {
	const timer = setTimeout(() => note(`Waiting for the end of ${name}.${hint}`), slowMs);
	const content = await readStream(addAbortSignal(signal, stream), limit)
		.catch(error => {
			if (!signal.aborted) throw cannot('attach', name, `${messageOf(error)}.`);
			throw new Failure('incomplete', `Nobody was asked, since ${name} had not ended in time.${hint}`);
		})
		.finally(() => clearTimeout(timer));
	if (content.length <= limit) return content;
	throw cannot('attach', name, `it is over the limit of ${describeSize(limit)}. Attach something smaller.`);
}

/** What goes with the question of `confirm`: the files and pipes that were named, and whatever is on stdin. */
export class ConfirmAttachments {
	readonly #sources: readonly Source[];

	/** Throws at once if a path cannot be attached. */
	constructor(
		given: readonly string[],
		private readonly readsStdin: boolean,
	) {
		this.#sources = [...new Set(given.map(sourceOf))];
		if (!readsStdin && this.#sources.includes('stdin'))
			throw new Failure('invalid', '--attach - reads stdin, so it does not go with --no-stdin.');
	}

	async read(reading: Reading): Promise<Attachment[]> {
		// All at once, since one writer may feed several pipes.
		const named = this.#sources.map(source => this.#readNamed(source, reading));
		return (await Promise.all([...named, this.#readUnnamedStdin(reading)])).flat();
	}

	async #readNamed(source: Source, reading: Reading): Promise<Attachment[]> {
		if (source !== 'stdin' && 'path' in source) return readFiles([source], reading.limit);
		const [name, stream] = source === 'stdin' ? [source, process.stdin] : [source.pipe, openPipe(source.pipe)];
		const content = await readToEnd(stream, name, reading);
		// The shell hides the failure of a command that feeds a pipe, so emptiness is the only sign of it.
		if (content.length === 0) throw cannot('attach', name, 'it is empty. Check the command that feeds it.');
		return [{filename: path.basename(name).replace(/^\d+$/, 'pipe-$&'), content}];
	}

	async #readUnnamedStdin(reading: Reading): Promise<Attachment[]> {
		if (!this.readsStdin || this.#sources.includes('stdin') || !(await hasStdin(reading.onLateInput))) return [];
		const content = await readToEnd(process.stdin, 'stdin', reading, ' To go without it, use --no-stdin.');
		return content.length > 0 ? [{filename: 'stdin', content}] : [];
	}
}
