/** Values pushed by a callback, read by one `for await`. An async generator would halve the throughput. */
export class EventQueue<T> implements AsyncIterator<T, undefined> {
	#values: T[] = [];
	#next = 0;
	#ending?: {error?: Error};
	#wake?: () => void;

	/** `onLeave` runs when the reader breaks out of its loop. */
	constructor(private readonly onLeave: () => void) {}

	get isEnded(): boolean {
		return this.#ending !== undefined;
	}

	push(value: T): void {
		if (this.#ending) return;
		this.#values.push(value);
		this.#wakeReader();
	}

	/** The reader gets what was pushed before it gets the error. */
	end(error?: Error): void {
		this.#ending ??= {error};
		this.#wakeReader();
	}

	next(): Promise<IteratorResult<T, undefined>> {
		if (this.#next < this.#values.length) return Promise.resolve({value: this.#values[this.#next++] as T, done: false});
		this.#values = [];
		this.#next = 0;
		if (this.#ending?.error) return Promise.reject(this.#ending.error);
		if (this.#ending) return Promise.resolve({value: undefined, done: true});
		return new Promise(resolve => {
			this.#wake = () => queueMicrotask(() => resolve(this.next()));
		});
	}

	return(): Promise<IteratorResult<T, undefined>> {
		this.onLeave();
		return Promise.resolve({value: undefined, done: true});
	}

	#wakeReader(): void {
		const wake = this.#wake;
		this.#wake = undefined;
		wake?.();
	}
}
