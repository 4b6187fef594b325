import {setMaxListeners} from 'node:events';
import type {NatsConnection} from '@nats-io/transport-node';
import QuickLRU from 'quick-lru';
import {ConnectionState} from '../connection/state.js';
import type {Agent} from '../protocol/agent.js';
import {messageOf} from '../protocol/failure.js';
import {survey} from './discover.js';
import {UnknownBeats} from './unknown-beats.js';

const maxDirectLookups = 3;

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
	#nextDiscoveryAt = 0;

	constructor(
		private readonly nc: NatsConnection,
		private readonly hooks: Hooks,
	) {
		setMaxListeners(0, this.#stopped.signal);
	}

	async discover(): Promise<void> {
		// A discovery costs a reply from every instance, so a big fleet is asked less often.
		this.#nextDiscoveryAt = performance.now() + Math.max(2000, this.hooks.fleetSize());
		this.#isDiscoveryWanted = false;
		await this.#survey();
	}

	lookUp(instanceIds: readonly string[]): void {
		if (instanceIds.length > maxDirectLookups) void this.discover();
		else for (const instanceId of instanceIds) void this.#lookUpOne(instanceId);
	}

	/** Looks up the senders of unknown heartbeats. A crowd of them waits until a discovery is allowed. */
	lookUpUnknown(now: number): void {
		const mayDiscover = now >= this.#nextDiscoveryAt;
		this.lookUp(this.unknownBeats.takeDue(now, mayDiscover ? undefined : maxDirectLookups));
		if (mayDiscover && this.#isDiscoveryWanted) void this.discover();
	}

	stop(): void {
		this.#stopped.abort();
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
