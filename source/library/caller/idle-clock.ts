/** Calls back when an agent has been silent for too long. It stands still while the agent waits for an answer. */
export class IdleClock {
	/** While set, silence is known already and is not reported again. */
	isHeld = false;
	#timer?: NodeJS.Timeout;
	#heardAt = performance.now();
	#isStopped = false;
	/** The questions that the agent seems to be waiting on. */
	readonly #waitingOn = new Set<unknown>();

	constructor(
		private readonly timeoutMs: number,
		private readonly onSilence: () => void,
	) {
		this.#check();
	}

	hear(): void {
		this.#heardAt = performance.now();
	}

	asked(question: unknown): void {
		this.#waitingOn.add(question);
	}

	answered(question: unknown): void {
		this.#waitingOn.delete(question);
		this.hear();
	}

	/** An agent that writes on has given up on its questions, or is not waiting for them. */
	movedOn(): void {
		if (this.#waitingOn.size > 0) this.#waitingOn.clear();
	}

	stop(): void {
		this.#isStopped = true;
		clearTimeout(this.#timer);
	}

	#check(): void {
		const isPaused = this.#waitingOn.size > 0 || this.isHeld;
		const left = isPaused ? this.timeoutMs : this.#heardAt + this.timeoutMs - performance.now();
		if (left <= 0 && !this.#isStopped) this.onSilence();
		if (this.#isStopped) return;
		// Checked after the socket has been read, so that our own pause is not taken for the agent's silence.
		this.#timer = setTimeout(() => setImmediate(() => this.#check()), Math.min(Math.max(left, 1), 1000));
	}
}
