import {SafeStream} from '../../../core/text/safe.js';
import {print} from '../../script/output.js';

const halfOfPair = /[\ud800-\udbff]$/;

/** Writes a reply to stdout: exactly as it came for a program, and harmless for a terminal. */
export class ReplyText {
	readonly #safe = process.stdout.isTTY ? new SafeStream() : undefined;
	/** Half a character, which cannot be encoded until the next chunk. */
	#held = '';

	push(chunk: string): void {
		const text = this.#held + (this.#safe?.push(chunk) ?? chunk);
		this.#held = halfOfPair.exec(text.slice(-1))?.[0] ?? '';
		print(text.slice(0, text.length - this.#held.length));
	}

	end(): void {
		print(this.#held + (this.#safe?.end() ?? ''));
		this.#held = '';
	}
}
