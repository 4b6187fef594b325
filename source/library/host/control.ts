import {maxPayloadOf} from '../connection/delivery.js';
import {listen, newInbox} from '../connection/messages.js';
import {openReceipt, type Receipt} from '../identity/receipt.js';
import {encodeControl} from '../protocol/chunks.js';
import {decodeSteer} from '../protocol/controls-wire.js';
import {decodeCancel, decodeDecided} from '../protocol/extensions.js';
import type {CallerCheck} from './ask.js';
import type {Reply} from './reply.js';

/** How long the subject stays open after a decision, for the caller to say that it arrived. */
const lingerMs = 60_000;
const maxEarly = 100;
const maxSteers = 100;

/** Keeps what a caller sends until the handler begins to listen for it. */
class Mailbox<T> {
	listener?: (item: T) => void;
	readonly #early: T[] = [];

	listen(listener: (item: T) => void): void {
		this.listener = listener;
		for (const item of this.#early.splice(0)) listener(item);
	}

	put(item: T): void {
		if (this.listener) this.listener(item);
		else if (this.#early.length < maxEarly) this.#early.push(item);
	}
}

/** The subject on which a caller may cancel or steer its request, and forwards the decisions that reach it. */
export class Control {
	readonly decisions = new Mailbox<Receipt>();
	readonly steers = new Mailbox<string>();
	readonly #steerIds = new Set<string>();

	constructor(
		private readonly reply: Reply,
		isFromCaller: CallerCheck,
	) {
		const {nc} = reply;
		const subject = newInbox(nc);
		const stop = listen(nc, subject, message => {
			const reason = decodeCancel(message.data);
			const decided = decodeDecided(message.data);
			const steer = decodeSteer(message.data);
			if ((reason === undefined && !decided && !steer) || !isFromCaller(message)) return;
			if (reason !== undefined) reply.cancel(reason);
			else if (steer) this.#takeSteer(steer);
			else this.#takeDecided(decided);
		});
		reply.ended.addEventListener('abort', () => {
			if (this.decisions.listener && reply.record?.receipt?.claims.decision) setTimeout(stop, lingerMs).unref();
			else stop();
		});
		reply.standing.add(encodeControl(subject, maxPayloadOf(nc)));
	}

	#takeSteer({id, text}: {id: string; text: string}): void {
		if (this.#steerIds.has(id) || this.#steerIds.size >= maxSteers) return;
		this.#steerIds.add(id);
		this.steers.put(text);
	}

	#takeDecided(envelope: unknown): void {
		let receipt: Receipt;
		try {
			receipt = openReceipt(envelope);
		} catch {
			return;
		}

		if (receipt.claims.request === this.reply.record?.id.request && receipt.claims.decision)
			this.decisions.put(receipt);
	}
}
