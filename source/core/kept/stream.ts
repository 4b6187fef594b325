import {
	DiscardPolicy,
	type JetStreamManager,
	jetstreamManager,
	type StoredMsg,
	type StreamInfo,
} from '@nats-io/jetstream';
import type {Connection} from '../../library/connection/connect.js';
import {maxPayloadOf} from '../../library/connection/delivery.js';
import {request} from '../../library/connection/messages.js';
import {Failure} from '../../library/protocol/failure.js';
import {isObject, parseObject, toBytes} from '../../library/protocol/json.js';
import {describeSize} from '../../library/protocol/sizes.js';
import {explained, NoStream} from './problems.js';
import type {KeptNames} from './setting.js';

const timeout = 3000;

export type Limits = {readonly forMs?: number; readonly maxBytes?: number; readonly replicas?: number};

const defaults = {max_age: 7 * 86_400e9, max_bytes: 1024 ** 3};

/** What is stored for a call: its start, the agent's messages, and our notes on them. */
export type Part = 'call' | 'reply' | 'note';

/** One login's stream of replies. */
export class KeptStream {
	static async open(nc: Connection, names: KeptNames): Promise<KeptStream> {
		return new KeptStream(nc, await jetstreamManager(nc, {checkAPI: false, timeout}), names);
	}

	private constructor(
		readonly nc: Connection,
		readonly manager: JetStreamManager,
		readonly names: KeptNames,
	) {}

	subject(callId: string, part: Part): string {
		return `${this.names.prefix}.${callId}.${part}`;
	}

	/** Throws unless it exists, and captures this connection's subjects. */
	async info(): Promise<StreamInfo> {
		const info = await explained(this.manager.streams.info(this.names.stream));
		if (info.config.subjects?.includes(`${this.names.prefix}.>`)) return info;
		throw new Failure(
			'invalid',
			'Replies are kept under another inbox prefix. Use that one, or start afresh with keep off and keep on.',
		);
	}

	/** Makes the stream, or changes the limits that are given. With none, one that exists is only looked at. */
	async ensure({forMs, maxBytes, replicas}: Limits): Promise<StreamInfo> {
		const {streams} = this.manager;
		const given = {
			...(forMs && {max_age: forMs * 1e6, duplicate_window: Math.min(forMs, 120_000) * 1e6}),
			...(maxBytes && {max_bytes: maxBytes}),
			...(replicas && {num_replicas: replicas}),
		};
		const {limit} = maxBytes ? await this.#quota(replicas ?? 1) : {limit: 0};
		if (maxBytes && maxBytes * (replicas ?? 1) > limit) {
			const most = describeSize(Math.max(0, limit / (replicas ?? 1)));
			throw new Failure(
				'invalid',
				`A full account drops messages, so --max must leave room for one: at most ${most} here.`,
			);
		}

		try {
			const info = await this.info();
			return Object.keys(given).length === 0 ? info : await explained(streams.update(this.names.stream, given));
		} catch (error) {
			if (!(error instanceof NoStream)) throw error;
		}

		// The oldest go first, and only they. So while a call's start is there, all that was stored after it is too.
		const rules = {discard: DiscardPolicy.Old, deny_delete: true};
		return explained(
			streams.add({name: this.names.stream, subjects: [`${this.names.prefix}.>`], ...rules, ...defaults, ...given}),
		);
	}

	async delete(): Promise<void> {
		await explained(this.manager.streams.delete(this.names.stream));
	}

	/** Resolves with the message's place in the stream, once it is stored. */
	async store(callId: string, part: Part, record: string): Promise<number> {
		const stored = this.manager.jetstream().publish(this.subject(callId, part), record, {timeout});
		return (await explained(stored)).seq;
	}

	async get(which: 'first' | 'last', callId: string, part: Part): Promise<StoredMsg | undefined> {
		const subject = this.subject(callId, part);
		const query = which === 'last' ? {last_by_subj: subject} : {seq: 1, next_by_subj: subject};
		return (await explained(this.manager.streams.getMessage(this.names.stream, query))) ?? undefined;
	}

	/**
	 * Names the run of the server that writes the stream. While it stays the same, nothing sent there was dropped.
	 * Nothing if it cannot be told, or if the stream's rules or a full account could drop messages.
	 */
	async epoch({cluster, config}: StreamInfo): Promise<string | undefined> {
		const mayDrop = config.discard !== DiscardPolicy.Old || config.max_msgs_per_subject > 0 || config.max_msg_size > 0;
		const {server_name: here, server_id: id} = this.nc.info ?? {};
		const {leader = here, leader_since: since = ''} = (cluster ?? {}) as {leader?: string; leader_since?: string};
		if (mayDrop || (cluster?.name && !cluster.leader)) return undefined;
		const [leaderId, {limit, used}] = await Promise.all([
			leader === here ? id : this.#idOf(leader),
			this.#quota(config.num_replicas),
		]);
		return leaderId && used <= limit ? leaderId + since : undefined;
	}

	/** The account's storage. Past `limit`, a big message would be dropped while smaller ones are still taken. */
	async #quota(replicas: number): Promise<{limit: number; used: number}> {
		const account = await explained(this.manager.getAccountInfo());
		const {storage: used, limits} = account.tiers?.[`R${replicas}` as 'R1'] ?? account;
		const spare = (maxPayloadOf(this.nc) + 1024) * replicas;
		return {used, limit: limits.max_storage > 0 ? limits.max_storage - spare : Number.POSITIVE_INFINITY};
	}

	/** A server has a new ID each time it starts. */
	async #idOf(name: string | undefined): Promise<string | undefined> {
		const data = toBytes(JSON.stringify({server_name: name, exact_match: true, include_unused: true}));
		const reply = await request(this.nc, '$SYS.REQ.ACCOUNT.PING.STATZ', {data, timeoutMs: 500}).catch(() => undefined);
		const server = reply && parseObject(reply.data)?.server;
		return isObject(server) && server.name === name && typeof server.id === 'string' ? server.id : undefined;
	}
}
