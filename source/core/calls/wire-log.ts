import type {Message} from '../../library/connection/messages.js';
import {toText} from '../../library/protocol/json.js';

const keptAtEachEnd = 100;
const maxPayloadBytes = 2000;

export type WireEntry = {
	readonly isOurs: boolean;
	/** Since the first entry. */
	readonly ms: number;
	readonly subject: string;
	/** These two are raw, and made safe only if someone looks. */
	readonly headers: string;
	readonly payload: string;
	readonly bytes: number;
	readonly isCut: boolean;
};

/** The first and the latest messages of a turn, as they were on the wire. */
export class WireLog {
	readonly first: WireEntry[] = [];
	readonly latest: WireEntry[] = [];
	/** How many were dropped between the two. */
	skipped = 0;
	size = 0;
	#startedAt?: number;

	add({subject, headers = {}, data, isNoResponders}: Omit<Message, 'reply'>, isOurs: boolean, now: number): void {
		this.#startedAt ??= now;
		const lines = Object.entries(headers).map(([name, values]) => `${name}: ${values.join(', ')}`);
		const entry = {
			isOurs,
			ms: now - this.#startedAt,
			subject,
			headers: isNoResponders
				? 'NATS/1.0 503 (no responders)'
				: lines
						.map(line => line.slice(0, 2100))
						.slice(0, 20)
						.join('\n'),
			payload: toText(data.subarray(0, maxPayloadBytes)),
			bytes: data.length,
			isCut: data.length > maxPayloadBytes,
		};
		this.size += sizeOf(entry);
		(this.first.length < keptAtEachEnd ? this.first : this.latest).push(entry);
		const dropped = this.latest.length > keptAtEachEnd ? this.latest.shift() : undefined;
		if (!dropped) return;
		this.size -= sizeOf(dropped);
		this.skipped++;
	}
}

const sizeOf = ({headers, payload}: WireEntry): number => 100 + headers.length + payload.length;
