import type {Stats} from './stats.js';

export type Counts = {readonly requests: number; readonly errors: number};

/** How far back the request rate looks. */
export const rateWindowMs = 80_000;
/** Whether an instance is failing is judged by about this many of its latest prompts. */
const judgedRequests = 10;
/** A reply that comes many times over must not fill the memory. */
const minSampleGapMs = 1000;

type Sample = {readonly at: number; readonly total: number};

/** Further apart, two readings say nothing of when the requests between them came. */
const areClose = (start: Sample, end: Sample): boolean => end.at - start.at <= rateWindowMs;

/** One instance's statistics over time. Its counters may start again from zero at any moment. */
export class Meter {
	/** Missing while the instance does not answer. */
	stats?: Stats;
	#last?: Stats;
	#recent: Counts = {requests: 0, errors: 0};
	/** `total` only grows. */
	readonly #samples: Sample[] = [];
	#total = 0;

	/** At least half of its latest prompts failed, by its own count. */
	get isFailing(): boolean {
		const {requests, errors} = this.#recent;
		return this.stats !== undefined && errors > 0 && errors * 2 >= requests;
	}

	get readAt(): number {
		return this.#samples.at(-1)?.at ?? 0;
	}

	/** Requests a minute, once there have been two readings. */
	get rate(): number | undefined {
		const [first, last] = [this.#samples[0], this.#samples.at(-1)];
		return first && last && last !== first ? ((last.total - first.total) * 60_000) / (last.at - first.at) : undefined;
	}

	/** Gives what has been added since the last reading: all of it, for a first one or after a restart. */
	take(stats: Stats, now: number): Counts {
		const last = this.#last;
		const hasRestarted = !last || stats.requests < last.requests || stats.started !== last.started;
		const before = hasRestarted ? undefined : last;
		const errorsBefore = before?.errors ?? 0;
		// A count of errors that is missing once must not be counted twice when it is back.
		this.#last = {...stats, errors: Math.max(errorsBefore, stats.errors ?? 0)};
		this.stats = stats;
		const added = {requests: stats.requests - (before?.requests ?? 0), errors: (this.#last.errors ?? 0) - errorsBefore};

		const {requests, errors} = this.#recent;
		const room = hasRestarted ? 0 : Math.max(0, judgedRequests - Math.max(added.requests, added.errors));
		const kept = added.requests + added.errors === 0 && !hasRestarted ? 1 : Math.min(1, room / (requests || 1));
		this.#recent = {requests: requests * kept + added.requests, errors: errors * kept + added.errors};
		this.#total += added.requests;
		this.#sample(now);
		return added;
	}

	/** The requests in a span, taken as evenly spread between close readings. Nothing if no two cover any of it. */
	requestsBetween(from: number, to: number): number | undefined {
		let sum: number | undefined;
		for (const [index, end] of this.#samples.entries()) {
			const start = this.#samples[index - 1] ?? end;
			const overlap = Math.min(to, end.at) - Math.max(from, start.at);
			if (overlap > 0 && areClose(start, end))
				sum = (sum ?? 0) + ((end.total - start.total) * overlap) / (end.at - start.at);
		}

		return sum;
	}

	#sample(at: number): void {
		const samples = this.#samples;
		if (samples.length > 0 && at - this.readAt < minSampleGapMs) return;
		// The mean over a long gap stands in for the rate only until there is a later reading.
		const [first, second] = samples;
		if (first && second && !areClose(first, second)) samples.shift();
		samples.push({at, total: this.#total});
		while (at - (samples[1]?.at ?? at) >= rateWindowMs) samples.shift();
	}
}
