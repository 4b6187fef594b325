import type {NatsConnection} from '@nats-io/transport-node';
import {request} from '../connection/messages.js';
import {Failure} from '../protocol/failure.js';
import {serviceSubject} from '../protocol/subjects.js';
import type {TrackedInstance} from './instance.js';

/** Keeps all pings together under ten a second. */
const gapMs = 105;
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
	readonly #timer = setInterval(() => this.#tick(), gapMs).unref();
	readonly #asked: (() => void)[] = [];
	#isStopped = false;
	#sentAt = -gapMs;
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
			this.hurry();
		});
	}

	/** Takes a turn now if the rate allows, since a death shows only in an instance that answered before it. */
	hurry(): void {
		if (this.#isStopped || performance.now() - this.#sentAt < gapMs) return;
		this.#timer.refresh();
		this.#tick();
	}

	stop(): void {
		this.#isStopped = true;
		clearInterval(this.#timer);
		for (const asked of this.#asked.splice(0)) asked();
	}

	#tick(): void {
		const asked = this.#asked.shift();
		const instance = asked || this.isPaused ? undefined : this.#mostOverdue(performance.now());
		asked?.();
		if (!instance) return;
		this.#send(instance).catch((error: unknown) => {
			if (this.isPaused || !(error instanceof Failure)) return;
			// Each denial is a line in the server's log, so do not go on asking.
			this.isPaused = true;
			this.subjects.onDenied(error);
		});
	}

	#mostOverdue(now: number): TrackedInstance | undefined {
		let chosen: TrackedInstance | undefined;
		let highest = 0;
		const consider = (instances: Iterable<TrackedInstance>, periodMs: number, ifNeverPinged: number): void => {
			for (const instance of instances) {
				const periods = instance.pingedAt === undefined ? ifNeverPinged : (now - instance.pingedAt) / periodMs;
				// Cubed for the urgent ones, so that a screenful of stale rows cannot hold them up.
				const score = periodMs === urgentPeriodMs ? periods ** 3 : Math.min(periods, 2);
				if (periods < 1 || score <= highest || instance.isInDoubt || instance.isOverdue(now)) continue;
				chosen = instance;
				highest = score;
			}
		};

		consider(this.subjects.urgent(), urgentPeriodMs, 2);
		consider(this.subjects.visible(), visiblePeriodMs, 1);
		return chosen;
	}

	async #send(instance: TrackedInstance): Promise<PingResult> {
		const sentAt = performance.now();
		this.#sentAt = sentAt;
		instance.pingedAt = sentAt;
		const reply = await request(this.nc, serviceSubject('PING', instance.agent.instanceId), {timeoutMs: 2000});
		if (!reply) return 'no reply';
		instance.takePing(!reply.isNoResponders);
		this.subjects.onResult(instance);
		return reply.isNoResponders ? 'no responders' : performance.now() - sentAt;
	}
}
