// Only for agents that send no checkpoint. Their kept reply counts as whole unless one of these signs casts doubt on it.
import {DiscardPolicy, type StreamInfo} from '@nats-io/jetstream';
import {request} from '../../library/connection/messages.js';
import {isObject, parseObject, toBytes} from '../../library/protocol/json.js';
import {explained} from './problems.js';
import type {KeptCall, Tally} from './records.js';
import {roomIn} from './room.js';
import type {KeptStream} from './stream.js';

/** The ID of the server with this name, which changes each time that it starts. */
async function serverId({nc}: KeptStream, name: string | undefined): Promise<string | undefined> {
	if (name === nc.info?.server_name) return nc.info?.server_id;
	const data = toBytes(JSON.stringify({server_name: name, exact_match: true, include_unused: true}));
	const reply = await request(nc, '$SYS.REQ.ACCOUNT.PING.STATZ', {data, timeoutMs: 500}).catch(() => undefined);
	const server = reply && parseObject(reply.data)?.server;
	return isObject(server) && server.name === name && typeof server.id === 'string' ? server.id : undefined;
}

/**
 * An ID for the current run of the server that writes the stream. If it is the same before and after a reply, the
 * stream was there to store all of that reply. There is none if the run cannot be identified, or if the stream's rules
 * or a full account could drop messages.
 */
export async function epochOf(stream: KeptStream, {cluster, config}: StreamInfo): Promise<string | undefined> {
	const mayDrop = config.discard !== DiscardPolicy.Old || config.max_msgs_per_subject > 0 || config.max_msg_size > 0;
	if (mayDrop || (cluster?.name && !cluster.leader)) return undefined;
	const {leader = stream.nc.info?.server_name, leader_since: since = ''} = (cluster ?? {}) as Record<string, string>;
	const [id, account] = await Promise.all([serverId(stream, leader), explained(stream.manager.getAccountInfo())]);
	return id && !roomIn(stream.nc, account, config.num_replicas).mayDrop ? id + since : undefined;
}

/**
 * How many messages the agent has sent: those that the stream held when reading began, plus those heard since. It is a
 * range, since one heard while the stream was counting may be in both, and any number can go unheard in an outage.
 */
export type Due = {least: number; most: number};

const notAsHeard = 'The stream does not hold the reply that its caller heard';

/** Why messages may be missing from a reply that was read from the stream to its terminator. */
export async function doubtAbout(stream: KeptStream, call: KeptCall, read: Tally, due: Due) {
	const {witnessed = []} = call;
	if (witnessed.includes(read.value)) return undefined;
	if (call.isShort || witnessed.some(tally => Number.parseInt(tally, 10) >= read.count)) return notAsHeard;
	if (read.hasJetStreamHeaders) return 'The agent sent headers that can make JetStream drop messages';
	if (!read.hasOutput) return 'The stream holds no output for this reply';
	const {info, hasStart, count} = await stream.holding(call);
	if (!call.epoch || call.epoch !== (await epochOf(stream, info))) {
		return 'The server that keeps this reply may have been down or full for some of it';
	}

	if (!hasStart && read.count < due.most) return 'The stream overflowed while this reply was read';
	// The stream's count includes anything that the agent sent after its terminator.
	if (Math.max(read.count, count) < due.least) {
		await stream.note(call.id, {type: 'short'});
		return notAsHeard;
	}

	// A later reader could not otherwise tell that a restart came after the end.
	await stream.note(call.id, {type: 'whole', tally: read.value});
	return undefined;
}
