import type {Readable} from 'node:stream';
import {setImmediate, setTimeout} from 'node:timers/promises';
import {RequestRejectedError} from '../../library/protocol/failure.js';
import {codeOf} from '../files/problem.js';

const quietMs = 200;

/** Passes on a program's output as text. No more is read until `send` resolves. */
export class Relay {
	/** Never rejects. Gives the error that cut it short, if one did. */
	readonly done: Promise<unknown>;
	/** Missing while it waits for the bus, and not for the program. */
	#idleSince?: number = performance.now();

	constructor(
		private readonly stdout: Readable,
		private readonly send: (text: string) => Promise<void>,
	) {
		this.done = this.#pass().catch(error =>
			codeOf(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA'
				? new RequestRejectedError(500, 'the program printed bytes that are not UTF-8 text, so its reply is cut')
				: error,
		);
	}

	/** A process that has left the group could hold stdout open for ever, so this stops once nothing is left to read. */
	async finish(signal: AbortSignal): Promise<unknown> {
		while (!this.stdout.destroyed && !signal.aborted) {
			const before = this.#idleSince;
			await Promise.race([this.done, setTimeout(quietMs).then(() => setImmediate())]);
			if (before !== undefined && before === this.#idleSince) break;
		}

		this.stdout.destroy();
		return this.done;
	}

	async #pass(): Promise<void> {
		const decoder = new TextDecoder('utf-8', {fatal: true, ignoreBOM: true});
		try {
			for await (const bytes of this.stdout) {
				this.#idleSince = undefined;
				const text = decoder.decode(bytes, {stream: true});
				if (text !== '') await this.send(text);
				this.#idleSince = performance.now();
			}
		} catch (error) {
			if (codeOf(error) !== 'ERR_STREAM_PREMATURE_CLOSE') throw error;
		}

		// Throws if the last character is unfinished.
		decoder.decode();
	}
}
