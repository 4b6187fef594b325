import type {Readable} from 'node:stream';
import {setTimeout} from 'node:timers/promises';
import {publicFailure} from '../../library/protocol/failure.js';
import {codeOf} from '../files/problem.js';

const checkMs = 200;

/** Passes on a program's output as text. No more is read until `send` resolves. */
export class Relay {
	/** Never rejects. Gives the error that cut it short, if one did. */
	readonly done: Promise<unknown>;
	/** When we began to wait for the program's next output. Missing while we are sending instead. */
	#idleSince?: number = performance.now();
	#earlierIdleMs = 0;

	constructor(
		private readonly stdout: Readable,
		private readonly send: (text: string) => Promise<void>,
	) {
		this.done = this.#pass().catch(error =>
			codeOf(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA'
				? publicFailure('output is not UTF-8', 'the program printed bytes that are not UTF-8 text, so its reply is cut')
				: error,
		);
	}

	/** Whether stdout stays open for this long. Waits for the bus do not count, since they hold up whoever writes. */
	async staysOpen(ms: number): Promise<boolean> {
		const limit = this.#idleMs + ms;
		while (!this.stdout.destroyed && this.#idleMs < limit) await setTimeout(checkMs);
		return !this.stdout.destroyed;
	}

	/** Stops reading, since a process that has left the group could hold stdout open for ever. */
	stop(): Promise<unknown> {
		this.stdout.destroy();
		return this.done;
	}

	get #idleMs(): number {
		return this.#earlierIdleMs + (this.#idleSince === undefined ? 0 : performance.now() - this.#idleSince);
	}

	async #pass(): Promise<void> {
		const decoder = new TextDecoder('utf-8', {fatal: true, ignoreBOM: true});
		try {
			for await (const bytes of this.stdout) {
				const text = decoder.decode(bytes, {stream: true});
				const sent = text !== '' && this.send(text);
				[this.#earlierIdleMs, this.#idleSince] = [this.#idleMs, undefined];
				await sent;
				this.#idleSince = performance.now();
			}
		} catch (error) {
			if (codeOf(error) !== 'ERR_STREAM_PREMATURE_CLOSE') throw error;
		}

		// Throws if the last character is unfinished.
		decoder.decode();
	}
}
