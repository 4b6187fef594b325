import type {NatsConnection} from '@nats-io/transport-node';
import {disconnected} from '../connection/messages.js';
import {type ConnectionEvent, ConnectionState, callApart} from '../connection/state.js';
import type {Agent} from '../protocol/agent.js';
import {Backlog} from './backlog.js';
import {BeatListener} from './beat-listener.js';
import {type HeardBeat, weightOf} from './beat-verifier.js';
import {maxInstances} from './discover.js';
import {type Instance, type Liveness, TrackedInstance} from './instance.js';
import {InstanceTable} from './instance-table.js';
import {IntervalAsker} from './interval-asker.js';
import {Pinger, type PingResult} from './pinger.js';
import {RecordFetcher} from './record-fetcher.js';
import {Recovery} from './recovery.js';

const sweepMs = 250;
/** A longer wait between two sweeps means that this process was stopped or asleep. */
const pauseMs = 3000;
/** A problem that every beat or record would raise again is reported only this often. */
const repeatMs = 10_000;

type Problem = 'denied' | 'pings' | 'clock' | 'limit';

export type TrackerEvent =
	/** `previous` is missing for an instance that was just found. */
	| {readonly type: 'liveness'; readonly instance: Instance; readonly previous?: Liveness}
	/** `update` is a checked registration or a new endpoint. A `heartbeat` may have been discarded: see `beatFault`. */
	| {readonly type: 'heartbeat' | 'update' | 'forgotten'; readonly instance: Instance}
	/** Something that keeps the picture from being whole. `denied` means that it cannot be trusted at all. */
	| {readonly type: 'problem'; readonly kind: Problem; readonly message: string};

export type TrackerOptions = {
	/** For heartbeats that a stream import has put under a prefix. */
	readonly heartbeatPrefix?: string;
	/** The status subject of an agent that is wanted at once. It is looked up ahead of the first discovery. */
	readonly askFirst?: string;
};

/** Follows who is on the bus, and whether each instance is alive (§4, §8). */
export class Tracker {
	readonly #table = new InstanceTable(instance => this.#emit({type: 'forgotten', instance}));
	readonly #backlog = new Backlog();
	readonly #listeners = new Set<(event: TrackerEvent) => void>();
	readonly #watches = new Set<{addresses: () => Iterable<string>; isUrgent: boolean}>();
	readonly #reportedAt = new Map<Problem, number>();
	readonly #cleanups: (() => void)[] = [];
	readonly #state: ConnectionState;
	readonly #beats: BeatListener;
	readonly #fetcher: RecordFetcher;
	readonly #intervals: IntervalAsker;
	#recovery?: Recovery;
	#isStopped = false;
	#pinger?: Pinger;
	#sweptAt = 0;
	/** Until then no instance can change without news, so a sweep need not visit them. */
	#dueAt = 0;

	constructor(
		private readonly nc: NatsConnection,
		private readonly options: TrackerOptions = {},
	) {
		this.#state = ConnectionState.of(nc);
		this.#beats = new BeatListener(nc, options.heartbeatPrefix, {
			onBeat: heard => this.#onBeat(heard),
			onDenied: ({message}, isOld) =>
				this.#problem(isOld ? 'pings' : 'denied', `Heartbeats cannot be heard. ${message}`),
		});
		this.#intervals = new IntervalAsker(nc);
		this.#fetcher = new RecordFetcher(nc, {
			fleetSize: () => this.#table.byId.size - this.#table.offline.size,
			onRecord: (agent, bytes) => this.#onRecord(agent, bytes),
			onDenied: message => this.#problem('denied', `Agents cannot be discovered. ${message}`),
		});
	}

	get instances(): Instance[] {
		return [...this.#table.byId.values()];
	}

	/** How many instances have been heard to beat, and are not among `instances` yet. */
	get unidentified(): number {
		return this.#fetcher.unknownBeats.size;
	}

	find(instanceId: string): Instance | undefined {
		return this.#table.byId.get(instanceId);
	}

	at(address: string): Instance[] {
		return this.#table.at(address);
	}

	/** Returns the function that stops listening. */
	on(listener: (event: TrackerEvent) => void): () => void {
		this.#listeners.add(listener);
		return () => this.#listeners.delete(listener);
	}

	/** Resolves when the first discovery is over. Instances are reported as they answer. */
	async start(): Promise<void> {
		if (this.#pinger || this.#isStopped) return this.refresh();
		if (this.#state.isEnding) throw disconnected();
		this.#pinger = new Pinger(this.nc, {
			urgent: () => this.#watched(true),
			visible: () => this.#watched(false),
			onResult: instance => this.#judge(instance),
			onDenied: ({message}) => this.#problem('pings', `A dead agent shows only after three heartbeats. ${message}`),
		});
		this.#sweptAt = performance.now();
		// After the socket has been read, so that our own delay is not taken for a missed heartbeat.
		const timer = setInterval(() => setImmediate(() => this.#sweep()), sweepMs).unref();
		this.#cleanups.push(
			() => clearInterval(timer),
			this.#state.on(event => this.#onConnection(event)),
		);
		this.#beats.start();
		return this.#fetcher.discover(this.options.askFirst);
	}

	stop(): void {
		this.#isStopped = true;
		this.#beats.stop();
		this.#fetcher.stop();
		this.#pinger?.stop();
		this.#backlog.clear();
		for (const cleanup of this.#cleanups.splice(0)) cleanup();
	}

	/** Runs a discovery now. */
	refresh(): Promise<void> {
		return this.#fetcher.discover();
	}

	/** Pings these addresses until the returned function is called: every 2 s if urgent, else every 9 s. */
	watch(addresses: () => Iterable<string>, {isUrgent = true} = {}): () => void {
		const watch = {addresses, isUrgent};
		this.#watches.add(watch);
		if (isUrgent) this.#pinger?.hurry();
		return () => this.#watches.delete(watch);
	}

	async ping({agent}: Instance): Promise<PingResult> {
		const instance = this.#table.byId.get(agent.instanceId);
		return instance && this.#pinger ? this.#pinger.ping(instance) : 'no responders';
	}

	forgetOffline(): void {
		for (const instance of this.#table.offline) this.#table.forget(instance);
	}

	*#watched(isUrgent: boolean): Iterable<TrackedInstance> {
		for (const watch of this.#watches) {
			if (watch.isUrgent === isUrgent) for (const address of watch.addresses()) yield* this.#table.at(address);
		}
	}

	#onRecord(agent: Agent, bytes: number): void {
		const known = this.#table.byId.get(agent.instanceId);
		if (!known) {
			this.#admit(new TrackedInstance(agent, bytes, performance.now()));
			return;
		}

		if (this.#table.amend(known, agent, bytes)) this.#emit({type: 'update', instance: known});
		// An answer shows that it is there, but stands in for a heartbeat only if we may have missed those.
		known.isGone = false;
		if (known.isInDoubt) known.hear(performance.now());
		this.#judge(known);
	}

	#admit(instance: TrackedInstance): void {
		if (!this.#table.add(instance)) {
			this.#problem(
				'limit',
				`At the limit of ${maxInstances} instances or 64 MB of records: newer ones are not shown.`,
			);
			return;
		}

		this.#dueAt = Math.min(this.#dueAt, instance.dueAt);
		this.#emit({type: 'liveness', instance});
		this.#pinger?.hurry();
		if (!instance.isTrustKnown) {
			this.#backlog.add(() => {
				if (!this.#table.has(instance)) return;
				instance.checkTrust();
				this.#emit({type: 'update', instance});
			});
		}

		const held = this.#fetcher.unknownBeats.claim(instance.agent.instanceId);
		if (held) this.#queueBeat(instance, held);
		this.#beats.include(instance.agent);
	}

	#onBeat(heard: HeardBeat): void {
		const instance = this.#table.byId.get(heard.beat.instanceId);
		if (instance) this.#queueBeat(instance, heard);
		else this.#fetcher.unknownBeats.add(heard);
	}

	#queueBeat(instance: TrackedInstance, heard: HeardBeat): void {
		const take = (): void => {
			instance.queuedBeats--;
			this.#takeBeat(instance, heard);
		};

		// An unsigned beat needs no check, but must not overtake the signed one that disqualifies it.
		if (!heard.message.headers && instance.queuedBeats === 0) this.#takeBeat(instance, heard);
		else if (this.#backlog.add(take, weightOf(heard))) instance.queuedBeats++;
	}

	#takeBeat(instance: TrackedInstance, heard: HeardBeat): void {
		if (!this.#table.has(instance)) return;
		instance.takeBeat(heard);
		if (!this.#state.isUp) instance.isInDoubt = true;
		const skewMs = instance.beatFault?.skewMs;
		if (skewMs !== undefined) {
			const skew = `${Math.round(Math.abs(skewMs) / 1000)} s ${skewMs > 0 ? 'behind' : 'ahead of'}`;
			this.#problem(
				'clock',
				`This machine's clock is ${skew} signed heartbeats, so they are discarded. Check both clocks.`,
			);
		}

		this.#judge(instance);
		this.#emit({type: 'heartbeat', instance});
	}

	#onConnection({type}: ConnectionEvent): void {
		if (type === 'closed') this.stop();
		if (type === 'down') this.#doubtEveryone();
		if (type === 'up') this.#recovery = new Recovery(performance.now());
	}

	#doubtEveryone(): void {
		this.#recovery = undefined;
		for (const instance of this.#table.byId.values()) {
			instance.isInDoubt = true;
			this.#judge(instance);
		}
	}

	#sweep(): void {
		const now = performance.now();
		const wasPaused = now - this.#sweptAt > pauseMs;
		this.#sweptAt = now;
		if (!this.#state.isUp || this.#isStopped) return;
		if (wasPaused) {
			this.#doubtEveryone();
			this.#recovery = new Recovery(now);
		}

		const sought = this.#recovery?.step(this.#table.byId.values(), now);
		if (sought === 'everyone') void this.refresh();
		else if (sought) this.#fetcher.lookUp(sought);
		this.#fetcher.lookUpUnknown(now);
		if (sought || now >= this.#dueAt) this.#judgeEveryone(now);
		this.#table.tidy(now);
	}

	#judgeEveryone(now: number): void {
		this.#dueAt = Number.POSITIVE_INFINITY;
		for (const instance of this.#table.byId.values()) {
			this.#intervals.consider(instance, now);
			this.#judge(instance, now);
		}
	}

	#judge(instance: TrackedInstance, now = performance.now()): void {
		const previous = instance.liveness;
		instance.liveness = instance.judge(this.#state.heardUpTo(now));
		this.#dueAt = Math.min(this.#dueAt, instance.dueAt);
		if (instance.liveness === previous || !this.#table.has(instance)) return;
		this.#table.file(instance, now);
		this.#emit({type: 'liveness', instance, previous});
	}

	#problem(kind: Problem, message: string): void {
		const now = performance.now();
		if (now - (this.#reportedAt.get(kind) ?? -repeatMs) < repeatMs) return;
		if (kind === 'clock' || kind === 'limit') this.#reportedAt.set(kind, now);
		this.#emit({type: 'problem', kind, message});
	}

	#emit(event: TrackerEvent): void {
		for (const listener of this.#listeners) callApart(listener, event);
	}
}
