import {senderHeaders, sendFollowUp} from '../caller/request.js';
import type {Connection} from '../connection/connect.js';
import type {Delivery} from '../connection/delivery.js';
import {toNatsHeaders} from '../connection/messages.js';
import {encodeCancel} from '../protocol/extensions.js';

const maxSubjects = 64;

/** The control subjects that the hosts at one address have offered, and what each has been told. */
export class ControlSubjects {
	/** The key that signed the request, which must then sign these messages too. */
	from?: string;
	/** Messages go out one after another, so that a cancel never overtakes a notice. */
	outbox: Promise<unknown> = Promise.resolve();
	/** Each with how many notices it has been sent, and the one heard from longest ago first. */
	readonly #sent = new Map<string, number>();

	constructor(
		private readonly nc: Connection,
		private readonly callId: string,
		private readonly notices: readonly Uint8Array[],
	) {}

	get size(): number {
		return this.#sent.size;
	}

	/** `had` is how many notices the host says that it has. */
	add(subject: string, had = this.#sent.get(subject) ?? 0): void {
		this.#sent.delete(subject);
		this.#sent.set(subject, had);
		const [oldest = ''] = this.#sent.keys();
		if (this.#sent.size > maxSubjects) this.#sent.delete(oldest);
		this.sendNotices();
	}

	/** Sends each host the notices that it has not been sent. */
	sendNotices(): void {
		for (const [subject, sent] of this.#sent) {
			for (const notice of this.notices.slice(sent))
				this.outbox = this.outbox.then(() => this.#publish(subject, notice));
			this.#sent.set(subject, this.notices.length);
		}
	}

	/** For when some notices may have been lost. They all go out again with the next. */
	forgetSent(): void {
		for (const subject of this.#sent.keys()) this.#sent.set(subject, 0);
	}

	cancel(reason: string): Promise<Delivery[]> {
		const send = (subject: string): Promise<Delivery> =>
			sendFollowUp(this.nc, {callId: this.callId, from: this.from}, {subject, data: encodeCancel(reason)}).catch(
				() => 'not delivered',
			);
		const deliveries = this.outbox.then(() => Promise.all([...this.#sent.keys()].map(send)));
		this.outbox = deliveries;
		return deliveries;
	}

	async #publish(subject: string, payload: Uint8Array): Promise<void> {
		const {nc} = this;
		try {
			const headers = await senderHeaders(nc, {sub: subject, payload});
			nc.publish(subject, payload, {headers: headers && toNatsHeaders(headers)});
		} catch {
			// After an outage, every notice is sent again.
		}
	}
}
