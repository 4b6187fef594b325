import type {Query} from '../../library/caller/query.js';
import type {Delivery} from '../../library/connection/delivery.js';
import {Failure} from '../../library/protocol/failure.js';
import type {QueryOutcome} from './events.js';
import type {CallLog} from './log.js';

export type QuestionState = 'waiting' | 'sending' | QueryOutcome;

/** A question that an agent asked during a call, and what has become of it. */
export class Question {
	state: QuestionState = 'waiting';
	readonly number: number;
	/** These two are on the monotonic clock, which orders everything that waits. */
	readonly since = performance.now();
	lapsedAt?: number;
	isWithdrawn = false;

	constructor(
		readonly log: CallLog,
		readonly query: Query,
	) {
		this.number = log.nextQuery();
	}

	/** Whether it can be answered now. An answer that may have been lost can be sent again. */
	get isWaiting(): boolean {
		return this.lapsedAt === undefined && (this.state === 'waiting' || this.state === 'unconfirmed');
	}

	/** If this rejects, nothing was sent. */
	async answer(text: string): Promise<Delivery> {
		if (!this.isWaiting) throw new Failure('invalid', 'This question has expired, so nothing was sent.');
		this.#become('sending');
		try {
			const delivery = await this.query.answer(text);
			this.settle(delivery, text);
			return delivery;
		} catch (error) {
			if (this.lapsedAt === undefined) this.#become('waiting');
			else this.settle('expired', text);
			throw error;
		}
	}

	settle(outcome: QueryOutcome, text = ''): void {
		this.state = outcome;
		this.log.add({type: 'answer', query: this.number, outcome, text});
	}

	/** The call is over, or its agent is gone. */
	expire(): void {
		this.lapsedAt ??= performance.now();
		if (this.state === 'waiting') this.settle('expired');
	}

	/** The agent says that it no longer waits, or it has been answered somewhere else. */
	withdraw({wasAnswered = false}): void {
		this.isWithdrawn = true;
		if (wasAnswered) this.settle('sent');
		this.expire();
		this.log.add({type: 'change'});
	}

	/** The agent is back, and may still be waiting. */
	revive(): void {
		if (this.isWithdrawn) return;
		this.lapsedAt = undefined;
		if (this.state === 'expired') this.#become('waiting');
	}

	#become(state: 'waiting' | 'sending'): void {
		this.state = state;
		this.log.add({type: 'change'});
	}
}
