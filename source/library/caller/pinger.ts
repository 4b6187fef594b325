import type {NatsConnection} from '@nats-io/transport-node';
import {request} from '../connection/messages.js';
import {Failure} from '../protocol/failure.js';
import {serviceSubject} from '../protocol/subjects.js';
import type {TrackedInstance} from './instance.js';

/** Routine pings go together, since waking up for each would cost more than the ping. */
const turnMs = 1000;
const pingsPerTurn = 9;
/** Of each turn's pings, these are kept from the rows that are merely visible. */
const keptForUrgent = 3;
const timerSlackMs = 50;
const urgentPeriodMs = 2000;
const visiblePeriodMs = 9000;

/** The round trip in milliseconds, or why there is none. */
export type PingResult = number | 'no responders' | 'no reply';

type Subjects = {
	urgent(): Iterable<TrackedInstance>;
	visible(): Iterable<TrackedInstance>;
	onResult(instance: TrackedInstance): void;
	onDenied(failure: Failure): void;
};

/** Pings the instances that someone is looking at or waiting for, so that their death shows within seconds. */
export class Pinger {
	readonly #timer = setInterval(() => this.#takeTurn(), turnMs).unref();
	readonly #asked: (() => void)[] = [];
	#isStopped = false;
	#isAllowed = false;
	#isHurried = false;
	#left = pingsPerTurn;
	isPaused = false;

	constructor(
		private readonly nc: NatsConnection,
		private readonly subjects: Subjects,
	) {}

	/** Goes at once if the rate allows, and else takes the next turn, ahead of the routine pings. */
	ping(instance: TrackedInstance): Promise<PingResult> {
		if (this.#isStopped) return Promise.resolve('no reply');
		return new Promise(resolve => {
			this.#asked.push(() => resolve(this.#isStopped ? 'no reply' : this.#send(instance)));
			this.#sendUrgent();
		});
	}

	/** Does not wait for the turn, since a death shows only in an instance that answered before it. */
	hurry(): void {
		if (this.#isHurried) return;
		this.#isHurried = true;
		queueMicrotask(() => {
			this.#isHurried = false;
			this.#sendUrgent();
		});
	}

	stop(): void {
		this.#isStopped = true;
		clearInterval(this.#timer);
		for (const asked of this.#asked.splice(0)) asked();
	}

	#takeTurn(): void {
		this.#left = pingsPerTurn;
		this.#sendUrgent();
		this.#sendDue(this.subjects.visible(), visiblePeriodMs, Math.min(this.#left, pingsPerTurn - keptForUrgent));
	}

	#sendUrgent(): void {
		if (this.#isStopped) return;
		for (const asked of this.#asked.splice(0, this.#left)) asked();
		this.#sendDue(this.subjects.urgent(), urgentPeriodMs, this.#left);
	}

	/** Pings those whose period would end before the next turn, the longest unasked first. */
	#sendDue(instances: Iterable<TrackedInstance>, periodMs: number, most: number): void {
		if (this.isPaused || most === 0) return;
		const now = performance.now();
		const waited = ({pingedAt = -periodMs}: TrackedInstance): number => now - pingedAt;
		const all = [...new Set(instances)];
		const sizes = new Map<string, number>();
		for (const {agent} of all) sizes.set(agent.address, (sizes.get(agent.address) ?? 0) + 1);
		// Each address gets the same share, so that a large pool cannot hide the death of a lone agent.
		const need = (each: TrackedInstance): number => waited(each) / (sizes.get(each.agent.address) ?? 1);
		const due = all
			.filter(each => waited(each) > periodMs - turnMs + timerSlackMs && !each.isInDoubt && !each.isOverdue(now))
			.sort((a, b) => need(b) - need(a));
		// Each denial is a line in the server's log, so the first ping goes alone, and none follows a denial.
		for (const instance of due.slice(0, this.#isAllowed ? most : Math.min(most, 1))) {
			this.#send(instance).catch((error: unknown) => {
				if (this.isPaused || !(error instanceof Failure) || error.reason === 'disconnected') return;
				this.isPaused = true;
				this.subjects.onDenied(error);
			});
		}
	}

	async #send(instance: TrackedInstance): Promise<PingResult> {
		const sentAt = performance.now();
		this.#left--;
		instance.pingedAt = sentAt;
		const reply = await request(this.nc, serviceSubject('PING', instance.agent.instanceId), {timeoutMs: 2000});
		if (!this.#isAllowed) this.hurry();
		this.#isAllowed = true;
		if (!reply) return 'no reply';
		instance.takePing(!reply.isNoResponders);
		this.subjects.onResult(instance);
		return reply.isNoResponders ? 'no responders' : performance.now() - sentAt;
	}
}
