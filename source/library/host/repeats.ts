import QuickLRU from 'quick-lru';
import {CancelledError} from '../protocol/extensions.js';
import type {Reply} from './reply.js';
import {type FinishedReply, type RequestId, sizeOf} from './reply-record.js';

const maxFinished = 10_000;

const keyOf = ({request, from}: RequestId): string => `${request} ${from}`;

/** The requests that a host has seen lately, so that one that is sent again is not run twice. */
export class Repeats {
	readonly #open = new Map<string, Reply>();
	/** Oldest first. `gone` is for a reply that there was no room to keep. */
	readonly #finished = new Map<string, FinishedReply | 'gone'>();
	/** The size of each finished reply that is still kept. */
	readonly #sizes = new Map<string, number>();
	readonly #cancelled = new QuickLRU<string, CancelledError>({maxSize: 1000});
	#bytes = 0;

	constructor(private readonly maxBytes = 16 * 1024 * 1024) {}

	find(id: RequestId): Reply | FinishedReply | 'gone' | undefined {
		return this.#open.get(keyOf(id)) ?? this.#finished.get(keyOf(id));
	}

	/** A cancel by ID stands, or a caller that keeps asking, as `confirm` does, would undo it at once. */
	cancelOf(id: RequestId): CancelledError | undefined {
		return this.#cancelled.get(keyOf(id));
	}

	/** A request that ends in any other error is forgotten, so that it can be tried again. */
	add(id: RequestId, reply: Reply): void {
		const key = keyOf(id);
		this.#open.set(key, reply);
		reply.ended.addEventListener('abort', () => {
			this.#open.delete(key);
			const {output, receipt} = reply.record ?? {};
			if (!reply.error) this.#keep(key, output && {...output, receipt});
			else if (reply.error instanceof CancelledError && reply.error.by) this.#cancelled.set(key, reply.error);
		});
	}

	#keep(key: string, reply?: FinishedReply): void {
		const size = reply ? sizeOf(reply) + 2 * (reply.receipt?.envelope.payload.length ?? 0) : 0;
		this.#finished.set(key, reply ?? 'gone');
		this.#sizes.set(key, size);
		this.#bytes += size;
		for (const [oldest, bytes] of this.#sizes) {
			if (this.#bytes <= this.maxBytes && this.#sizes.size < maxFinished) break;
			this.#finished.set(oldest, 'gone');
			this.#sizes.delete(oldest);
			this.#bytes -= bytes;
		}

		const [oldest = ''] = this.#finished.keys();
		if (this.#finished.size > maxFinished) this.#finished.delete(oldest);
	}
}
