import {maxInstances} from './discover.js';
import type {TrackedInstance} from './instance.js';

const maxRecordBytes = 64 * 1024 * 1024;
const keepReplacedMs = 30_000;
const keepOfflineMs = 5 * 60_000;
const maxLongOffline = 1000;

/** The tracked instances, by id and by address, within fixed limits. */
export class Roster {
	readonly byId = new Map<string, TrackedInstance>();
	/** In the order in which they went offline. */
	readonly offline = new Set<TrackedInstance>();
	readonly #byAddress = new Map<string, Set<TrackedInstance>>();
	#bytes = 0;

	constructor(private readonly onForget: (instance: TrackedInstance) => void) {}

	at(address: string): TrackedInstance[] {
		return [...(this.#byAddress.get(address) ?? [])];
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
		this.#byAddress.set(address, (this.#byAddress.get(address) ?? new Set()).add(instance));
		this.#bytes += instance.bytes;
		return true;
	}

	forget(instance: TrackedInstance): void {
		const {instanceId, address} = instance.agent;
		const siblings = this.#byAddress.get(address);
		siblings?.delete(instance);
		if (siblings?.size === 0) this.#byAddress.delete(address);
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
			const isReplaced = (this.#byAddress.get(instance.agent.address)?.size ?? 0) > 1;
			if (isReplaced || (age > keepOfflineMs && this.offline.size > maxLongOffline)) this.forget(instance);
		}
	}
}
