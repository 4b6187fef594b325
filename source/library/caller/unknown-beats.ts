import {isToken} from '../protocol/subjects.js';
import {type HeardBeat, weightOf} from './beat-verifier.js';

const quietMs = 200;
const maxWaitMs = 500;
const maxHeld = 10_000;
const maxHeldBytes = 16 * 1024 * 1024;
const retryMs = 5000;

type Held = {readonly heard: HeardBeat; askedAt?: number};

/**
 * Heartbeats from instances that we have no record of. They are gathered, so that a burst causes one lookup,
 * and held, so that the beat counts once the record arrives.
 */
export class UnknownBeats {
	readonly #held = new Map<string, Held>();
	#firstAt?: number;
	#lastAt = 0;
	#bytes = 0;

	get size(): number {
		return this.#held.size;
	}

	add(heard: HeardBeat): void {
		const {instanceId} = heard.beat;
		if (!isToken(instanceId)) return;
		// Those held make way, or a flood of invented ids would hide every real newcomer.
		if (this.#held.size >= maxHeld || this.#bytes >= maxHeldBytes) {
			this.#held.clear();
			this.#bytes = 0;
		}

		const known = this.#held.get(instanceId);
		this.#bytes += weightOf(heard) - (known ? weightOf(known.heard) : 0);
		this.#held.set(instanceId, {...known, heard});
		if (known) return;
		this.#firstAt ??= heard.at;
		this.#lastAt = heard.at;
	}

	claim(instanceId: string): HeardBeat | undefined {
		const heard = this.#held.get(instanceId)?.heard;
		this.#held.delete(instanceId);
		if (heard) this.#bytes -= weightOf(heard);
		return heard;
	}

	/** The ids to look up now, if their burst is over or has lasted long enough. More than `most` stay for later. */
	takeDue(now: number, most = Number.POSITIVE_INFINITY): string[] {
		const isDue = this.#firstAt !== undefined && (now - this.#lastAt >= quietMs || now - this.#firstAt >= maxWaitMs);
		const due: Held[] = [];
		for (const [instanceId, held] of this.#held) {
			if (held.askedAt === undefined) due.push(held);
			else if (now - held.askedAt >= retryMs) this.claim(instanceId);
		}

		if (!isDue || due.length > most) return [];
		this.#firstAt = undefined;
		for (const held of due) held.askedAt = now;
		return due.map(({heard}) => heard.beat.instanceId);
	}
}
