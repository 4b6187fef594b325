import type {NatsConnection} from '@nats-io/transport-node';
import {Link, type LinkEvent} from '../connection/link.js';
import {listen, type Message} from '../connection/messages.js';
import type {Agent} from '../protocol/agent.js';
import {messageOf} from '../protocol/failure.js';
import {decodeHeartbeat} from '../protocol/heartbeat.js';
import {heartbeatSubjects, oldHeartbeatSubjects} from '../protocol/subjects.js';
import {Backlog} from './backlog.js';
import type {Arrival} from './beat-verifier.js';
import {trustOf} from './directory.js';
import {maxInstances, survey} from './discover.js';
import {type Instance, type Liveness, TrackedInstance} from './instance.js';
import {Pinger, type PingResult} from './pinger.js';
import {Roster} from './roster.js';
import {Strangers} from './strangers.js';

const sweepMs = 250;
/** A longer wait between two sweeps means that this process was stopped or asleep. */
const pauseMs = 3000;
/** After an outage agents need time to reconnect too, so we look several times before giving up on one. */
const secondLooksMs = [0, 1200, 3000, 5500];
const giveUpMs = 7000;
const maxDirectLookups = 3;

export type TrackerEvent =
	/** `previous` is missing for an instance that was just found. */
	| {readonly type: 'liveness'; readonly instance: Instance; readonly previous?: Liveness}
	/** `update` is a heartbeat or a checked signature. */
	| {readonly type: 'update' | 'forgotten'; readonly instance: Instance}
	/** Something that keeps the picture from being whole. `denied` means that it cannot be trusted at all. */
	| {readonly type: 'problem'; readonly kind: 'denied' | 'pings' | 'clock' | 'limit'; readonly message: string};

export type TrackerOptions = {
	/** For heartbeats that a stream import has put under a prefix. */
	readonly heartbeatPrefix?: string;
};

/** Follows who is on the bus, and whether each instance is alive (§4, §8). */
export class Tracker {
	readonly #roster = new Roster(instance => this.#emit({type: 'forgotten', instance}));
	readonly #strangers = new Strangers();
	readonly #backlog = new Backlog();
	readonly #listeners = new Set<(event: TrackerEvent) => void>();
	readonly #watches = new Set<{addresses: () => Iterable<string>; isUrgent: boolean}>();
	readonly #stopped = new AbortController();
	readonly #cleanups: (() => void)[] = [];
	readonly #link: Link;
	#pinger?: Pinger;
	#hearsOldBeats = false;
	#sweptAt = 0;
	#nextDiscoveryAt = 0;
	#returned?: {at: number; looks: number};

	constructor(
		private readonly nc: NatsConnection,
		private readonly options: TrackerOptions = {},
	) {
		this.#link = Link.of(nc);
	}

	get instances(): Instance[] {
		return [...this.#roster.byId.values()];
	}

	at(address: string): Instance[] {
		return this.#roster.at(address);
	}

	/** Returns the function that stops listening. */
	on(listener: (event: TrackerEvent) => void): () => void {
		this.#listeners.add(listener);
		return () => this.#listeners.delete(listener);
	}

	/** Resolves when the first discovery is over. Instances are reported as they answer. */
	start(): Promise<void> {
		this.#pinger = new Pinger(this.nc, {
			urgent: () => this.#watched(true),
			visible: () => this.#watched(false),
			onResult: instance => this.#judge(instance),
			onDenied: ({message}) => this.#problem('pings', `A dead agent shows only after three heartbeats. ${message}`),
		});
		this.#sweptAt = performance.now();
		const timer = setInterval(() => this.#sweep(), sweepMs).unref();
		this.#cleanups.push(
			() => clearInterval(timer),
			this.#link.on(event => this.#onLink(event)),
		);
		this.#listenForBeats(heartbeatSubjects, 'denied');
		return this.refresh();
	}

	stop(): void {
		this.#stopped.abort();
		this.#pinger?.stop();
		this.#backlog.clear();
		for (const cleanup of this.#cleanups.splice(0)) cleanup();
	}

	/** Runs a discovery now. */
	refresh(): Promise<void> {
		// A discovery costs a reply from every instance, so a big fleet is asked less often.
		this.#nextDiscoveryAt = performance.now() + Math.max(2000, this.#roster.byId.size);
		return this.#survey();
	}

	/** Pings these addresses until the returned function is called: every 2 s if urgent, else every 9 s. */
	watch(addresses: () => Iterable<string>, {isUrgent = true} = {}): () => void {
		const watch = {addresses, isUrgent};
		this.#watches.add(watch);
		return () => this.#watches.delete(watch);
	}

	async ping({agent}: Instance): Promise<PingResult> {
		const instance = this.#roster.byId.get(agent.instanceId);
		return instance && this.#pinger ? this.#pinger.ping(instance) : 'no responders';
	}

	forgetOffline(): void {
		for (const instance of this.#roster.offline) this.#roster.forget(instance);
	}

	*#watched(isUrgent: boolean): Iterable<TrackedInstance> {
		for (const watch of this.#watches) {
			if (watch.isUrgent === isUrgent) for (const address of watch.addresses()) yield* this.#roster.at(address);
		}
	}

	#listenForBeats(subjects: string, kindIfDenied: 'denied' | 'pings'): void {
		const prefix = this.options.heartbeatPrefix ? `${this.options.heartbeatPrefix}.` : '';
		const stop = listen(
			this.nc,
			prefix + subjects,
			message => this.#onBeat(prefix ? {...message, subject: message.subject.slice(prefix.length)} : message),
			({message}) => this.#problem(kindIfDenied, `Heartbeats cannot be heard. ${message}`),
		);
		this.#cleanups.push(stop);
	}

	async #survey(instanceId?: string): Promise<void> {
		const options = {instanceId, signal: this.#stopped.signal};
		await survey(this.nc, (agent, bytes) => this.#onRecord(agent, bytes), options).catch((error: unknown) => {
			// An outage needs no report here, since the reconnect looks again.
			if (this.#link.isUp) this.#problem('denied', `Agents cannot be discovered. ${messageOf(error)}`);
		});
	}

	#lookUp(instanceIds: readonly string[]): void {
		if (instanceIds.length > maxDirectLookups) void this.refresh();
		else for (const instanceId of instanceIds) void this.#survey(instanceId);
	}

	#onRecord(agent: Agent, bytes: number): void {
		const known = this.#roster.byId.get(agent.instanceId);
		if (!known) {
			this.#admit(new TrackedInstance(agent, bytes, performance.now()));
			return;
		}

		// A record is unsigned as a whole, so a later one may add endpoints and nothing else.
		const {endpoints} = known.agent;
		const added = agent.endpoints.filter(({name}) => !endpoints.some(each => each.name === name));
		if (added.length > 0 && endpoints.length < 64) known.agent = {...known.agent, endpoints: [...endpoints, ...added]};
		if (!known.isInDoubt) return;
		known.hear(performance.now());
		this.#judge(known);
	}

	#admit(instance: TrackedInstance): void {
		if (!this.#roster.add(instance)) {
			this.#problem(
				'limit',
				`At the limit of ${maxInstances} instances or 64 MB of records: newer ones are not shown.`,
			);
			return;
		}

		this.#emit({type: 'liveness', instance});
		if (instance.trust === 'claimed') {
			this.#backlog.add(() => {
				instance.trust = trustOf(instance.agent);
				this.#emit({type: 'update', instance});
			});
		}

		const held = this.#strangers.claim(instance.agent.instanceId);
		if (held) this.#queueBeat(instance, held);
		if (!this.#hearsOldBeats && instance.agent.metadata.protocol_version?.startsWith('0.2')) {
			this.#hearsOldBeats = true;
			this.#listenForBeats(oldHeartbeatSubjects, 'pings');
		}
	}

	#onBeat(message: Message): void {
		const beat = decodeHeartbeat(message.data);
		if (!beat) return;
		const arrival = {beat, message, at: performance.now(), wallTime: Date.now()};
		const instance = this.#roster.byId.get(beat.instanceId);
		if (instance) this.#queueBeat(instance, arrival);
		else this.#strangers.add(arrival);
	}

	#queueBeat(instance: TrackedInstance, arrival: Arrival): void {
		if (arrival.message.headers) this.#backlog.add(() => this.#takeBeat(instance, arrival));
		else this.#takeBeat(instance, arrival);
	}

	#takeBeat(instance: TrackedInstance, arrival: Arrival): void {
		if (this.#roster.byId.get(instance.agent.instanceId) !== instance) return;
		instance.takeBeat(arrival);
		if (!this.#link.isUp) instance.isInDoubt = true;
		const skewMs = instance.beatFault?.skewMs;
		if (skewMs !== undefined) {
			const skew = `${Math.round(Math.abs(skewMs) / 1000)} s ${skewMs > 0 ? 'behind' : 'ahead of'}`;
			this.#problem(
				'clock',
				`This machine's clock is ${skew} signed heartbeats, so they are discarded. Check both clocks.`,
			);
		}

		this.#judge(instance);
		this.#emit({type: 'update', instance});
	}

	#onLink({type}: LinkEvent): void {
		if (type === 'closed') this.stop();
		if (type === 'down') this.#doubtEveryone();
		if (type === 'up') this.#returned = {at: performance.now(), looks: 0};
	}

	#doubtEveryone(): void {
		this.#returned = undefined;
		for (const instance of this.#roster.byId.values()) {
			instance.isInDoubt = true;
			this.#judge(instance);
		}
	}

	#lookAgain(returned: {at: number; looks: number}, now: number): void {
		if (now - returned.at < (secondLooksMs[returned.looks] ?? giveUpMs)) return;
		const doubted = [...this.#roster.byId.values()].filter(instance => instance.isInDoubt);
		const look = returned.looks++;
		if (look === 0) void this.refresh();
		else if (look < secondLooksMs.length) this.#lookUp(doubted.map(({agent}) => agent.instanceId));
		else this.#returned = undefined;

		for (const instance of doubted) {
			// One that was offline before we left has had its chance at the first look.
			if (this.#returned && (look === 0 || instance.offlineAt === undefined)) continue;
			instance.isInDoubt = false;
			instance.isGone = true;
		}
	}

	#sweep(): void {
		const now = performance.now();
		const wasPaused = now - this.#sweptAt > pauseMs;
		this.#sweptAt = now;
		if (!this.#link.isUp) return;
		if (wasPaused) {
			this.#doubtEveryone();
			this.#returned = {at: now, looks: 0};
		}

		if (this.#returned) this.#lookAgain(this.#returned, now);
		if (now >= this.#nextDiscoveryAt) this.#lookUp(this.#strangers.takeDue(now));
		for (const instance of this.#roster.byId.values()) this.#judge(instance, now);
		this.#roster.tidy(now);
	}

	#judge(instance: TrackedInstance, now = performance.now()): void {
		const previous = instance.liveness;
		instance.liveness = instance.judge(now);
		if (instance.liveness === previous || !this.#roster.byId.has(instance.agent.instanceId)) return;
		if (instance.liveness === 'offline') {
			instance.offlineAt ??= now;
			this.#roster.offline.add(instance);
		} else if (instance.liveness !== 'unknown') {
			instance.offlineAt = undefined;
			this.#roster.offline.delete(instance);
		}

		this.#emit({type: 'liveness', instance, previous});
	}

	#problem(kind: 'denied' | 'pings' | 'clock' | 'limit', message: string): void {
		this.#emit({type: 'problem', kind, message});
	}

	#emit(event: TrackerEvent): void {
		for (const listener of this.#listeners) listener(event);
	}
}
