import {RequestRejectedError} from '../protocol/failure.js';

/** Lets a fixed number of prompts run at once, one for each conversation, and a bounded number wait their turn. */
export class Slots {
	#running = 0;
	/** The conversations that have a prompt running. */
	readonly #busy = new Set<string | undefined>();
	/** The queued prompts, oldest first: the function that starts each, and its conversation. */
	readonly #waiting = new Map<() => void, string | undefined>();

	constructor(
		private readonly maxRunning: number,
		private readonly maxWaiting: number,
	) {}

	hasRoom(conversation?: string): boolean {
		return this.#running < this.maxRunning && !this.#busy.has(conversation);
	}

	/**
	 * Resolves with whether the prompt had to wait, or throws at once if the queue is full. `signal` gives up a place in
	 * the queue, and `ended` a slot.
	 */
	take(signal: AbortSignal, ended: AbortSignal, conversation?: string): Promise<boolean> {
		signal.throwIfAborted();
		const isFree = this.hasRoom(conversation);
		if (!isFree && this.#waiting.size >= this.maxWaiting) {
			const refusal = new RequestRejectedError(429, 'too many prompts are waiting', {retry_after_s: 5});
			throw Object.assign(refusal, {publicCause: 'queue full'});
		}

		return new Promise((resolve, reject) => {
			const start = (): void => {
				this.#waiting.delete(start);
				this.#running++;
				if (conversation !== undefined) this.#busy.add(conversation);
				ended.addEventListener('abort', release);
				resolve(!isFree);
			};

			const release = (): void => {
				this.#running--;
				this.#busy.delete(conversation);
				this.#startWaiting();
			};

			signal.addEventListener('abort', () => this.#waiting.delete(start) && reject(signal.reason));
			if (isFree) start();
			else this.#waiting.set(start, conversation);
		});
	}

	#startWaiting(): void {
		for (const [start, conversation] of this.#waiting) {
			if (this.#running >= this.maxRunning) return;
			if (!this.#busy.has(conversation)) start();
		}
	}
}

const maxWaitingRequests = 1000;

/** Wraps a handler so that only so many of its calls run at once. */
export function inTurn<T, R>(handler: (request: T) => R | Promise<R>, maxRunning = 1): (request: T) => Promise<R> {
	const slots = new Slots(maxRunning, maxWaitingRequests);
	return async request => {
		const ended = new AbortController();
		try {
			await slots.take(ended.signal, ended.signal);
			return await handler(request);
		} finally {
			ended.abort();
		}
	};
}
