import {RequestRejectedError} from '../protocol/failure.js';

/** Lets a fixed number of prompts run at once, and a bounded number wait their turn. */
export class Slots {
	#running = 0;
	readonly #waiting = new Set<() => void>();

	constructor(
		private readonly maxRunning: number,
		private readonly maxWaiting: number,
	) {}

	/** Throws at once if the queue is full. `signal` gives up a place in the queue, and `ended` a slot. */
	take(signal: AbortSignal, ended: AbortSignal): Promise<void> {
		signal.throwIfAborted();
		const isFree = this.#running < this.maxRunning;
		if (!isFree && this.#waiting.size >= this.maxWaiting) {
			throw new RequestRejectedError(429, 'too many prompts are waiting', {retry_after_s: 5});
		}

		return new Promise((resolve, reject) => {
			const start = (): void => {
				this.#waiting.delete(start);
				this.#running++;
				ended.addEventListener('abort', release);
				resolve();
			};

			const release = (): void => {
				this.#running--;
				const [next] = this.#waiting;
				next?.();
			};

			signal.addEventListener('abort', () => this.#waiting.delete(start) && reject(signal.reason));
			if (isFree) start();
			else this.#waiting.add(start);
		});
	}
}
