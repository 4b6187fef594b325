import {messageOf, RequestRejectedError} from '../../library/protocol/failure.js';
import type {Log} from '../programs/log.js';
import {calendarDay} from '../text/time.js';
import type {Spending, Store} from './store.js';

/** Allows for floating-point sums that come out just under the limit. */
const roundingError = 1e-9;
const retryMs = 1000;

/** A limit on what an agent may cost in a calendar day. Cost is known only as a turn ends, so it stops the next one. */
export class Budget {
	#spending: Spending;
	#hasHeardCost = false;
	#hasTurnEnded = false;
	/** Set while what is spent could not be stored, as on a full disk. */
	#retry?: NodeJS.Timeout;

	/** Throws if what is spent could not be kept for the next start. */
	constructor(
		private readonly limit: number,
		private readonly store: Store,
		private readonly log: Log,
	) {
		this.#spending = store.spending() ?? {day: '', spent: 0};
		store.keepSpending(this.#spending);
	}

	get spentToday(): number {
		return this.#spending.day === calendarDay(Date.now()) ? this.#spending.spent : 0;
	}

	/** Throws if the day's budget is spent, or if the agent reports no cost to count against it. */
	check(): void {
		if (this.#hasTurnEnded && !this.#hasHeardCost) {
			throw new RequestRejectedError(403, 'the agent reports no cost, so its --budget cannot be kept');
		}

		if (this.spentToday + roundingError < this.limit) return;
		const retry_after_s = Math.ceil((new Date().setHours(24, 0, 0, 0) - Date.now()) / 1000);
		throw new RequestRejectedError(429, `today's budget of ${this.limit} is spent`, {retry_after_s});
	}

	add(amount: number): void {
		this.#hasHeardCost = true;
		this.#spending = {day: calendarDay(Date.now()), spent: this.spentToday + amount};
		this.#keep();
	}

	/** Tries once more to store what could not be. */
	stop(): void {
		if (this.#retry) this.#keep();
		clearInterval(this.#retry);
	}

	/** An agent that reports costs has done so by the end of its first turn. */
	noteTurnEnded(): void {
		this.#hasTurnEnded = true;
	}

	#keep(): void {
		try {
			this.store.keepSpending(this.#spending);
			clearInterval(this.#retry);
			this.#retry = undefined;
		} catch (error) {
			if (!this.#retry) this.log(`What was spent will be stored as soon as it can be. ${messageOf(error)}`);
			this.#retry ??= setInterval(() => this.#keep(), retryMs).unref();
		}
	}
}
