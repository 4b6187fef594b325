/** Stands for a host whose key we do not know: one that has yet to answer, or that does not say. */
export const unknownHolder = '';

/**
 * Who has a request at one address, by key. Any of them may reject it while our own link is broken, and we would never
 * know. So after a break, each counts as unheard until something comes from them again.
 */
export class Holders {
	readonly unheard = new Set<string>();
	readonly #holding = new Set([unknownHolder]);

	constructor(private readonly onChange: () => void) {}

	get isEmpty(): boolean {
		return this.#holding.size === 0;
	}

	has(key: string): boolean {
		return this.#holding.has(key);
	}

	onBreak(): void {
		for (const key of this.#holding) this.unheard.add(key);
	}

	/** A host has answered. With `isHolding`, the request is still open there. */
	hear(key: string, {isHolding}: {isHolding: boolean}): void {
		for (const each of [key, unknownHolder]) {
			this.#holding.delete(each);
			this.unheard.delete(each);
		}

		if (isHolding) this.#holding.add(key);
		this.onChange();
	}

	/** Nobody listens now. That says nothing of those who were there, since one whose link is down still has the request. */
	onNobody(): void {
		if (!this.unheard.has(unknownHolder) && this.#holding.delete(unknownHolder)) this.onChange();
	}
}
