import type {NatsConnection} from '@nats-io/transport-node';
import type {Failure} from '../protocol/failure.js';
import {exchange, listen, newInbox} from './messages.js';
import {ConnectionState} from './state.js';

/**
 * - `sent`: the server took it, and did not say that nobody listens. Nothing proves that it was read.
 * - `not delivered`: the server said that nobody listens.
 * - `unconfirmed`: the connection broke first, so it may or may not have arrived.
 */
export type Delivery = 'sent' | 'not delivered' | 'unconfirmed';

export const maxPayloadOf = (nc: NatsConnection): number => ConnectionState.of(nc).maxPayload;

/** Publishes a message that gets no reply, and learns what can be known of it. Rejects if denied or disconnected. */
export async function deliver(
	nc: NatsConnection,
	subject: string,
	data: Uint8Array,
	headers?: Readonly<Record<string, string>>,
): Promise<Delivery> {
	let isUnheard = false;
	let denied: Failure | undefined;
	const stop = exchange(
		nc,
		subject,
		{data, headers},
		message => {
			isUnheard ||= message.isNoResponders;
		},
		failure => {
			denied = failure;
		},
	);
	const isConfirmed = await ConnectionState.of(nc).settle();
	stop();
	if (denied) throw denied;
	if (isUnheard) return 'not delivered';
	return isConfirmed ? 'sent' : 'unconfirmed';
}

/** Why this connection cannot hear replies, if it cannot. */
export async function inboxFault(nc: NatsConnection): Promise<Failure | undefined> {
	let fault: Failure | undefined;
	const onDenied = (failure: Failure): void => {
		fault = failure;
	};

	const stop = listen(nc, newInbox(nc), () => {}, onDenied);
	await ConnectionState.of(nc).settle();
	stop();
	return fault;
}
