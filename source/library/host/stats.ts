import {replacingStats} from '../nats-internals/private-fields.js';
import type {RequestRejectedError} from '../protocol/failure.js';

type Totals = {finished: number; num_errors: number; processing_time: number; last_error?: string};

/** Figures for `$SRV.STATS`. The services library does not await handlers, so its own times and errors are wrong. */
export class EndpointTotals {
	readonly #byEndpoint = new Map<string, Totals>();

	record(endpoint: string, elapsedMs: number, error?: RequestRejectedError): void {
		const totals = this.#byEndpoint.get(endpoint) ?? {finished: 0, num_errors: 0, processing_time: 0};
		this.#byEndpoint.set(endpoint, totals);
		totals.finished++;
		totals.processing_time += Math.round(elapsedMs * 1e6);
		if (!error) return;
		totals.num_errors++;
		// Only the code, since anyone may read the statistics and the text was meant for one caller.
		totals.last_error = `error ${error.code}`;
	}

	/** The library's `statsHandler`. */
	readonly correct = replacingStats(endpoint => {
		const {finished = 0, ...totals} = this.#byEndpoint.get(endpoint) ?? {processing_time: 0};
		return {...totals, average_processing_time: Math.round(totals.processing_time / (finished || 1))};
	});
}
