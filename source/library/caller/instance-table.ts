import type {Agent} from '../protocol/agent.js';
import {maxInstances} from './discover.js';
import type {TrackedInstance} from './instance.js';

const maxRecordBytes = 64 * 1024 * 1024;
const keepReplacedMs = 30_000;
const keepOfflineMs = 5 * 60_000;
const maxLongOffline = 1000;
const maxEndpoints = 64;

/** The tracked instances, by id and by address, within fixed limits. */
export class InstanceTable {
	readonly byId = new Map<string, TrackedInstance>();
	/** In the order in which they went offline. */
	readonly offline = new Set<TrackedInstance>();
	readonly #byAddress = new Map<string, TrackedInstance[]>();
	#bytes = 0;

	constructor(private readonly onForget: (instance: TrackedInstance) => void) {}

	at(address: string): TrackedInstance[] {
		return [...(this.#byAddress.get(address) ?? [])];
	}

	has(instance: TrackedInstance): boolean {
		return this.byId.get(instance.agent.instanceId) === instance;
	}

	/** Makes room by forgetting offline instances. False if that is not enough. */
	add(instance: TrackedInstance): boolean {
		while (this.byId.size >= maxInstances || this.#bytes + instance.bytes > maxRecordBytes) {
			const [oldest] = this.offline;
			if (!oldest) return false;
			this.forget(oldest);
		}

		const {instanceId, address} = instance.agent;
		this.byId.set(instanceId, instance);
		const siblings = this.#byAddress.get(address);
		if (siblings) siblings.push(instance);
		else this.#byAddress.set(address, [instance]);
		this.#bytes += instance.bytes;
		return true;
	}

	/** A record is unsigned as a whole, so a later one may add endpoints and nothing else. True if it did. */
	amend(instance: TrackedInstance, later: Agent, bytes: number): boolean {
		const {endpoints} = instance.agent;
		if (endpoints.length >= maxEndpoints || this.#bytes + bytes > maxRecordBytes) return false;
		const added = later.endpoints.filter(({name}) => !endpoints.some(each => each.name === name));
		if (added.length === 0) return false;
		instance.agent = {...instance.agent, endpoints: [...endpoints, ...added]};
		instance.bytes += bytes;
		this.#bytes += bytes;
		return true;
	}

	/** Keeps the set of offline instances. An `unknown` one stays where it was. */
	file(instance: TrackedInstance, now: number): void {
		if (instance.liveness === 'offline') {
			instance.offlineAt ??= now;
			this.offline.add(instance);
		} else if (instance.liveness !== 'unknown') {
			instance.offlineAt = undefined;
			this.offline.delete(instance);
		}
	}

	forget(instance: TrackedInstance): void {
		const {instanceId, address} = instance.agent;
		const siblings = this.#byAddress.get(address) ?? [];
		siblings.splice(siblings.indexOf(instance), 1);
		if (siblings.length === 0) this.#byAddress.delete(address);
		this.byId.delete(instanceId);
		this.offline.delete(instance);
		this.#bytes -= instance.bytes;
		this.onForget(instance);
	}

	/** Every restart leaves a dead instance behind, so without this a long session would only grow. */
	tidy(now: number): void {
		for (const instance of this.offline) {
			const age = now - (instance.offlineAt ?? now);
			if (age < keepReplacedMs) break;
			const isReplaced = (this.#byAddress.get(instance.agent.address)?.length ?? 0) > 1;
			if (isReplaced || (age > keepOfflineMs && this.offline.size > maxLongOffline)) this.forget(instance);
		}
	}
}
