import {AckPolicy, DeliverPolicy, type JsMsg} from '@nats-io/jetstream';
import {maxPayloadOf} from '../../library/connection/delivery.js';
import {ConnectionState} from '../../library/connection/state.js';
import {explained, explainJetStream, NoAnswer} from './problems.js';
import type {KeptStream} from './stream.js';

const batchBytes = 8 * 1024 * 1024;
const troubles = ['heartbeats_missed', 'consumer_deleted', 'consumer_not_found', 'stream_not_found', 'no_responders'];

type Reading = {
	readonly subject: string;
	readonly fromSequence: number;
	readonly signal?: AbortSignal;
	/** Each of these two returns false to end the reading. */
	onMessage(message: JsMsg): boolean;
	onCaughtUp(): boolean;
};

/** Reads a subject's messages in order, and then follows it. Rejects at the first sign that one could be skipped. */
export async function read(
	stream: KeptStream,
	{subject, fromSequence, signal, onMessage, onCaughtUp}: Reading,
): Promise<void> {
	const {nc, manager, names} = stream;
	const info = await explained(
		manager.consumers.add(names.stream, {
			name: crypto.randomUUID(),
			filter_subject: subject,
			deliver_policy: DeliverPolicy.StartSequence,
			opt_start_seq: fromSequence,
			ack_policy: AckPolicy.None,
			mem_storage: true,
			num_replicas: 1,
			inactive_threshold: 30e9,
		}),
	);
	const consumer = manager.jetstream().consumers.getConsumerFromInfo(info);
	const cleanups: (() => unknown)[] = [() => void consumer.delete().catch(() => {})];
	try {
		await new Promise<void>((resolve, reject) => {
			let delivered = 0;
			let isOver = false;
			const finish = (error?: unknown): void => {
				isOver = true;
				if (error) reject(explainJetStream(error));
				else resolve();
			};

			if (signal?.aborted || (info.num_pending === 0 && !onCaughtUp())) return finish();
			const onAbort = (): void => finish();
			signal?.addEventListener('abort', onAbort);
			cleanups.push(
				() => signal?.removeEventListener('abort', onAbort),
				ConnectionState.of(nc).on(event => {
					if (event.type === 'down') finish(new NoAnswer('the connection broke'));
					if (event.type === 'denied' && event.subject.includes(info.name)) finish(event);
				}),
			);
			const callback = (message: JsMsg): void => {
				if (isOver) return;
				if (message.info.deliverySequence !== ++delivered) finish(new NoAnswer('a message was skipped'));
				else if (!onMessage(message) || (message.info.pending === 0 && !onCaughtUp())) finish();
			};

			const options = {
				callback,
				max_bytes: Math.max(batchBytes, 2 * maxPayloadOf(nc)),
				expires: 10_000,
				idle_heartbeat: 2000,
			};
			consumer.consume(options).then(async messages => {
				if (isOver) return messages.stop();
				cleanups.unshift(() => messages.stop());
				for await (const {type} of messages.status()) if (troubles.includes(type)) finish(new NoAnswer(type));
			}, finish);
		});
	} finally {
		for (const cleanup of cleanups) cleanup();
	}
}

/** What a subject holds now. */
export const readStored = (stream: KeptStream, subject: string, take: (message: JsMsg) => void): Promise<void> =>
	read(stream, {subject, fromSequence: 1, onMessage: message => take(message) ?? true, onCaughtUp: () => false});
