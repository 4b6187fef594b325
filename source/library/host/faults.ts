import type {NatsConnection} from '@nats-io/transport-node';
import QuickLRU from 'quick-lru';
import {denial, permissionForInbox} from '../connection/denial.js';
import {explainOn, isSubscriptionLimit} from '../connection/explain.js';
import {type ConnectionEvent, ConnectionState} from '../connection/state.js';
import {Failure} from '../protocol/failure.js';
import {isPublishable} from '../protocol/subjects.js';

/** The server repeats a denial for each message, and a refused login at each attempt. */
const repeatMs = 60_000;

type Options = {
	readonly nc: NatsConnection;
	readonly heartbeatSubject: string;
	isReplyingTo(subject: string): boolean;
	onFault(failure: Failure): void;
};

const replyDenied = (inbox: string): Failure =>
	new Failure('unreachable', `A caller got no reply. ${denial('publish', inbox, {isInbox: true}).message}`, 'denied');

/** Finds what keeps a host from working while it looks healthy. The connection may be shared, so not all news is ours. */
export class Faults {
	readonly stop: () => void;
	readonly #state: ConnectionState;
	readonly #inboxes = new QuickLRU<string, true>({maxSize: 64});
	readonly #told = new QuickLRU<string, true>({maxSize: 64, maxAge: repeatMs});

	constructor(private readonly options: Options) {
		this.#state = ConnectionState.of(options.nc);
		this.stop = this.#state.on(event => this.#onEvent(event));
	}

	/** A denial comes a moment after the reply, when its request may be over. */
	expectReplyTo(inbox: string): void {
		this.#inboxes.set(inbox, true);
	}

	#onEvent(event: ConnectionEvent): void {
		const {nc, heartbeatSubject, isReplyingTo} = this.options;
		if (event.type === 'up') this.#told.clear();
		// A login that ends while the connection is up may be renewed by the reconnect.
		if (event.type === 'error' && (!this.#state.isUp || isSubscriptionLimit(event.error))) {
			this.#tell(explainOn(nc, event.error));
		}

		if (event.type !== 'denied' || event.operation !== 'publish') return;
		const {subject} = event;
		if (subject === heartbeatSubject) this.#tell(denial('publish', subject));
		else if (isPublishable(subject) && (this.#inboxes.has(subject) || isReplyingTo(subject))) {
			this.#tell(replyDenied(subject), permissionForInbox(subject));
		}
	}

	#tell(failure: Failure, key = failure.message): void {
		if (this.#told.has(key)) return;
		this.#told.set(key, true);
		this.options.onFault(failure);
	}
}
