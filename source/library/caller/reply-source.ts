import type {NatsConnection} from '@nats-io/transport-node';
import {exchange, type Message} from '../connection/messages.js';
import {ConnectionState} from '../connection/state.js';
import {Failure} from '../protocol/failure.js';

export type ReplyListener = {
	onMessage(message: Message): void;
	/** Messages may be missing. The cause is a broken connection, unless another is given. */
	onGap(cause?: string): void;
	/** For a source that stores messages: while it is behind, the agent's silence or absence says nothing. */
	onBehind(isBehind: boolean): void;
	/** For a source that stores messages: the next one was stored this long after the request. */
	onStored(elapsedMs: number): void;
	onFailure(failure: Failure): void;
	/** Whether a checkpoint will settle if the reply is whole, so that the source need not look for losses. */
	hasAccount(): boolean;
};

/** Where a reply's messages come from. It starts when called, and returns the way to stop it. */
export type ReplySource = (listener: ReplyListener) => () => void;

export type WireRequest = {
	readonly subject: string;
	readonly reply: string;
	readonly data: Uint8Array;
	readonly headers?: Readonly<Record<string, string>>;
};

/** Publishes a request, and hears its reply on a subscription. Whatever is sent during an outage is lost. */
export const liveReply =
	(nc: NatsConnection, request: WireRequest): ReplySource =>
	({onMessage, onGap, onFailure}) => {
		const unsubscribe = exchange(nc, request.subject, request, onMessage, onFailure);
		const unwatch = ConnectionState.of(nc).on(({type}) => {
			if (type === 'down') onGap();
			if (type === 'closed') onFailure(new Failure('incomplete', 'The connection was closed mid-reply.'));
		});
		return () => {
			unsubscribe();
			unwatch();
		};
	};
