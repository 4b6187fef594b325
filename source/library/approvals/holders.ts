/** Stands for a host whose key we do not know: one that has yet to answer, or that does not say. */
export const unknownHolder = '';

/** Long enough for one keep-alive to be lost. */
const presentMs = 25_000;

/**
 * Who has a request at one address, by key. Any of them may reject it while our own link is broken, and we would never
 * know. So after a break, each counts as unheard until something comes from them again.
 */
export class Holders {
	readonly unheard = new Set<string>();
	/** Each with when it was last heard, unless the server has since said that nobody listens. */
	readonly #holding = new Map<string, number | undefined>([[unknownHolder, undefined]]);

	constructor(private readonly onChange: () => void) {}

	get isEmpty(): boolean {
		return this.#holding.size === 0;
	}

	get hasKnownKey(): boolean {
		return [...this.#holding.keys()].some(key => key !== unknownHolder);
	}

	/** Whether somebody, or this key, has lately said that they have the request. */
	isPresent(key?: string): boolean {
		const isFresh = (heardAt = Number.NEGATIVE_INFINITY): boolean => performance.now() - heardAt < presentMs;
		return key === undefined ? [...this.#holding.values()].some(isFresh) : isFresh(this.#holding.get(key));
	}

	/** Somebody has just come, and may have the request before we hear that they do. */
	onArrival(): void {
		this.#holding.set(unknownHolder, undefined);
	}

	onBreak(): void {
		for (const key of this.#holding.keys()) this.unheard.add(key);
	}

	/** A host has answered. With `isHolding`, the request is still open there. */
	hear(key: string, {isHolding}: {isHolding: boolean}): void {
		for (const each of [key, unknownHolder]) {
			this.#holding.delete(each);
			this.unheard.delete(each);
		}

		if (isHolding) this.#holding.set(key, performance.now());
		this.onChange();
	}

	/** Nobody listens now. That says nothing of those who were there, since one whose link is down still has the request. */
	onNobody(): void {
		for (const key of this.#holding.keys()) this.#holding.set(key, undefined);
		if (!this.unheard.has(unknownHolder) && this.#holding.delete(unknownHolder)) this.onChange();
	}
}
