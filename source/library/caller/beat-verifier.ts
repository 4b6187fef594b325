import type {Message} from '../connection/messages.js';
import {hasGoodSignature, readSenderHeader, type SenderHeader} from '../identity/sender-header.js';
import type {Heartbeat} from '../protocol/heartbeat.js';

const windowMs = 30_000;
const maxNonces = 128;

/** A heartbeat as it arrived: `at` on the monotonic clock, `wallTime` on the wall clock. */
export type HeardBeat = {
	readonly beat: Heartbeat;
	readonly message: Message;
	readonly at: number;
	readonly wallTime: number;
};

/** Roughly the memory that holding on to a heartbeat takes. */
export function weightOf({message: {data, headers = {}}}: HeardBeat): number {
	let weight = data.length;
	for (const [name, values] of Object.entries(headers))
		for (const value of values) weight += name.length + value.length;
	return weight;
}

/** Why a heartbeat was discarded. `skewMs` is set when the clocks are all that is wrong. */
export type BeatFault = {readonly reason: string; readonly skewMs?: number};

/** Judges one instance's heartbeats (§13). */
export class BeatVerifier {
	#last?: {readonly ts: number; readonly at: number};
	#nonces: {readonly nonce: string; readonly at: number}[] = [];

	/** `key` starts as the registration's, and is otherwise taken from the first signed beat. */
	constructor(public key: string | undefined) {}

	get hasSigned(): boolean {
		return this.#last !== undefined;
	}

	check(heard: HeardBeat): BeatFault | undefined {
		const {message, beat, at, wallTime} = heard;
		let header: SenderHeader | undefined;
		try {
			header = readSenderHeader(message.headers);
		} catch {
			return {reason: 'its Agent-Sender header is malformed'};
		}

		if (!header?.proof) return this.hasSigned ? {reason: 'it is unsigned, and earlier ones were signed'} : undefined;
		const {sub, nonce} = header.proof;
		const ts = Date.parse(header.proof.ts);
		if (this.key !== undefined && header.user !== this.key) return {reason: 'another key signed it'};
		if (sub !== message.subject || ts !== Date.parse(beat.ts)) return {reason: 'it was signed for another message'};
		if (this.#nonces.some(seen => seen.nonce === nonce)) return {reason: 'it is a replay'};
		if (!hasGoodSignature(header, message.data)) return {reason: 'its signature is bad'};
		if (!this.#isFresh(ts, heard)) {
			return {reason: 'its time is more than 30 s from ours', skewMs: this.hasSigned ? undefined : ts - wallTime};
		}

		this.key = header.user;
		this.#last = {ts, at};
		this.#nonces = [...this.#nonces.filter(seen => at - seen.at <= 2 * windowMs).slice(-maxNonces), {nonce, at}];
		return undefined;
	}

	// A beat that follows on from the last good one is fresh too, so that a change of our wall clock kills nobody.
	#isFresh(ts: number, {at, wallTime}: HeardBeat): boolean {
		if (Math.abs(ts - wallTime) <= windowMs) return true;
		const last = this.#last;
		return last !== undefined && ts >= last.ts && Math.abs(ts - last.ts - (at - last.at)) <= windowMs;
	}
}
