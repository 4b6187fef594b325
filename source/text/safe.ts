import {InertStream, inert, inertLine} from './inert.js';
import {maskSeeds} from './secrets.js';

/** Anyone's text as the console may show and store it: inert, and without seeds. */
export const safe = (text: string): string => inert(maskSeeds(text));

export const safeLine = (text: string, maxLength?: number): string => inertLine(maskSeeds(text), maxLength);

/** What could still turn out to be a seed. One that is long enough already is masked as it stands. */
const unfinishedSeed = /S(?:[UAO][A-Z2-7]{0,55})?$/;

/** `safe` for text that arrives in chunks, which may divide an escape sequence or a seed. */
export class SafeStream {
	readonly #inert = new InertStream();
	#held = '';

	push(chunk: string): string {
		const text = maskSeeds(this.#held + this.#inert.push(chunk));
		this.#held = unfinishedSeed.exec(text.slice(-57))?.[0] ?? '';
		return text.slice(0, text.length - this.#held.length);
	}

	end(): string {
		const rest = maskSeeds(this.#held + this.#inert.end());
		this.#held = '';
		return rest;
	}
}
