import {setTimeout as sleep} from 'node:timers/promises';
import {senderHeaders, sendFollowUp, signerIn} from '../caller/request.js';
import type {Connection} from '../connection/connect.js';
import {maxPayloadOf} from '../connection/delivery.js';
import {denial} from '../connection/denial.js';
import {listen, type Message, newInbox, toNatsHeaders} from '../connection/messages.js';
import {ConnectionState} from '../connection/state.js';
import {openReceipt, type Receipt} from '../identity/receipt.js';
import {decodeChunk} from '../protocol/chunks.js';
import {encodeCancel, encodeDecided} from '../protocol/extensions.js';
import {type AgentError, Failure} from '../protocol/failure.js';
import {isAnswerable} from '../protocol/subjects.js';
import type {Evidence, HeardContent} from './evidence.js';
import {type ApprovalRequest, shortId} from './request.js';

const firstPauseMs = 500;
const maxPauseMs = 10_000;
/** The pause between copies for a host without receipts, which shows each one as a new request. */
const slowPauseMs = 60_000;
const maxRunLength = 16 * 1024;
const maxControls = 64;
/** How long a withdrawal waits for a host that has only just been asked. */
const controlMs = 500;

const notDecided = (why: string): string => `Not decided: ${why.slice(0, 200).replace(/\.$/, '')}.`;

type Options = {
	readonly subject: string;
	readonly callId: string;
	readonly request: ApprovalRequest;
	readonly heard: HeardContent;
	/** The decisions that have arrived from anyone. The list only grows. */
	readonly decisions: readonly Evidence[];
	/** Whether a host there advertises receipts, and so knows a request that is sent again. */
	takesRepeats(): boolean;
	/** Hears each receipt that was signed for this request on this subject. Returns whether its signer was asked. */
	onReceipt(evidence: Evidence): boolean;
	onNote(text: string): void;
	/** Hears the server say that nobody listens at the address. */
	onNobody(): void;
	onFailure(error: unknown): void;
};

/**
 * Asks one address for a decision, until it is told to stop. An impostor may take the request, or answer beside the
 * real host, so this goes on listening whatever arrives, and sends the same request again with a growing pause.
 */
export class DecisionRequest {
	readonly #inbox: string;
	readonly #cleanups: (() => void)[];
	/** The texts since the last receipt, joined. A longer reply comes as one chunk when it is asked for again. */
	#run = '';
	#sentAt = 0;
	/** The control subjects that hosts have offered, each with how many decisions it has been sent. */
	readonly #controls = new Map<string, number>();
	/** Control messages go out one after another, so that a cancel never overtakes a decision. */
	#outbox: Promise<unknown> = Promise.resolve();
	readonly #told = new Set<string>();
	#from?: string;
	#timer?: NodeJS.Timeout;
	#pauseMs = firstPauseMs;
	/** Whether a host may still be working on the last copy of the request that was sent. */
	#isOpen = false;
	/** The last copy was answered with a decision, so its host has nothing left to cancel. */
	#isDecided = false;
	#withdrawal?: Promise<void>;
	/** The receipt that came just before the stream's ending, if somebody who was asked signed it. */
	#proven?: Receipt;
	#answered = Promise.resolve();
	#onAnswered = (): void => {};

	constructor(
		private readonly nc: Connection,
		private readonly options: Options,
	) {
		this.#inbox = newInbox(nc);
		this.#cleanups = [
			listen(nc, this.#inbox, message => this.#onMessage(message), options.onFailure),
			ConnectionState.of(nc).on(event => {
				if (event.type === 'up') this.#onReconnect();
				// An impostor can advertise a subject that we may not use, so this must not end the wait.
				if (event.type === 'denied' && event.subject === options.subject)
					this.#tell(denial(event.operation, event.subject).message);
			}),
		];
		this.sendNow();
	}

	/** Sends the request again without waiting out the pause, as after a reconnect or when the person is back. */
	sendNow(): void {
		[this.#pauseMs, this.#isOpen] = [firstPauseMs, false];
		void this.#send();
	}

	/** Stops asking, and cancels at every host that still has the request. It listens on until `stop`. */
	withdraw(reason: string): Promise<void> {
		clearTimeout(this.#timer);
		this.#withdrawal ??= this.#cancel(reason);
		return this.#withdrawal;
	}

	/** Stops listening. Resolves once its last control message has gone out. */
	async stop(): Promise<void> {
		for (const cleanup of this.#cleanups.splice(0)) cleanup();
		await this.#outbox;
	}

	/** Sends each host the decisions that it has not had, its own among them, so that it knows that they arrived. */
	forwardDecisions(): void {
		const {decisions} = this.options;
		for (const [subject, sent] of this.#controls) {
			for (const {receipt} of decisions.slice(sent)) this.#sendControl([subject], encodeDecided(receipt.envelope));
			this.#controls.set(subject, decisions.length);
		}
	}

	#onReconnect(): void {
		for (const subject of this.#controls.keys()) this.#controls.set(subject, 0);
		this.sendNow();
	}

	#sendControl(subjects: readonly string[], data: Uint8Array): void {
		const request = {callId: this.options.callId, from: this.#from};
		this.#outbox = this.#outbox.then(() =>
			Promise.allSettled(subjects.map(subject => sendFollowUp(this.nc, request, {subject, data}))),
		);
	}

	async #cancel(reason: string): Promise<void> {
		await Promise.race([this.#answered, sleep(controlMs, undefined, {ref: false})]);
		if (!this.#isDecided || this.#controls.size > 1)
			this.#sendControl([...this.#controls.keys()], encodeCancel(reason));
		await this.#outbox;
	}

	async #send(): Promise<void> {
		const {nc} = this;
		const {subject, request, takesRepeats} = this.options;
		clearTimeout(this.#timer);
		if (this.#withdrawal) return;
		this.#timer = setTimeout(() => void this.#send(), this.#pauseMs);
		this.#pauseMs = Math.min(2 * this.#pauseMs, maxPauseMs);
		if (this.#isOpen && !takesRepeats() && performance.now() - this.#sentAt < slowPauseMs) return;
		this.#sentAt = performance.now();
		try {
			const headers = await senderHeaders(nc, {sub: subject, payload: request.payload, limit: maxPayloadOf(nc)});
			if (this.#withdrawal) return;
			this.#from = signerIn(headers) ?? this.#from;
			[this.#isOpen, this.#isDecided] = [true, false];
			this.#answered = new Promise(resolve => {
				this.#onAnswered = resolve;
			});
			nc.publish(subject, request.payload, {reply: this.#inbox, headers: headers && toNatsHeaders(headers)});
		} catch (error) {
			// An outage is no failure, since the request is sent again afterwards.
			if (!(error instanceof Failure && error.reason === 'disconnected')) this.options.onFailure(error);
		}
	}

	#onMessage(message: Message): void {
		const chunk = message.isNoResponders ? ({type: 'nobody'} as const) : decodeChunk(message);
		// An ack comes before the control subject, which a withdrawal needs.
		if (chunk.type !== 'status' || chunk.status !== 'ack') this.#onAnswered();
		const {heard} = this.options;
		if (chunk.type === 'response') this.#run = (this.#run + chunk.text).slice(-maxRunLength);
		if (chunk.type === 'response' || chunk.type === 'query')
			heard.add(chunk.type === 'query' ? chunk.prompt : chunk.text);
		for (const {content} of 'attachments' in chunk ? chunk.attachments : []) heard.add(content);
		if (chunk.type === 'control' && isAnswerable(chunk.subject)) this.#noteControl(chunk.subject);
		else if (chunk.type === 'receipt') this.#onReceipt(chunk.envelope);
		else if (chunk.type === 'error') this.#onEnding(chunk.error);
		else if (chunk.type === 'end' && this.#isOpen) this.#onEnding();
		else if (chunk.type === 'nobody') {
			this.#isOpen = false;
			this.options.onNobody();
		}
	}

	#noteControl(subject: string): void {
		const sent = this.#controls.get(subject) ?? 0;
		this.#controls.delete(subject);
		this.#controls.set(subject, sent);
		const [oldest = ''] = this.#controls.keys();
		if (this.#controls.size > maxControls) this.#controls.delete(oldest);
		this.forwardDecisions();
	}

	#onReceipt(envelope: unknown): void {
		const {subject, request, heard, onReceipt} = this.options;
		let receipt: Receipt;
		try {
			receipt = openReceipt(envelope);
		} catch {
			return;
		}

		heard.add(this.#run);
		this.#run = '';
		const {claims} = receipt;
		const isOurs =
			claims.request === request.digest && claims.subject === subject && [null, this.#from].includes(claims.from);
		this.#proven = isOurs && onReceipt(heard.evidenceFor(receipt)) ? receipt : undefined;
		if (this.#proven && claims.decision) this.#isDecided = true;
	}

	#onEnding(error?: AgentError): void {
		const claims = this.#proven?.claims;
		[this.#isOpen, this.#proven] = [false, undefined];
		if (claims?.error !== (error?.code ?? null)) {
			this.#tell(
				`Something else answered${error ? ` with error ${error.code}` : ''}, without proof. It does not count.`,
			);
		} else if (error?.reason === 'cancelled') {
			// Only a rejection ends a request. An operator of one host must not end it for everyone.
			const remedy = `That person can still decide with: agent-console approve ${shortId(this.options.request.digest)}`;
			this.#tell(notDecided(error.description), remedy);
		} else if (error) this.#tell(notDecided(error.message));
		else if (!claims.decision) this.#tell('It replied without deciding.');
	}

	#tell(message: string, next = 'Asking again.'): void {
		if (this.#withdrawal || this.#told.has(message) || this.#told.size >= 20) return;
		this.#told.add(message);
		this.options.onNote(`${message} ${next}`);
	}
}
