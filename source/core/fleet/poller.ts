import type {NatsConnection} from '@nats-io/transport-node';
import {Backlog} from '../../library/caller/backlog.js';
import type {Instance} from '../../library/caller/instance.js';
import type {Tracker} from '../../library/caller/tracker.js';
import {ConnectionState} from '../../library/connection/state.js';
import type {Failure} from '../../library/protocol/failure.js';
import {serviceSubject} from '../../library/protocol/subjects.js';
import {Inquiry} from './inquiry.js';
import {isRunning} from './running.js';
import {decodeStats, type Stats} from './stats.js';

const maxAskedPerSecond = 50;
const minSweepMs = 5000;
/** Holds the replies to sweeps at 200 a second on average, however large the fleet. */
const sweepMsPerInstance = 5;
const maxUnanswered = 3;

export const sweepPeriodMs = (instances: number): number => Math.max(minSweepMs, instances * sweepMsPerInstance);

export type PollListeners = {
	/** Takes an instance's latest statistics. `stats` is missing if it has stopped answering. */
	onStats(instance: Instance, stats?: Stats): void;
	onDenied(failure: Failure): void;
};

/** Keeps statistics fresh within a budget. It has no timer, and sends only what its owner says is wanted now. */
export class StatsPoller {
	readonly #inquiry: Inquiry;
	readonly #state: ConnectionState;
	#outages: number;
	#contacts = new WeakMap<Instance, {at: number; unanswered: number}>();
	#second = {endsAt: 0, left: 0};
	#lastSweep?: {readonly at: number; readonly repliesBefore: number};
	#nextLookAt = 0;

	constructor(
		nc: NatsConnection,
		private readonly tracker: Tracker,
		private readonly listeners: PollListeners,
	) {
		this.#state = ConnectionState.of(nc);
		this.#outages = this.#state.outages;
		// The replies to a sweep come all at once, and reading them in one go would hold up the keys.
		const backlog = new Backlog();
		const onReply = (payload: Uint8Array): boolean => backlog.add(() => this.#take(payload), payload.length);
		this.#inquiry = new Inquiry(nc, onReply, listeners.onDenied);
	}

	/** Asks those of these that have not been asked or heard for a period, the longest overdue first. */
	poll(instances: readonly Instance[], periodMs: number, now: number): void {
		this.#startOverAfterOutage();
		if (now >= this.#second.endsAt) this.#second = {endsAt: now + 1000, left: maxAskedPerSecond};
		if (this.#inquiry.denial || this.#second.left === 0) return;
		const lastAt = (instance: Instance): number => this.#contacts.get(instance)?.at ?? -periodMs;
		const due = instances
			.filter(instance => isRunning(instance) && now - lastAt(instance) >= periodMs)
			.sort((a, b) => lastAt(a) - lastAt(b))
			.slice(0, this.#second.left);
		this.#second.left -= due.length;
		for (const instance of due) {
			const unanswered = this.#contacts.get(instance)?.unanswered ?? 0;
			this.#contacts.set(instance, {at: now, unanswered: unanswered + 1});
			if (unanswered === maxUnanswered) this.listeners.onStats(instance);
		}

		void this.#inquiry.ask(due.map(({agent}) => serviceSubject('STATS', agent.instanceId)));
	}

	/** Makes these due at the next `poll`, however lately they were heard. */
	expire(instances: readonly Instance[]): void {
		for (const instance of instances) {
			const contact = this.#contacts.get(instance);
			if (contact) contact.at = Number.NEGATIVE_INFINITY;
		}
	}

	/** Asks the whole fleet with one request, unless the last such was too recent. */
	sweep(now: number): void {
		this.#startOverAfterOutage();
		const {replies} = this.#inquiry;
		if (this.#lastSweep) {
			const {at, repliesBefore} = this.#lastSweep;
			if (now < Math.max(at + minSweepMs, this.#nextLookAt)) return;
			// Counting a large fleet is too much work for every frame.
			this.#nextLookAt = now + 1000;
			// A sweep that few answered, as while agents are still reconnecting, cost little and is soon repeated.
			const answering = Math.min(replies - repliesBefore, this.tracker.instances.filter(isRunning).length);
			if (now < at + sweepPeriodMs(answering)) return;
		}

		this.#lastSweep = {at: now, repliesBefore: replies};
		void this.#inquiry.ask([serviceSubject('STATS')]);
	}

	/** What was read before an outage may be long out of date, so everyone is due again. */
	#startOverAfterOutage(): void {
		if (this.#outages === this.#state.outages) return;
		this.#outages = this.#state.outages;
		this.#contacts = new WeakMap();
		this.#lastSweep = undefined;
	}

	#take(payload: Uint8Array): void {
		const reply = decodeStats(payload);
		const instance = reply && this.tracker.find(reply.instanceId);
		if (!instance) return;
		const asked = this.#contacts.get(instance);
		// Counting from the request keeps the period steady, and keeps rows that were asked together in step.
		this.#contacts.set(instance, {at: asked?.unanswered ? asked.at : performance.now(), unanswered: 0});
		this.listeners.onStats(instance, reply.stats);
	}
}
