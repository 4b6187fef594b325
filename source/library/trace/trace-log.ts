import {isDeepStrictEqual} from 'node:util';
import type {NatsConnection} from '@nats-io/transport-node';
import QuickLRU from 'quick-lru';
import * as v from 'valibot';
import {listen} from '../connection/messages.js';
import type {Sender} from '../identity/sender.js';
import {senderHeaderName} from '../identity/sender-header.js';
import type {Envelope} from '../protocol/envelope.js';
import {type JsonObject, toText} from '../protocol/json.js';
import {edgeIn, edgeSubject, publishEdge, type SignedRecord, verifyRecord} from './records.js';
import {fieldsOf, newEdge, threadOf} from './thread.js';

/** The latest threads that are sure to be remembered. Up to twice as many are. */
const maxThreads = 5000;
const maxLinks = 16;
const maxLength = 2048;

const bounded = v.pipe(v.string(), v.maxLength(maxLength));
const signedRecord = v.strictObject({record: bounded, header: bounded});
const passedOn = v.pipe(v.array(signedRecord), v.maxLength(maxLinks + 1));

/** The records that came with a request, from an agent that passed it on. */
export const recordsIn = ({extras: {trace_records}}: Envelope): SignedRecord[] | undefined =>
	v.is(passedOn, trace_records) ? trace_records : undefined;

/**
 * The keys of the callers that led to a request, from the first to the request's own verified sender. Anyone can claim
 * any parent, so all but the last are only claimed. It starts with `null` if what came before is unknown.
 */
export type Chain = readonly (string | null)[];

type Links = {readonly chain: Chain; readonly records: readonly SignedRecord[]};

const unknown: Links = {chain: [null], records: []};

/** Hears the trace records on a bus, in order to tell who is behind a request. */
export class TraceLog {
	readonly stop: () => void;
	readonly #records = new QuickLRU<string, SignedRecord | 'doubled'>({maxSize: maxThreads});
	#isDenied = false;

	constructor(private readonly nc: NatsConnection) {
		this.stop = listen(
			nc,
			edgeSubject,
			({data, headers}) => {
				const signed = {record: toText(data), header: headers?.[senderHeaderName]?.[0]};
				// A copy, since a header is a slice of the whole block of headers, and would keep that in memory.
				if (v.is(signedRecord, signed)) this.#add({...signed, header: Buffer.from(signed.header).toString()});
			},
			() => {
				this.#isDenied = true;
			},
		);
	}

	/** Nothing if the request is not traced, or if we know nothing because we may not listen. */
	chainOf(envelope: Envelope, sender: Sender): Chain | undefined {
		if (!threadOf(envelope)) return undefined;
		const {chain, records} = this.#linksOf(envelope, sender);
		return this.#isDenied && records.length === 0 ? undefined : chain;
	}

	/**
	 * Traces a request that we pass on to people, and gives the fields for its new envelope. They hold the chain's
	 * records, since a person who comes later has not heard them.
	 */
	async passOn(envelope: Envelope, sender: Sender): Promise<JsonObject> {
		const parent = threadOf(envelope);
		if (!parent) return {};
		const {records} = this.#linksOf(envelope, sender);
		const edge = newEdge(parent);
		const own = await publishEdge(this.nc, edge);
		return {...fieldsOf(edge), trace_records: own && [...records, own]};
	}

	/** A signature takes far longer to check than a record to store, so that waits until there is a rival or a reader. */
	#add(signed: SignedRecord): void {
		const threadId = edgeIn(signed.record)?.threadId;
		if (threadId === undefined) return;
		const earlier = this.#records.peek(threadId);
		if (earlier === undefined) this.#records.set(threadId, signed);
		else if (earlier !== 'doubled' && !isDeepStrictEqual(earlier, signed)) {
			const second = verifyRecord(signed);
			if (!second) return;
			// A request that is sent again has a second record, which says what the first did.
			const isDoubled = !isDeepStrictEqual(verifyRecord(earlier) ?? second, second);
			this.#records.set(threadId, isDoubled ? 'doubled' : signed);
		}
	}

	#linksOf(envelope: Envelope, sender: Sender): Links {
		const thread = threadOf(envelope);
		if (!thread || sender.trust !== 'verified') return unknown;
		for (const signed of recordsIn(envelope) ?? []) this.#add(signed);
		const chain: string[] = [];
		const records: SignedRecord[] = [];
		for (let id: string | null = thread.threadId; id !== null; ) {
			const signed = this.#records.get(id);
			if (typeof signed === 'object' && records.includes(signed)) return unknown;
			const edge = typeof signed === 'object' && records.length < maxLinks ? verifyRecord(signed) : undefined;
			// Only the root has no parent.
			const fits: boolean = edge?.rootId === thread.rootId && (edge.parentId === null) === (id === edge.rootId);
			if (typeof signed !== 'object' || !edge || !fits) return {chain: [null, ...chain], records};
			if (chain.length === 0 && edge.by !== sender.id.user) return unknown;
			chain.unshift(edge.by);
			records.unshift(signed);
			id = edge.parentId;
		}

		return {chain, records};
	}
}
