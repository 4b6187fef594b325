import {isToken} from '../protocol/subjects.js';
import type {Arrival} from './beat-verifier.js';

const quietMs = 200;
const maxWaitMs = 1500;
const maxHeld = 10_000;
const retryMs = 5000;

/**
 * Heartbeats from instances that we have no record of. They are gathered, so that a burst causes one lookup,
 * and held, so that the beat counts once the record arrives.
 */
export class Strangers {
	readonly #held = new Map<string, {arrival: Arrival; askedAt?: number}>();
	#firstAt?: number;
	#lastAt = 0;

	add(arrival: Arrival): void {
		const {instanceId} = arrival.beat;
		const known = this.#held.get(instanceId);
		if (known) known.arrival = arrival;
		if (known || !isToken(instanceId)) return;
		// Those held make way, or a flood of invented ids would hide every real newcomer.
		if (this.#held.size >= maxHeld) this.#held.clear();
		this.#held.set(instanceId, {arrival});
		this.#firstAt ??= arrival.at;
		this.#lastAt = arrival.at;
	}

	claim(instanceId: string): Arrival | undefined {
		const arrival = this.#held.get(instanceId)?.arrival;
		this.#held.delete(instanceId);
		return arrival;
	}

	/** The ids to look up now, if their burst is over or has lasted long enough. */
	takeDue(now: number): string[] {
		const isDue = this.#firstAt !== undefined && (now - this.#lastAt >= quietMs || now - this.#firstAt >= maxWaitMs);
		if (isDue) this.#firstAt = undefined;
		const due: string[] = [];
		for (const [instanceId, held] of this.#held) {
			if (held.askedAt !== undefined && now - held.askedAt >= retryMs) this.#held.delete(instanceId);
			if (held.askedAt !== undefined || !isDue) continue;
			held.askedAt = now;
			due.push(instanceId);
		}

		return due;
	}
}
