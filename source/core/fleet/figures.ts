import type {Instance} from '../../library/caller/instance.js';
import {type Load, loadOf, maxFailuresInARow, type Reporting} from './load.js';
import {Meter, rateWindowMs} from './meter.js';
import {isRunning} from './running.js';
import {type Stats, sumOf} from './stats.js';

/** Instances that have gone still count in the graph, and one may come back with its counters. */
const maxDeparted = 8;

export type Summary = Stats & {
	/** Requests a minute. */
	readonly rate?: number;
	readonly isFailing: boolean;
	/** Missing unless an instance reports its open calls. */
	readonly load?: Load;
};

/** The statistics of one address, through the comings and goings of its instances. */
export class Figures {
	/** All that its instances have counted, past ones included. Neither number ever falls. */
	readonly totals = {requests: 0, errors: 0};
	readonly #meters = new Map<string, Meter>();

	/** Takes an instance's latest statistics. `stats` is missing if it has stopped answering. */
	take({agent: {instanceId}}: Instance, stats: Stats | undefined, now: number): void {
		const meter = this.#meters.get(instanceId) ?? new Meter();
		this.#meters.set(instanceId, meter);
		meter.stats = stats;
		if (!stats) return;
		const {requests, errors} = meter.take(stats, now);
		this.totals.requests += requests;
		this.totals.errors += errors;
	}

	/** Limits the figures kept for instances that have left, oldest first. `instances` are those still there. */
	tidy(instances: Iterable<Instance>): void {
		if (this.#meters.size <= maxDeparted) return;
		const present = new Set([...instances].map(({agent}) => agent.instanceId));
		const departed = [...this.#meters.keys()].filter(id => !present.has(id));
		for (const id of departed.slice(0, -maxDeparted)) this.#meters.delete(id);
	}

	statsOf({agent}: Instance): Stats | undefined {
		return this.#meters.get(agent.instanceId)?.stats;
	}

	/** The running instances that report their open calls, each with its report. */
	reporting(instances: readonly Instance[]): Reporting[] {
		return instances.filter(isRunning).flatMap(instance => {
			const workload = this.statsOf(instance)?.workload;
			return workload ? {agent: instance.agent, workload} : [];
		});
	}

	/** Adds up the figures of the running instances, each counted from its own start. */
	summarise(instances: readonly Instance[]): Summary | undefined {
		const meters = instances.filter(isRunning).flatMap(({agent}) => this.#meters.get(agent.instanceId) ?? []);
		const stats = sumOf(meters.flatMap(meter => meter.stats ?? []));
		const rates = meters.flatMap(({rate}) => rate ?? []);
		const rate = rates.length > 0 ? rates.reduce((a, b) => a + b) : undefined;
		const load = loadOf(this.reporting(instances));
		const isFailing = meters.some(({isFailing}) => isFailing) || (load?.failuresInARow ?? 0) >= maxFailuresInARow;
		return stats && {...stats, rate, isFailing, load};
	}

	/** The requests in equal spans up to the latest reading, oldest first. A span that nobody watched is missing. */
	history(spans: number): (number | undefined)[] {
		const meters = [...this.#meters.values()];
		const start = meters.reduce((latest, {readAt}) => Math.max(latest, readAt), 0) - rateWindowMs;
		const spanMs = rateWindowMs / spans;
		return Array.from({length: spans}, (_, index) => {
			const from = start + index * spanMs;
			const counts = meters.flatMap(meter => meter.requestsBetween(from, from + spanMs) ?? []);
			return counts.length > 0 ? counts.reduce((a, b) => a + b) : undefined;
		});
	}
}
