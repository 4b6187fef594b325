import {setTimeout as sleep} from 'node:timers/promises';
import {AckPolicy, type ConsumerConfig, DeliverPolicy, type JsMsg} from '@nats-io/jetstream';
import {maxPayloadOf} from '../../library/connection/delivery.js';
import {ConnectionState} from '../../library/connection/state.js';
import {explainJetStream, NoAnswer} from './problems.js';
import type {KeptStream} from './stream.js';

export const retryMs = 250;
const batchBytes = 8 * 1024 * 1024;
/** An account may have few consumers, so one that has caught up is given back after this much silence, or this long. */
const quietMs = 1000;
const leaseMs = 10_000;
const troubles = ['heartbeats_missed', 'consumer_deleted', 'consumer_not_found', 'stream_not_found', 'no_responders'];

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

const configFor = ({subject, from = 1, isHeadersOnly}: Selection): Partial<ConsumerConfig> => ({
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

/**
 * Reads a subject's messages in order, and follows it for a while. Rejects at the first sign that one could be skipped.
 * All reading goes through a consumer, since the answer to a request for one message is in base64 and can exceed
 * `max_payload`, which makes a leaf node drop its link.
 */
export async function read(stream: KeptStream, reading: Reading): Promise<void> {
	const {nc, manager} = stream;
	const {signal, onMessage, onCaughtUp} = reading;
	const info = await stream.addConsumer(configFor(reading));
	const consumer = manager.jetstream().consumers.getConsumerFromInfo(info);
	const leaseEndsAt = performance.now() + leaseMs;
	const cleanups: (() => unknown)[] = [() => void consumer.delete().catch(() => {})];
	try {
		await new Promise<void>((resolve, reject) => {
			let delivered = 0;
			let isOver = false;
			let isCaughtUp = false;
			const finish = (error?: unknown): void => {
				isOver = true;
				if (error) reject(explainJetStream(error));
				else resolve();
			};

			const quiet = setTimeout(() => isCaughtUp && finish(), quietMs);
			const catchUp = (): void => {
				if (!onCaughtUp() || performance.now() > leaseEndsAt) finish();
				else quiet.refresh();
			};

			const onAbort = (): void => finish();
			signal?.addEventListener('abort', onAbort);
			cleanups.push(
				() => clearTimeout(quiet),
				() => signal?.removeEventListener('abort', onAbort),
				ConnectionState.of(nc).on(event => {
					if (event.type === 'down') finish(new NoAnswer('the connection broke'));
					if (event.type === 'denied' && event.subject.includes(info.name)) finish(event);
				}),
			);
			isCaughtUp = info.num_pending === 0;
			if (signal?.aborted) finish();
			else if (isCaughtUp) catchUp();
			if (isOver) return;

			const callback = (message: JsMsg): void => {
				if (isOver) return;
				try {
					isCaughtUp = message.info.pending === 0;
					if (message.info.deliverySequence !== ++delivered) finish(new NoAnswer('a message was skipped'));
					else if (onMessage(message) === false) finish();
					else if (isCaughtUp) catchUp();
				} catch (error) {
					finish(error);
				}
			};

			const maxBytes = Math.max(batchBytes, 2 * maxPayloadOf(nc));
			consumer.consume({callback, max_bytes: maxBytes, expires: 5000, idle_heartbeat: 2000}).then(async messages => {
				if (isOver) return messages.stop();
				cleanups.unshift(() => messages.stop());
				for await (const {type} of messages.status()) if (troubles.includes(type)) finish(new NoAnswer(type));
			}, finish);
		});
	} finally {
		for (const cleanup of cleanups) cleanup();
	}

	// Leaves a moment in which another reader can have the consumer.
	if (signal?.aborted === false && performance.now() > leaseEndsAt) await sleep(retryMs);
}

/**
 * Reads what the stream holds now. It starts over if the account has no consumer to spare, or if a cluster does not
 * route to a new one yet, so `take` may see a message twice.
 */
export async function readStored(stream: KeptStream, selection: Selection, take: (message: JsMsg) => void) {
	for (const giveUpAt = performance.now() + 3 * leaseMs; ; await sleep(retryMs / 5)) {
		try {
			return await read(stream, {...selection, onMessage: take, onCaughtUp: () => false});
		} catch (error) {
			if (!(error instanceof NoAnswer) || performance.now() > giveUpAt) throw error;
		}
	}
}
