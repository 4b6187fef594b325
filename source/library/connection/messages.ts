import {createInbox, headers, type Msg, type MsgHdrs, type NatsConnection} from '@nats-io/transport-node';
import {inboxPrefixOf} from '../nats-internals/private-fields.js';
import {Failure} from '../protocol/failure.js';
import {denial} from './denial.js';
import {spellingOf} from './dialled.js';
import {explainOn, isSubscriptionLimit} from './explain.js';
import {ConnectionState, callApart} from './state.js';

export type Headers = Readonly<Record<string, readonly string[]>>;

/** A message as plain data. */
export type Message = {
	readonly subject: string;
	readonly reply?: string;
	readonly data: Uint8Array;
	readonly headers?: Headers;
	/** The server's word that nobody listens on the subject that we published to. */
	readonly isNoResponders: boolean;
};

export function readMessage(message: Pick<Msg, 'subject' | 'reply' | 'data' | 'headers'>): Message {
	const {subject, reply, data} = message;
	try {
		const found = message.headers;
		const isNoResponders = found?.code === 503 && data.length === 0;
		return {subject, reply, data, headers: found && Object.fromEntries(found), isNoResponders};
	} catch {
		// nats.js throws on a header name that it would not write itself.
		return {subject, reply, data, headers: {}, isNoResponders: false};
	}
}

export function toNatsHeaders(values: Readonly<Record<string, string>>): MsgHdrs {
	const result = headers();
	for (const [name, value] of Object.entries(values)) result.set(name, value);
	return result;
}

export const newInbox = (nc: NatsConnection): string => createInbox(inboxPrefixOf(nc));

export const disconnected = (): Failure =>
	new Failure(
		'unreachable',
		'Not connected to the server, so nothing was sent. Try again once it is back.',
		'disconnected',
	);

/** A server does not say which subscription was one too many, so each that it has not yet confirmed takes the blame. */
function watchForLimit(nc: NatsConnection, onRefused: (failure: Failure) => void): () => void {
	const state = ConnectionState.of(nc);
	const unwatch = state.on(event => {
		if (event.type !== 'error' || !isSubscriptionLimit(event.error)) return;
		unwatch();
		onRefused(explainOn(nc, event.error));
	});
	// The ping goes behind whatever else this turn sends.
	queueMicrotask(() => void state.settle().then(unwatch));
	return unwatch;
}

/** Subscribes with a callback, which stalls the event loop less than an iterator. Returns the way to stop. */
export function listen(
	nc: NatsConnection,
	subject: string,
	onMessage: (message: Message) => void,
	onDenied?: (failure: Failure) => void,
): () => void {
	const subscription = nc.subscribe(subject, {
		callback(error, message) {
			if (!error) return callApart(onMessage, readMessage(message));
			const isInbox = subject.startsWith(`${inboxPrefixOf(nc) ?? '_INBOX'}.`);
			onDenied?.(denial('subscription', subject, {spell: spellingOf(nc), isInbox}));
		},
	});
	const unwatch = onDenied && watchForLimit(nc, onDenied);
	return () => {
		subscription.unsubscribe();
		unwatch?.();
	};
}

type Outgoing = {
	readonly data?: Uint8Array;
	readonly headers?: Readonly<Record<string, string>>;
	/** The subject for replies. The default is a new inbox. */
	readonly reply?: string;
};

/** Publishes with a private reply subject, and hears what comes back until the returned function is called. */
export function exchange(
	nc: NatsConnection,
	subject: string,
	outgoing: Outgoing,
	onMessage: (message: Message) => void,
	onDenied: (failure: Failure) => void,
): () => void {
	const state = ConnectionState.of(nc);
	if (!state.canSend) throw disconnected();
	const {reply = newInbox(nc)} = outgoing;
	const unsubscribe = listen(nc, reply, onMessage, onDenied);
	const unwatch = state.on(event => {
		const isOurs = event.type === 'denied' && event.operation === 'publish' && event.subject === subject;
		if (isOurs) onDenied(denial('publish', subject));
	});
	const stop = (): void => {
		unsubscribe();
		unwatch();
	};

	try {
		nc.publish(subject, outgoing.data, {reply, headers: outgoing.headers && toNatsHeaders(outgoing.headers)});
	} catch (error) {
		stop();
		throw error;
	}

	return stop;
}

/** One reply, which may be a no-responders status, or nothing in time. Rejects if denied or disconnected. */
export function request(
	nc: NatsConnection,
	subject: string,
	options: Outgoing & {readonly timeoutMs: number},
): Promise<Message | undefined> {
	return new Promise((resolve, reject) => {
		const finish = (result?: Message | Failure): void => {
			clearTimeout(timer);
			stop();
			if (result instanceof Failure) reject(result);
			else resolve(result);
		};

		const stop = exchange(nc, subject, options, finish, finish);
		const timer = setTimeout(finish, options.timeoutMs);
	});
}
