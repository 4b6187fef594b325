import {Failure} from '../protocol/failure.js';

export const defaultReplayWindowMs = 30_000;

export type NonceCacheOptions = {
	/** A nonce is kept until this long after its message's `ts`. The default is 30 s. */
	readonly replayWindowMs?: number;
	/** How many nonces are remembered. The default is 100,000. */
	readonly maxEntries?: number;
	/** Called when the cache fills up, and not again until it has had room. */
	readonly onError?: (error: unknown) => void;
};

/** Remembers nonces until they expire. When it is full, those that expire soonest go first. */
export class NonceCache {
	readonly replayWindowMs: number;
	readonly #maxEntries: number;
	readonly #keys = new Set<string>();
	/** The keys by the second at which they expire. A replay window spans few of those. */
	readonly #buckets = new Map<number, string[]>();
	#hasOverflowed = false;

	constructor(private readonly options: NonceCacheOptions = {}) {
		this.replayWindowMs = options.replayWindowMs ?? defaultReplayWindowMs;
		this.#maxEntries = options.maxEntries ?? 100_000;
		if (!(this.replayWindowMs > 0 && this.#maxEntries > 0)) {
			throw new Failure('invalid', 'replayWindowMs and maxEntries must be above 0.');
		}
	}

	get size(): number {
		return this.#keys.size;
	}

	has(user: string, nonce: string, now = Date.now()): boolean {
		for (const [second, keys] of this.#buckets) {
			if (second * 1000 >= now) continue;
			for (const expired of keys) this.#keys.delete(expired);
			this.#buckets.delete(second);
		}

		return this.#keys.has(`${user}.${nonce}`);
	}

	/** Remembers a nonce. Returns false if it was known already, which means a replay. */
	record(user: string, nonce: string, signedAt: number, now = Date.now()): boolean {
		// With no time, the nonce would expire at once, and every replay would pass.
		if (!Number.isFinite(signedAt)) throw new Failure('invalid', "record() needs the sender's signedAt, a number.");
		if (this.has(user, nonce, now)) return false;
		if (this.size >= this.#maxEntries) this.#evict();
		else if (this.size < this.#maxEntries / 2) this.#hasOverflowed = false;
		const second = Math.ceil((signedAt + this.replayWindowMs) / 1000);
		const bucket = this.#buckets.get(second) ?? [];
		bucket.push(`${user}.${nonce}`);
		this.#buckets.set(second, bucket);
		this.#keys.add(`${user}.${nonce}`);
		return true;
	}

	#evict(): void {
		const soonest = Math.min(...this.#buckets.keys());
		const bucket = this.#buckets.get(soonest) ?? [];
		this.#keys.delete(bucket.pop() ?? '');
		if (bucket.length === 0) this.#buckets.delete(soonest);
		if (this.#hasOverflowed) return;
		this.#hasOverflowed = true;
		this.options.onError?.(new Error('The nonce cache is full, so a replay of an older request could pass.'));
	}
}
