import {InertStream} from '../../text/inert.js';
import {maskSeeds} from '../../text/secrets.js';
import {print} from '../script/output.js';

const startOfSeed = /S(?:[UAO][A-Z2-7]{0,55})?$/;
const halfOfPair = /[\ud800-\udbff]$/;

/** Writes a reply to stdout: exactly as it came for a program, and harmless for a terminal. */
export class ReplyText {
	readonly #inert = process.stdout.isTTY ? new InertStream() : undefined;
	/** An ending that only the next chunk can make sense of. */
	#held = '';

	push(chunk: string): void {
		const text = this.#inert ? maskSeeds(this.#held + this.#inert.push(chunk)) : this.#held + chunk;
		this.#held = (this.#inert ? startOfSeed : halfOfPair).exec(text.slice(-57))?.[0] ?? '';
		print(text.slice(0, text.length - this.#held.length));
	}

	end(): void {
		print(this.#inert ? maskSeeds(this.#held + this.#inert.end()) : this.#held);
		this.#held = '';
	}
}
