const sliceMs = 3;
/** Tasks that trickle in are gathered for this long, since a run of them costs far less than each alone. */
const gatherMs = 100;
const maxTasks = 60_000;
const maxBytes = 32 * 1024 * 1024;

/** Runs costly tasks, such as signature checks, in order and in short slices, so that keys and paints go first. */
export class Backlog {
	#tasks: (() => void)[] = [];
	#next = 0;
	#bytes = 0;
	#isBusy = false;

	/** `bytes` is what the task holds on to while it waits. False if a flood left no room for it. */
	add(task: () => void, bytes = 0): boolean {
		if (this.#tasks.length - this.#next >= maxTasks || this.#bytes + bytes > maxBytes) return false;
		this.#bytes += bytes;
		this.#tasks.push(() => {
			this.#bytes -= bytes;
			task();
		});
		if (!this.#isBusy) setTimeout(() => this.#runSlice(), gatherMs).unref();
		this.#isBusy = true;
		return true;
	}

	clear(): void {
		this.#tasks = [];
		this.#bytes = 0;
		this.#next = 0;
	}

	#runSlice(): void {
		const until = performance.now() + sliceMs;
		while (this.#next < this.#tasks.length && performance.now() < until) this.#tasks[this.#next++]?.();
		if (this.#next > this.#tasks.length / 2) {
			this.#tasks = this.#tasks.slice(this.#next);
			this.#next = 0;
		}

		this.#isBusy = this.#tasks.length > 0;
		if (this.#isBusy) setImmediate(() => this.#runSlice());
	}
}
