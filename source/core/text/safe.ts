import {InertStream, inert, inertLine} from './inert.js';
import {maskSeeds, possibleSeedStart} from './secrets.js';

/** Anyone's text as the console may show and store it: inert, and without seeds. */
export const safe = (text: string): string => inert(maskSeeds(text));

/** A seed that has been cut short no longer looks like one, so masking comes first. */
export const safeLine = (text: string, maxLength?: number): string => inertLine(maskSeeds(text), maxLength);

/** `safe` for text that arrives in chunks, which may divide an escape sequence or a seed. */
export class SafeStream {
	readonly #inert = new InertStream();
	#held = '';

	push(chunk: string): string {
		const text = maskSeeds(this.#held + this.#inert.push(chunk));
		this.#held = possibleSeedStart(text);
		return text.slice(0, text.length - this.#held.length);
	}

	end(): string {
		const rest = maskSeeds(this.#held + this.#inert.end());
		this.#held = '';
		return rest;
	}
}
