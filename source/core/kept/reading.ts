import {addAbortListener} from 'node:events';
import {AckPolicy, DeliverPolicy, type JsMsg} from '@nats-io/jetstream';
import {maxPayloadOf} from '../../library/connection/delivery.js';
import {ConnectionState} from '../../library/connection/state.js';
import {explainJetStream, NoAnswer, retrying} from './problems.js';
import type {KeptStream} from './stream.js';

const batchBytes = 8 * 1024 * 1024;
/** An account may have few consumers, so one that has caught up is given back after this much silence, or this long. */
const quietMs = 1000;
const leaseMs = 10_000;
/** A reader that has caught up leaves before the first heartbeat, so one means that the messages still due are gone. */
const troubles = ['heartbeat', 'heartbeats_missed', 'consumer_deleted', 'no_responders'];

type Selection = {
	readonly subject: string;
	/** A place in the stream, or the latest message of each subject that matches. */
	readonly from?: number | 'last';
	/** Leaves the payloads out. Each message then has its size in the header `Nats-Msg-Size`. */
	readonly isHeadersOnly?: boolean;
};

type Reading = Selection & {
	readonly signal?: AbortSignal;
	/** Each of these two returns false to end the reading, or throws to fail it. */
	onMessage(message: JsMsg): unknown;
	onCaughtUp(): boolean;
};

/**
 * Reads a subject's messages in order, and follows it for a while. Rejects at the first sign that one could be skipped.
 * All reading goes through a consumer, since the answer to a request for one message is in base64 and can exceed
 * `max_payload`, which makes a leaf node drop its link.
 */
export async function read(stream: KeptStream, reading: Reading): Promise<void> {
	const {subject, from = 1, isHeadersOnly, signal, onMessage, onCaughtUp} = reading;
	const info = await stream.addConsumer({
		name: crypto.randomUUID(),
		filter_subject: subject,
		...(from === 'last'
			? {deliver_policy: DeliverPolicy.LastPerSubject}
			: {deliver_policy: DeliverPolicy.StartSequence, opt_start_seq: from}),
		headers_only: isHeadersOnly,
		ack_policy: AckPolicy.None,
		mem_storage: true,
		inactive_threshold: 10e9,
	});
	const consumer = stream.manager.jetstream().consumers.getConsumerFromInfo(info);
	const leaseEndsAt = performance.now() + leaseMs;
	// Of the latest message of each subject, a server skips any that does not fit the bytes that a pull has left.
	const batch = from === 'last' ? {max_messages: 100} : {max_bytes: Math.max(batchBytes, 2 * maxPayloadOf(stream.nc))};
	let delivered = 0;
	let isCaughtUp = false;
	const onProgress = (pending: number): void => {
		isCaughtUp = pending === 0;
		if (!isCaughtUp) return;
		if (!onCaughtUp() || performance.now() > leaseEndsAt) messages.stop();
		else quiet.refresh();
	};

	const callback = (message: JsMsg): void => {
		if (message.info.deliverySequence !== ++delivered) throw new NoAnswer('a message was skipped');
		if (onMessage(message) === false) messages.stop();
		else onProgress(message.info.pending);
	};

	const messages = await consumer.consume({callback, ...batch, expires: 5000, idle_heartbeat: 2000});
	const statuses = messages.status();
	const quiet = setTimeout(() => isCaughtUp && messages.stop(), quietMs);
	const onAbort = signal && addAbortListener(signal, () => messages.stop());
	const unwatch = ConnectionState.of(stream.nc).on(event => {
		if (event.type === 'down') messages.stop(new NoAnswer('the connection broke'));
		if (event.type === 'denied' && event.subject.includes(info.name)) messages.stop(explainJetStream(event));
	});
	try {
		onProgress(info.num_pending);
		for await (const {type} of statuses) if (troubles.includes(type)) messages.stop(new NoAnswer(type));
		const error = await messages.closed();
		if (error) throw explainJetStream(error);
		if (stream.nc.isClosed()) throw new NoAnswer('the connection was closed');
	} finally {
		clearTimeout(quiet);
		onAbort?.[Symbol.dispose]();
		unwatch();
		messages.stop();
		consumer.delete().catch(() => {});
	}
}

/** Reads what the stream holds now. It may have to start over, so `take` may see a message twice. */
export const readStored = (stream: KeptStream, selection: Selection, take: (message: JsMsg) => void): Promise<void> =>
	retrying(stream.nc, () => read(stream, {...selection, onMessage: take, onCaughtUp: () => false}), {isBrief: true});
