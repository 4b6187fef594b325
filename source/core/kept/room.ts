import type {JetStreamAccountStats, StreamInfo} from '@nats-io/jetstream';
import type {Connection} from '../../library/connection/connect.js';
import {maxPayloadOf} from '../../library/connection/delivery.js';

const orUnlimited = (limit = 0): number => (limit > 0 ? limit : Number.POSITIVE_INFINITY);

/** The fewest replicas that an account may ask for. One with tiers has only the counts that they name. */
export function fewestReplicas({tiers = {}}: JetStreamAccountStats): number {
	const counts = Object.keys(tiers).map(name => Number(name.slice(1)));
	return counts.length > 0 ? Math.min(...counts) : 1;
}

/**
 * An account's storage, as its server applies the limits, in bytes of one replica. A full account drops a big message
 * without a trace while it still takes small ones, so room for the largest message must always be left.
 */
export function roomIn(nc: Connection, account: JetStreamAccountStats, replicas: number, ours?: StreamInfo) {
	const tier = account.tiers?.[`R${replicas}` as 'R1'];
	const {storage, reserved_storage: reserved = 0, limits} = tier ?? account;
	// A tier's limits are for one replica, and a plain account's are for all of them together.
	const copies = tier ? 1 : replicas;
	const accountLimit = orUnlimited(limits.max_storage) / copies;
	const streamLimit = orUnlimited(limits.storage_max_stream_bytes);
	// Older servers also hold the whole account's usage against the limit for one stream.
	const isOlder = /^2\.1[0-4]\./.test(nc.info?.version ?? '');
	const dropsAt = Math.min(accountLimit, isOlder ? streamLimit / copies : Number.POSITIVE_INFINITY);

	const largestMessage = maxPayloadOf(nc) + 1024;
	const used = storage / replicas;
	const usedByOthers = Math.max(0, used - (ours?.state.bytes ?? 0));
	const takenByOthers = Math.max(usedByOthers, reserved / copies - Math.max(0, ours?.config.max_bytes ?? 0));
	const leavingRoom = (free: number): number => Math.floor(Math.max(0, free - largestMessage, free / 2) / 1024) * 1024;
	const allowed = Math.min(streamLimit, leavingRoom(accountLimit - takenByOthers));
	return {
		/** The largest size that the stream can be given. */
		allowed,
		/** The most that our stream can hold without making the server drop messages. */
		fits: Math.min(allowed, leavingRoom(dropsAt - usedByOthers)),
		mayDrop: used + largestMessage > dropsAt,
	};
}
