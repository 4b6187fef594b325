import {setMaxListeners} from 'node:events';
import {setTimeout as sleep} from 'node:timers/promises';
import type {NatsConnection} from '@nats-io/transport-node';
import QuickLRU from 'quick-lru';
import {ConnectionState} from '../connection/state.js';
import type {Agent} from '../protocol/agent.js';
import {messageOf} from '../protocol/failure.js';
import {isToken} from '../protocol/subjects.js';
import {survey} from './discover.js';
import {askStatus} from './status.js';
import {UnknownBeats} from './unknown-beats.js';

/** Asking one instance costs about as much as this many replies to a discovery. */
const repliesPerLookup = 10;
const minLookups = 8;
const maxLookups = 100;
/** How long a discovery waits for one wanted agent, so that a short call is over before a large fleet answers. */
const headStartMs = 200;

type Hooks = {
	fleetSize(): number;
	onRecord(agent: Agent, bytes: number): void;
	onDenied(message: string): void;
};

/** Fetches a tracker's records: one instance's where that will do, and everyone's as seldom as it can. */
export class RecordFetcher {
	readonly unknownBeats = new UnknownBeats();
	readonly #stopped = new AbortController();
	readonly #missed = new QuickLRU<string, true>({maxSize: 1000});
	#isDiscoveryWanted = false;
	#discoveredAt = 0;

	constructor(
		private readonly nc: NatsConnection,
		private readonly hooks: Hooks,
	) {
		setMaxListeners(0, this.#stopped.signal);
	}

	/** The agent that answers on the status subject `first` is looked up before the rest. */
	async discover(first?: string): Promise<void> {
		this.#discoveredAt = performance.now();
		this.#isDiscoveryWanted = false;
		if (first !== undefined) {
			const headStart = sleep(headStartMs);
			await Promise.race([headStart, this.#lookUpByStatus(first).then(isFound => (isFound ? headStart : undefined))]);
		}

		await this.#survey();
	}

	lookUp(instanceIds: readonly string[]): void {
		if (instanceIds.length > this.#lookupLimit) void this.discover();
		else for (const instanceId of instanceIds) void this.#lookUpOne(instanceId);
	}

	/** Looks up the senders of unknown heartbeats. A crowd of them waits until a discovery is allowed. */
	lookUpUnknown(now: number): void {
		// A discovery costs a reply from every live instance, so a big fleet is asked less often.
		const mayDiscover = now - this.#discoveredAt >= Math.max(2000, this.hooks.fleetSize());
		this.lookUp(this.unknownBeats.takeDue(now, mayDiscover ? undefined : this.#lookupLimit));
		if (mayDiscover && this.#isDiscoveryWanted) void this.discover();
	}

	stop(): void {
		this.#stopped.abort();
	}

	get #lookupLimit(): number {
		return Math.max(minLookups, Math.min(maxLookups, Math.floor(this.hooks.fleetSize() / repliesPerLookup)));
	}

	/** Whether it was found. The discovery that follows reports any trouble. */
	async #lookUpByStatus(subject: string): Promise<boolean> {
		const status = await askStatus(this.nc, subject).catch(() => undefined);
		return status !== undefined && isToken(status.instanceId) && this.#survey(status.instanceId);
	}

	// An account may export discovery without the direct subjects, so each miss earns one discovery.
	async #lookUpOne(instanceId: string): Promise<void> {
		if (await this.#survey(instanceId)) this.#missed.delete(instanceId);
		else if (!this.#missed.has(instanceId)) {
			this.#missed.set(instanceId, true);
			this.#isDiscoveryWanted = true;
		}
	}

	/** Whether anyone answered. */
	async #survey(instanceId?: string): Promise<boolean> {
		let isAnswered = false;
		const onAgent = (agent: Agent, bytes: number): void => {
			isAnswered = true;
			this.hooks.onRecord(agent, bytes);
		};

		await survey(this.nc, onAgent, {instanceId, signal: this.#stopped.signal}).catch((error: unknown) => {
			// An outage needs no report, since the reconnect looks again. Nor does a lookup, which a discovery backs up.
			if (instanceId === undefined && ConnectionState.of(this.nc).canSend) this.hooks.onDenied(messageOf(error));
		});
		return isAnswered;
	}
}
