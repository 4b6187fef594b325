// Only for agents that send no checkpoint. Their kept reply counts as whole unless one of these signs casts doubt on it.
import {DiscardPolicy, type StreamInfo} from '@nats-io/jetstream';
import {type Message, request} from '../../library/connection/messages.js';
import {decodeChunk} from '../../library/protocol/chunks.js';
import {isObject, parseObject, toBytes} from '../../library/protocol/json.js';
import {explained} from './problems.js';
import {Tally} from './records.js';
import {roomIn} from './room.js';
import type {KeptStream} from './stream.js';

/** A server has a new ID each time it starts. */
async function serverId({nc}: KeptStream, name: string | undefined): Promise<string | undefined> {
	if (name === nc.info?.server_name) return nc.info?.server_id;
	const data = toBytes(JSON.stringify({server_name: name, exact_match: true, include_unused: true}));
	const reply = await request(nc, '$SYS.REQ.ACCOUNT.PING.STATZ', {data, timeoutMs: 500}).catch(() => undefined);
	const server = reply && parseObject(reply.data)?.server;
	return isObject(server) && server.name === name && typeof server.id === 'string' ? server.id : undefined;
}

/**
 * Names the run of the server that writes the stream. While it stays the same, the stream was there to store messages.
 * Gives nothing if that cannot be told, or if the stream's rules or a full account could drop some.
 */
export async function epochOf(stream: KeptStream, {cluster, config}: StreamInfo): Promise<string | undefined> {
	const mayDrop = config.discard !== DiscardPolicy.Old || config.max_msgs_per_subject > 0 || config.max_msg_size > 0;
	if (mayDrop || (cluster?.name && !cluster.leader)) return undefined;
	const {leader = stream.nc.info?.server_name, leader_since: since = ''} = (cluster ?? {}) as Record<string, string>;
	const [id, account] = await Promise.all([serverId(stream, leader), explained(stream.manager.getAccountInfo())]);
	return id && !roomIn(stream.nc, account, config.num_replicas).mayDrop ? id + since : undefined;
}

const isJetStreamHeader = (name: string): boolean => /^Nats-(?!Service-Error)/i.test(name);

/** The tally of a reply as the stream holds it, with the signs that JetStream refused some of its messages. */
export class StoredTally extends Tally {
	#hasOutput = false;
	#hasHeaders = false;

	override add(message: Message): void {
		super.add(message);
		this.#hasOutput ||= decodeChunk(message).type === 'response';
		if (message.headers) this.#hasHeaders ||= Object.keys(message.headers).some(isJetStreamHeader);
	}

	/** Why messages may be missing, given the tallies of those who heard the reply to its end and none of which matches. */
	doubt(witnessed: readonly string[]): string | undefined {
		if (witnessed.some(tally => Number.parseInt(tally, 10) >= this.count)) {
			return 'The stream does not hold the reply that its caller heard';
		}

		if (this.#hasHeaders) return 'The agent sent headers that can make JetStream drop messages';
		return this.#hasOutput ? undefined : 'The stream holds no output for this reply';
	}
}
