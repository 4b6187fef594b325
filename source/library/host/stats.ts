import {replacingStats} from '../nats-internals/private-fields.js';
import type {RequestRejectedError} from '../protocol/failure.js';
import {encodeWorkload, toSeconds, type Workload} from '../protocol/workload.js';

type Totals = {timed: number; errors: number; nanoseconds: number; lastError?: {text: string; at: number}};

/** Anyone may read the statistics, and an error's own text was meant for one caller. */
const publicText = ({code, publicCause}: RequestRejectedError): string =>
	publicCause ? `${publicCause.slice(0, 60)} (error ${code})` : `error ${code}`;

/** Figures for `$SRV.STATS`. The services library does not await handlers, so its own times and errors are wrong. */
export class EndpointTotals {
	/** The services library would also count each resend of a request. */
	prompts = 0;
	readonly #byEndpoint = new Map<string, Totals>();

	constructor(private readonly workload: () => Workload) {}

	/** A request that never ran has no `elapsedMs`, so that refusals do not lower the mean time. */
	record(endpoint: string, elapsedMs: number | undefined, error?: RequestRejectedError): void {
		const totals = this.#totalsOf(endpoint);
		if (elapsedMs !== undefined) totals.timed++;
		totals.nanoseconds += Math.round((elapsedMs ?? 0) * 1e6);
		if (!error) return;
		totals.errors++;
		totals.lastError = {text: publicText(error), at: performance.now()};
	}

	/** The `statsHandler` for nats.js, which replaces its figures for an endpoint with ours. */
	readonly correct = replacingStats(endpoint => {
		const {timed, errors, nanoseconds, lastError} = this.#totalsOf(endpoint);
		const figures = {
			num_errors: errors,
			last_error: lastError?.text,
			processing_time: nanoseconds,
			average_processing_time: Math.round(nanoseconds / (timed || 1)),
		};
		if (endpoint !== 'prompt') return figures;
		const age = toSeconds(lastError && performance.now() - lastError.at);
		return {...figures, num_requests: this.prompts, data: {...encodeWorkload(this.workload()), last_error_age_s: age}};
	});

	#totalsOf(endpoint: string): Totals {
		const totals = this.#byEndpoint.get(endpoint) ?? {timed: 0, errors: 0, nanoseconds: 0};
		this.#byEndpoint.set(endpoint, totals);
		return totals;
	}
}
