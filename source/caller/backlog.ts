const sliceMs = 3;
const maxTasks = 60_000;

/** Runs costly tasks, such as signature checks, in order and in short slices, so that keys and paints go first. */
export class Backlog {
	#tasks: (() => void)[] = [];
	#next = 0;
	#scheduled?: NodeJS.Immediate;

	/** A flood past the limit is dropped. */
	add(task: () => void): void {
		if (this.#tasks.length - this.#next >= maxTasks) return;
		this.#tasks.push(task);
		this.#scheduled ??= setImmediate(() => this.#runSlice());
	}

	clear(): void {
		clearImmediate(this.#scheduled);
		this.#scheduled = undefined;
		this.#tasks = [];
		this.#next = 0;
	}

	#runSlice(): void {
		const until = performance.now() + sliceMs;
		while (this.#next < this.#tasks.length && performance.now() < until) this.#tasks[this.#next++]?.();
		if (this.#next > this.#tasks.length / 2) {
			this.#tasks = this.#tasks.slice(this.#next);
			this.#next = 0;
		}

		this.#scheduled = this.#tasks.length > 0 ? setImmediate(() => this.#runSlice()) : undefined;
	}
}
