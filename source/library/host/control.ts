import {maxPayloadOf} from '../connection/delivery.js';
import {listen, newInbox} from '../connection/messages.js';
import {openReceipt, type Receipt} from '../identity/receipt.js';
import {encodeControl} from '../protocol/chunks.js';
import {decodeCancel, decodeDecided} from '../protocol/extensions.js';
import type {CallerCheck} from './ask.js';
import type {Reply} from './reply.js';

/** How long the subject stays open after a decision, for the caller to say that it arrived. */
const lingerMs = 60_000;
const maxEarly = 100;

/** The subject on which a caller may cancel its request, and forwards the decisions that reach it. */
export class Control {
	#listener?: (receipt: Receipt) => void;
	/** The receipts that the caller forwarded before the handler began to listen for them. */
	readonly #early: Receipt[] = [];

	constructor(
		private readonly reply: Reply,
		isFromCaller: CallerCheck,
	) {
		const {nc} = reply;
		const subject = newInbox(nc);
		const stop = listen(nc, subject, message => {
			const reason = decodeCancel(message.data);
			const decided = decodeDecided(message.data);
			if ((reason === undefined && !decided) || !isFromCaller(message)) return;
			if (reason === undefined) this.#takeDecided(decided);
			else reply.cancel(reason);
		});
		reply.ended.addEventListener('abort', () => {
			if (this.#listener && reply.record?.receipt?.claims.decision) setTimeout(stop, lingerMs).unref();
			else stop();
		});
		reply.standing.add(encodeControl(subject, maxPayloadOf(nc)));
	}

	onDecided(listener: (receipt: Receipt) => void): void {
		this.#listener = listener;
		for (const receipt of this.#early.splice(0)) listener(receipt);
	}

	#takeDecided(envelope: unknown): void {
		let receipt: Receipt;
		try {
			receipt = openReceipt(envelope);
		} catch {
			return;
		}

		if (receipt.claims.request !== this.reply.record?.id.request || !receipt.claims.decision) return;
		if (this.#listener) this.#listener(receipt);
		else if (this.#early.length < maxEarly) this.#early.push(receipt);
	}
}
