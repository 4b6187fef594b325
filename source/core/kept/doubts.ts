// Only for agents that send no checkpoint. Their kept reply counts as whole unless one of these signs casts doubt on it.
import {DiscardPolicy, type StreamInfo} from '@nats-io/jetstream';
import {type Message, request} from '../../library/connection/messages.js';
import {ConnectionState} from '../../library/connection/state.js';
import {decodeChunk} from '../../library/protocol/chunks.js';
import {isObject, parseObject, toBytes} from '../../library/protocol/json.js';
import {explained} from './problems.js';
import {hasStart, type KeptCall, type Tally} from './records.js';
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

const isJetStreamHeader = (name: string): boolean => /^Nats-(?!Service-Error)/i.test(name);

/** Watches a reply being read from the stream, for signs that the stream does not hold all of it. */
export class Doubts {
	#hasOutput = false;
	#hasHeaders = false;
	/** The stream's last sequence and the connection's count of outages, when reading began. */
	#begun = {lastSequence: 0, outages: 0};
	/** The messages since then that were heard directly, and have not been read from the stream. */
	#unread = 0;
	#hadStartWhenCaughtUp?: Promise<boolean>;

	constructor(
		private readonly stream: KeptStream,
		private readonly call: KeptCall,
	) {}

	async begin(): Promise<StreamInfo> {
		const {outages} = ConnectionState.of(this.stream.nc);
		this.#unread = 0;
		const info = await this.stream.info();
		this.#begun = {lastSequence: info.state.last_seq, outages};
		return info;
	}

	onHeard(): void {
		this.#unread++;
	}

	onRead(message: Message, sequence: number): void {
		if (sequence > this.#begun.lastSequence) this.#unread--;
		this.#hasOutput ||= decodeChunk(message).type === 'response';
		if (message.headers) this.#hasHeaders ||= Object.keys(message.headers).some(isJetStreamHeader);
	}

	onCaughtUp(): void {
		this.#hadStartWhenCaughtUp ??= this.stream.info().then(
			info => hasStart(info, this.call),
			() => false,
		);
	}

	/** Why messages may be missing from a reply that was read to its terminator. */
	async find(stored: Tally): Promise<string | undefined> {
		const {stream, call} = this;
		const {witnessed = []} = call;
		if (witnessed.includes(stored.value)) return undefined;
		if (witnessed.some(tally => Number.parseInt(tally, 10) >= stored.count)) {
			return 'The stream does not hold the reply that its caller heard';
		}

		if (this.#hasHeaders) return 'The agent sent headers that can make JetStream drop messages';
		if (!this.#hasOutput) return 'The stream holds no output for this reply';
		const info = await stream.info();
		if (!call.epoch || call.epoch !== (await epochOf(stream, info)) || info.created !== call.streamCreated) {
			return 'The server that keeps this reply may have been down or full for some of it';
		}

		if (!hasStart(info, call) && !(await this.#hasKeptUp())) return 'The stream overflowed while this reply was read';
		// A later reader could not otherwise tell that a restart came after the end.
		await stream.note(call.id, {type: 'whole', tally: stored.value});
		return undefined;
	}

	/** An overflow costs nothing if we had caught up before it, and have since read all that we heard. */
	async #hasKeptUp(): Promise<boolean> {
		const wasConnected = this.#begun.outages === ConnectionState.of(this.stream.nc).outages;
		return wasConnected && this.#unread === 0 && (await this.#hadStartWhenCaughtUp) === true;
	}
}
