import {InertStream, inert, inertLine} from './inert.js';
import {maskSeeds} from './secrets.js';

/** Anyone's text as the console may show and store it: inert, and without seeds. */
export const safe = (text: string): string => inert(maskSeeds(text));

/** A seed that has been cut short no longer looks like one, so masking comes first. */
export const safeLine = (text: string, maxLength?: number): string => inertLine(maskSeeds(text), maxLength);

const seedLength = 58;

/** Where the end of a text begins to look like a seed that the next chunk may go on with. */
function startOfUnfinishedSeed(text: string): number {
	let start = text.length;
	while (/[A-Z2-7]/.test(text.charAt(start - 1))) start--;
	const offset = text.slice(start).search(/S(?:[UAO]|$)/);
	return offset < 0 ? text.length : start + offset;
}

/** `safe` for text that arrives in chunks, which may divide an escape sequence or a seed. */
export class SafeStream {
	readonly #inert = new InertStream();
	#held = '';

	push(chunk: string): string {
		const text = this.#held + this.#inert.push(chunk);
		const start = startOfUnfinishedSeed(text);
		// A longer run is masked whole, so its tail need not be kept.
		this.#held = text.slice(start, start + seedLength);
		return maskSeeds(text.slice(0, start));
	}

	end(): string {
		const rest = maskSeeds(this.#held + this.#inert.end());
		this.#held = '';
		return rest;
	}
}
