import type {NatsConnection} from '@nats-io/transport-node';
import {ConnectionState} from '../connection/state.js';
import {Failure} from '../protocol/failure.js';
import {statusSubjectOf, type TrackedInstance} from './instance.js';
import {askStatus} from './status.js';

const maxAskedAtOnce = 100;

/**
 * Asks the status endpoint (§8) for the interval of an instance that has not beaten yet, so that a slow beater is not
 * judged by the advised 30 s.
 */
export class IntervalAsker {
	/** Instances that share a subject share one request, since the queue group picks who answers. */
	readonly #asked = new Map<string, Set<TrackedInstance>>();
	#isDenied = false;
	#hasAskedOnce = false;

	constructor(private readonly nc: NatsConnection) {}

	consider(instance: TrackedInstance, now: number): void {
		const subject = instance.needsInterval(now) && statusSubjectOf(instance.agent);
		if (!subject) return;
		const waiting = this.#asked.get(subject);
		if (waiting) waiting.add(instance);
		else if (this.#isDenied) instance.settleInterval(undefined);
		// Each denial is a line in the server's log, so the first request goes alone.
		else if (this.#asked.size < (this.#hasAskedOnce ? maxAskedAtOnce : 1)) void this.#ask(subject, instance);
	}

	async #ask(subject: string, first: TrackedInstance): Promise<void> {
		const state = ConnectionState.of(this.nc);
		const {outages} = state;
		const waiting = new Set([first]);
		this.#asked.set(subject, waiting);
		const status = await askStatus(this.nc, subject).catch((error: unknown) => {
			this.#isDenied ||= error instanceof Failure && error.reason === 'denied';
			return undefined;
		});
		this.#asked.delete(subject);
		this.#hasAskedOnce = true;
		if (state.outages === outages) for (const instance of waiting) instance.settleInterval(status?.intervalSeconds);
	}
}
