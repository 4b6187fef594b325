import {maxTimerMs} from './durations.js';

/** How soon a jump of the wall clock is noticed. */
const lookMs = 1000;

const pending = new Set<Deadline>();
let looking: NodeJS.Timeout | undefined;

/**
 * A time limit that has passed as soon as either clock says so. Timers alone will not do, since their clock stands
 * still while the machine sleeps. Nor will the wall clock, which can be set back.
 */
export class Deadline {
	/**
	 * Ends everything whose time is up. Call it before acting on an answer: after a sleep or a freeze, what waited in the
	 * socket can be read before any timer runs.
	 */
	static enforceAll(): void {
		for (const deadline of pending) if (deadline.hasPassed) deadline.#expire();
	}

	readonly #wallEnd: number;
	readonly #monotonicEnd: number;
	#timer?: NodeJS.Timeout;
	#hasExpired = false;

	/** `onPassed` is called once, unless `stop` comes first. Until then, it keeps the process alive. */
	constructor(
		ms: number,
		private readonly onPassed?: () => void,
	) {
		this.#wallEnd = Date.now() + ms;
		this.#monotonicEnd = performance.now() + ms;
		if (!onPassed || ms === Number.POSITIVE_INFINITY) return;
		pending.add(this);
		looking ??= setInterval(Deadline.enforceAll, lookMs).unref();
		this.#wait();
	}

	get leftMs(): number {
		if (this.#hasExpired) return 0;
		return Math.max(0, Math.min(this.#wallEnd - Date.now(), this.#monotonicEnd - performance.now()));
	}

	get hasPassed(): boolean {
		return this.leftMs === 0;
	}

	stop(): void {
		clearTimeout(this.#timer);
		pending.delete(this);
		if (pending.size > 0) return;
		clearInterval(looking);
		looking = undefined;
	}

	#wait(): void {
		this.#timer = setTimeout(() => (this.hasPassed ? this.#expire() : this.#wait()), Math.min(this.leftMs, maxTimerMs));
	}

	#expire(): void {
		this.#hasExpired = true;
		this.stop();
		this.onPassed?.();
	}
}
