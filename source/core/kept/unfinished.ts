// What a console asks of the stream as a whole: which calls to take up, and on a private bus, which to let go of.
import type {Connection} from '../../library/connection/connect.js';
import {findStarts, listCalls, type StoredStart} from './list.js';
import type {KeptSettings} from './setting.js';
import {KeptStream} from './stream.js';

/** The calls that are open, oldest first. A private stream holds only what history lacks, so there it is all of them. */
export async function findUnfinished(nc: Connection, settings: KeptSettings): Promise<StoredStart[]> {
	const stream = await KeptStream.open(nc, settings);
	return settings.isPrivate ? findStarts(stream) : (await listCalls(stream, 0)).calls;
}

export async function purgeCall(nc: Connection, settings: KeptSettings, id: string): Promise<void> {
	await (await KeptStream.open(nc, settings)).purge(id);
}

/** Deletes the calls to an address, and whatever an agent has sent for a call that was deleted before it ended. */
export async function purgeCallsTo(nc: Connection, settings: KeptSettings, address: string): Promise<void> {
	const stream = await KeptStream.open(nc, settings);
	const ids = await stream.callIds();
	const others = new Set((await findStarts(stream)).flatMap(call => (call.address === address ? [] : call.id)));
	for (const id of ids) if (!others.has(id)) await stream.purge(id);
}
