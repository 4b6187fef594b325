/** Remembers nonces until they expire. When it is full, those that expire soonest go first. */
export class NonceCache {
	readonly #keys = new Set<string>();
	/** The keys by the second at which they expire. A replay window spans few of those. */
	readonly #buckets = new Map<number, string[]>();
	#hasOverflowed = false;

	constructor(
		/** Called once for each spell of being full. */
		private readonly onOverflow: () => void,
		private readonly capacity = 100_000,
	) {}

	has(key: string, now: number): boolean {
		for (const [second, keys] of this.#buckets) {
			if (second * 1000 >= now) continue;
			for (const expired of keys) this.#keys.delete(expired);
			this.#buckets.delete(second);
		}

		return this.#keys.has(key);
	}

	add(key: string, expiresAt: number): void {
		if (this.#keys.size >= this.capacity) this.#evict();
		else if (this.#keys.size < this.capacity / 2) this.#hasOverflowed = false;
		const second = Math.ceil(expiresAt / 1000);
		const bucket = this.#buckets.get(second) ?? [];
		bucket.push(key);
		this.#buckets.set(second, bucket);
		this.#keys.add(key);
	}

	#evict(): void {
		const soonest = Math.min(...this.#buckets.keys());
		const bucket = this.#buckets.get(soonest) ?? [];
		this.#keys.delete(bucket.pop() ?? '');
		if (bucket.length === 0) this.#buckets.delete(soonest);
		if (this.#hasOverflowed) return;
		this.#hasOverflowed = true;
		this.onOverflow();
	}
}
