import {
	type ConsumerConfig,
	type ConsumerInfo,
	DiscardPolicy,
	type JetStreamManager,
	jetstreamManager,
	type StreamInfo,
} from '@nats-io/jetstream';
import type {Connection} from '../../library/connection/connect.js';
import {Failure} from '../../library/protocol/failure.js';
import {describeSize} from '../../library/protocol/sizes.js';
import {isPrefix} from '../../library/protocol/subjects.js';
import {explained, explainJetStream, isNoSuchTier, NoStorage, NoStream} from './problems.js';
import {encodeNote, type KeptCall, type Note} from './records.js';
import {fewestReplicas, roomIn} from './room.js';
import {type KeptNames, type KeptSettings, keptNames} from './setting.js';

const timeout = 3000;
const defaultAgeMs = 7 * 86_400_000;
const defaultMaxBytes = 1024 ** 3;
const leastMaxBytes = 64 * 1024;

export type Limits = {readonly forMs?: number; readonly maxBytes?: number; readonly replicas?: number};

/** What is stored for a call: its start, the agent's messages, and our notes on them. */
type SubjectKind = 'call' | 'reply' | 'note';

const configFor = ({forMs, maxBytes, replicas}: Limits) => ({
	...(forMs && {max_age: forMs * 1e6, duplicate_window: Math.min(forMs, 120_000) * 1e6}),
	...(maxBytes && {max_bytes: maxBytes}),
	...(replicas && {num_replicas: replicas}),
});

/** One login's stream of replies. */
export class KeptStream {
	static async open(nc: Connection, settings: KeptSettings): Promise<KeptStream> {
		const {jsDomain, jsApiPrefix = '$JS.API'} = settings;
		const apiPrefix = jsDomain ? `$JS.${jsDomain}.API` : jsApiPrefix.replace(/\.$/, '');
		if (!isPrefix(apiPrefix)) {
			throw new Failure('invalid', 'A JetStream domain or API prefix cannot hold spaces or wildcards.');
		}

		return new KeptStream(nc, await jetstreamManager(nc, {checkAPI: false, timeout, apiPrefix}), keptNames(settings));
	}

	#consumerReplicas = 1;

	private constructor(
		readonly nc: Connection,
		readonly manager: JetStreamManager,
		readonly names: KeptNames,
	) {}

	subject(callId: string, kind: SubjectKind): string {
		return `${this.names.prefix}.${callId}.${kind}`;
	}

	/** Throws unless the stream exists and captures this connection's subjects. It counts `subject`'s messages too. */
	async info(subject?: string): Promise<StreamInfo> {
		const options = subject === undefined ? undefined : {subjects_filter: subject};
		const info = await explained(this.manager.streams.info(this.names.stream, options));
		if (info.config.subjects?.includes(`${this.names.prefix}.>`)) return info;
		throw new Failure(
			'invalid',
			'Replies are kept under another inbox prefix. Use that one, or start afresh with keep off and keep on.',
		);
	}

	/**
	 * How many messages of a call's reply the stream holds, and whether it still has the call's start. The oldest messages
	 * go first, so while the start is there, all that was stored after it is too.
	 */
	async holding({id, sequence}: Pick<KeptCall, 'id' | 'sequence'>) {
		const info = await this.info(`${this.names.prefix}.${id}.*`);
		const countOf = (kind: SubjectKind): number => info.state.subjects?.[this.subject(id, kind)] ?? 0;
		return {info, count: countOf('reply'), hasStart: countOf('call') > 0 && info.state.first_seq <= sequence};
	}

	/** Makes the stream, or changes the limits that are given. `isLowered` is set if less room fitted than was wanted. */
	async ensure(limits: Limits): Promise<{info: StreamInfo; isLowered: boolean}> {
		if ((limits.maxBytes ?? leastMaxBytes) < leastMaxBytes) {
			throw new Failure('invalid', `--max must be ${describeSize(leastMaxBytes)} or more. Give a unit, as in 500MB.`);
		}

		const existing = await this.info().catch((error: unknown) => {
			if (!(error instanceof NoStream)) throw error;
		});
		if (existing && Object.keys(configFor(limits)).length === 0) return {info: existing, isLowered: false};
		// A lone server refuses more replicas for a new stream, but claims to have made them for one that exists.
		if (existing && !existing.cluster?.name && (limits.replicas ?? 1) > 1) {
			throw new Failure('invalid', 'This server is in no cluster, so it keeps one copy. Leave --replicas out.');
		}

		const account = await explained(this.manager.getAccountInfo());
		const replicas = limits.replicas ?? existing?.config.num_replicas ?? fewestReplicas(account);
		const {allowed, fits} = roomIn(this.nc, account, replicas, existing || undefined);
		const wanted = limits.maxBytes ?? (existing ? undefined : defaultMaxBytes);
		if (wanted && fits === 0) throw new NoStorage('the account has no storage left');
		if ((limits.maxBytes ?? 0) > allowed) {
			const most = `at most ${describeSize(fits)} here`;
			throw new Failure('invalid', `A full account drops messages, so --max must leave room for one: ${most}.`);
		}

		const fitted = {...limits, replicas, maxBytes: wanted && Math.min(wanted, fits)};
		const info = existing
			? await explained(this.manager.streams.update(this.names.stream, configFor(fitted)))
			: await this.#create(fitted, {mayShrink: limits.maxBytes === undefined});
		return {info, isLowered: info.config.max_bytes < (wanted ?? 0)};
	}

	/** Makes a private bus's stream, unless it is there. It has no limits, since calls leave it once history has them. */
	async ensureUnlimited(): Promise<void> {
		const {stream: name, prefix} = this.names;
		await explained(this.manager.streams.add({name, subjects: [`${prefix}.>`]}));
	}

	/** The IDs of the calls of which it holds anything. */
	async callIds(kind: SubjectKind | '*' = '*'): Promise<string[]> {
		const {state} = await this.info(`${this.names.prefix}.*.${kind}`);
		return [...new Set(Object.keys(state.subjects ?? {}).flatMap(subject => subject.split('.').at(-2) ?? []))];
	}

	async purge(callId: string): Promise<void> {
		await explained(this.manager.streams.purge(this.names.stream, {filter: `${this.names.prefix}.${callId}.*`}));
	}

	async delete(): Promise<void> {
		await explained(this.manager.streams.delete(this.names.stream));
	}

	/** Resolves with the message's place in the stream, once it is stored. */
	async store(callId: string, kind: SubjectKind, record: string): Promise<number> {
		const stored = this.manager.jetstream().publish(this.subject(callId, kind), record, {timeout});
		return (await explained(stored)).seq;
	}

	/** One replica is the quickest to make, but an account with tiers may allow only as many as the stream has. */
	async addConsumer(config: Partial<ConsumerConfig>): Promise<ConsumerInfo> {
		const replicas = this.#consumerReplicas;
		try {
			return await this.manager.consumers.add(this.names.stream, {...config, num_replicas: replicas});
		} catch (error) {
			if (isNoSuchTier(error)) this.#consumerReplicas = (await this.info()).config.num_replicas;
			if (this.#consumerReplicas === replicas) throw explainJetStream(error);
			return this.addConsumer(config);
		}
	}

	/** Never rejects, since a reply must not fail for want of a note. */
	async note(callId: string, note: Note): Promise<void> {
		await this.store(callId, 'note', encodeNote(note)).catch(() => {});
	}

	/** A server does not tell its own free space to an account, so it is found by asking for less and less. */
	async #create(limits: Limits, {mayShrink}: {mayShrink: boolean}): Promise<StreamInfo> {
		const {stream: name, prefix} = this.names;
		// `holding` relies on the stream losing only its oldest messages.
		const rules = {discard: DiscardPolicy.Old, deny_delete: true};
		const config = configFor({...limits, forMs: limits.forMs ?? defaultAgeMs});
		try {
			return await explained(this.manager.streams.add({name, subjects: [`${prefix}.>`], ...rules, ...config}));
		} catch (error) {
			const maxBytes = Math.floor((limits.maxBytes ?? 0) / 2);
			if (!(error instanceof NoStorage && mayShrink && maxBytes >= leastMaxBytes)) throw error;
			return this.#create({...limits, maxBytes}, {mayShrink});
		}
	}
}
