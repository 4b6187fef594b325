import {setTimeout as sleep} from 'node:timers/promises';
import {senderHeaders, signerIn} from '../caller/request.js';
import type {Connection} from '../connection/connect.js';
import type {Delivery} from '../connection/delivery.js';
import {denial} from '../connection/denial.js';
import {patienceOf} from '../connection/dialled.js';
import {listen, type Message, newInbox, toNatsHeaders} from '../connection/messages.js';
import {Repeater} from '../connection/repeater.js';
import {ConnectionState} from '../connection/state.js';
import {type Receipt, signatureOf, validReceipt} from '../identity/receipt.js';
import {type Chunk, decodeChunk} from '../protocol/chunks.js';
import {type AgentError, Failure} from '../protocol/failure.js';
import {isAnswerable} from '../protocol/subjects.js';
import {ControlSubjects} from './control-subjects.js';
import type {Evidence, HeardContent} from './evidence.js';
import {Holders, unknownHolder} from './holders.js';
import {type ApprovalRequest, shortId} from './request.js';

/** The pause between copies for a host without receipts, which shows each one as a new request. */
const slowPauseMs = 60_000;
const maxRunLength = 16 * 1024;
const maxSignatures = 64;
/** How long a withdrawal waits for a host that has only just been asked. */
const controlMs = 500;

const notDecided = (why: string): string => `Not decided: ${why.slice(0, 200).replace(/\.$/, '')}.`;

/** What is the same at every address. */
export type Asking = {
	readonly callId: string;
	readonly request: Pick<ApprovalRequest, 'payload' | 'digest'>;
	/** What every host is told on its control subject, such as the decisions so far. The list only grows. */
	readonly notices: readonly Uint8Array[];
	/** Whether this key's answer would count. */
	mayAnswer(key: string): boolean;
	/**
	 * Hears each receipt that was signed for this request on the call's subject. Returns whether its signer was asked.
	 * `wasAdmitted` is false if the host's rules for senders refused the request, so that no person saw it.
	 */
	onReceipt(evidence: Evidence, facts: {wasAdmitted: boolean}): boolean;
	/** Hears that somebody has been heard from, or has let go of the request. */
	onHolders?(): void;
	onAct?(data: unknown, subject: string): void;
	/** Whether a copy a minute will do while somebody is known to have the request at this subject. */
	mayRest?(subject: string): boolean;
	onFailure(error: unknown): void;
};

type Place = {
	readonly subject: string;
	readonly heard: HeardContent;
	/** Whether a host there advertises receipts, and so knows a request that is sent again. */
	takesRepeats(): boolean;
	onNote(text: string): void;
	/** Hears the server say that nobody listens at the address. */
	onNobody(): void;
};

/**
 * Puts a request to one address, until it is told to stop. An impostor may take the request, or answer beside the
 * real host, so this goes on listening whatever arrives, and sends the same request again with a growing pause.
 */
export class RepeatedRequest {
	readonly holders = new Holders(() => this.#onHolders());
	readonly #inbox: string;
	readonly #cleanups: (() => void)[];
	/** The texts since the last receipt, joined. A longer reply comes as one chunk when it is asked for again. */
	#run = '';
	#sentAt = 0;
	readonly #controls: ControlSubjects;
	/** The signatures of the receipts that have counted. */
	readonly #signatures = new Set<string | undefined>();
	readonly #told = new Set<string>();
	readonly #repeater: Repeater;
	/** Whether a host may still be working on the last copy of the request that was sent. */
	#isOpen = false;
	/** The last copy was answered with a decision, so its host has nothing left to cancel. */
	#isDecided = false;
	#withdrawal?: Promise<void>;
	/** Set once the cancel has gone out. */
	#cancelAgain?: () => unknown;
	/** The receipt that came just before the stream's ending, if somebody who was asked signed it. */
	#proven?: Receipt;
	#answered = Promise.resolve();
	#onAnswered = (): void => {};
	#onLetGo = (): void => {};

	constructor(
		private readonly nc: Connection,
		private readonly asking: Asking,
		private readonly place: Place,
	) {
		this.#inbox = newInbox(nc);
		this.#controls = new ControlSubjects(nc, asking.callId, asking.notices);
		this.#cleanups = [
			listen(nc, this.#inbox, message => this.#onMessage(message), asking.onFailure),
			ConnectionState.of(nc).on(event => {
				if (event.type === 'down') this.#onBreak();
				// An impostor can advertise a subject that we may not use, so this must not end the wait.
				if (event.type !== 'denied' || event.subject !== place.subject) return;
				this.holders.onNobody();
				this.#tell(denial(event.operation, event.subject).message);
			}),
		];
		this.#repeater = new Repeater(nc, () => this.#send());
		this.sendNow();
	}

	/** Sends the request again without waiting out the pause, as when the person is back. */
	sendNow(): void {
		this.#isOpen = false;
		this.#repeater.now();
	}

	/**
	 * Stops asking, and cancels at every host that still has the request. It listens on until `stop`. With `hearsAll`, it
	 * waits a moment for each to confirm, which comes after any decision that the host has sent.
	 */
	withdraw(reason: string, {hearsAll = false} = {}): Promise<void> {
		this.#repeater.stop();
		this.#withdrawal ??= this.#cancel(reason, hearsAll);
		return this.#withdrawal;
	}

	/** Stops listening. Resolves once its last control message has gone out. */
	async stop(): Promise<void> {
		for (const cleanup of this.#cleanups.splice(0)) cleanup();
		await this.#controls.outbox;
	}

	/** Sends each host the notices that it has not had. One of its own decision tells it that this has arrived. */
	sendNotices(): void {
		this.#controls.sendNotices();
	}

	#onBreak(): void {
		this.#isOpen = false;
		this.#controls.forgetSent();
		this.holders.onBreak();
	}

	#onHolders(): void {
		if (this.holders.isEmpty) this.#onLetGo();
		this.asking.onHolders?.();
	}

	async #cancel(reason: string, hearsAll: boolean): Promise<void> {
		const {nc} = this;
		const patience = sleep(hearsAll ? patienceOf(nc) : controlMs, undefined, {ref: false});
		await Promise.race([this.#answered, patience]);
		const cancel = (): Promise<Delivery[]> => this.#controls.cancel(reason);
		this.#cancelAgain = cancel;
		const deliveries = this.#isDecided && this.#controls.size <= 1 ? [] : await cancel();
		if (!hearsAll || this.holders.isEmpty) return;

		const repeater = new Repeater(nc, cancel);
		const allLetGo = new Promise<void>(resolve => {
			this.#onLetGo = resolve;
		});
		if (deliveries.includes('sent')) await Promise.race([allLetGo, patience]);
		repeater.stop();
		// Their silence may be a break in our own link that has yet to show.
		if (!this.holders.isEmpty) await ConnectionState.of(nc).settle();
	}

	async #send(): Promise<void> {
		const {nc} = this;
		const {subject, takesRepeats} = this.place;
		const {request, mayRest, onFailure} = this.asking;
		const isSlow = (mayRest?.(subject) && this.holders.isPresent()) || !takesRepeats();
		if (this.#isOpen && isSlow && performance.now() - this.#sentAt < slowPauseMs) return;
		this.#sentAt = performance.now();
		try {
			const headers = await senderHeaders(nc, {sub: subject, payload: request.payload});
			if (this.#withdrawal) return;
			this.#controls.from = signerIn(headers) ?? this.#controls.from;
			[this.#isOpen, this.#isDecided] = [true, false];
			this.#answered = new Promise(resolve => {
				this.#onAnswered = resolve;
			});
			nc.publish(subject, request.payload, {reply: this.#inbox, headers: headers && toNatsHeaders(headers)});
		} catch (error) {
			// An outage is no failure, since the request is sent again afterwards.
			if (!(error instanceof Failure && error.reason === 'disconnected')) onFailure(error);
		}
	}

	#onMessage(message: Message): void {
		const chunk = message.isNoResponders ? ({type: 'nobody'} as const) : decodeChunk(message);
		// An ack comes before the control subject, which a withdrawal needs.
		if (chunk.type !== 'status' || chunk.status !== 'ack') this.#onAnswered();
		const {heard} = this.place;
		if (chunk.type === 'response') this.#run = (this.#run + chunk.text).slice(-maxRunLength);
		if (chunk.type === 'response' || chunk.type === 'query')
			heard.add(chunk.type === 'query' ? chunk.prompt : chunk.text);
		for (const {content} of 'attachments' in chunk ? chunk.attachments : []) heard.add(content);
		if (chunk.type === 'control' && isAnswerable(chunk.subject)) this.#onControl(chunk);
		else if (chunk.type === 'receipt') this.#onReceipt(chunk.envelope);
		else if (chunk.type === 'act') this.asking.onAct?.(chunk.data, this.place.subject);
		else if (chunk.type === 'error') this.#onEnding(chunk.error);
		else if (chunk.type === 'end' && this.#isOpen) this.#onEnding();
		else if (chunk.type === 'nobody') {
			this.#isOpen = false;
			this.holders.onNobody();
			this.place.onNobody();
		}
	}

	#onControl({subject, standing}: Chunk & {type: 'control'}): void {
		this.#controls.add(subject, standing?.notices);
		// A host of an earlier release does not name its key.
		const key = standing ? standing.by : unknownHolder;
		const mayAnswer = key === unknownHolder || (key !== undefined && this.asking.mayAnswer(key));
		this.holders.hear(key ?? unknownHolder, {isHolding: mayAnswer});
		// It still has the request, so the cancel was lost or went out too early.
		if (mayAnswer) this.#cancelAgain?.();
	}

	#onReceipt(envelope: unknown): void {
		const {subject, heard} = this.place;
		const {request, onReceipt} = this.asking;
		const receipt = validReceipt(envelope);
		if (!receipt) return;
		heard.add(this.#run);
		this.#run = '';
		const {claims} = receipt;
		const {from = null} = this.#controls;
		const isOurs =
			claims.request === request.digest && claims.subject === subject && [null, from].includes(claims.from);
		// A host names the sender only once it has let them in.
		const wasAdmitted = claims.from === from;
		this.#proven = isOurs && onReceipt(heard.evidenceFor(receipt), {wasAdmitted}) ? receipt : undefined;
		if (this.#proven && claims.decision) this.#isDecided = true;
		if (isOurs) this.holders.hear(claims.by, {isHolding: false});
		if (!this.#proven || claims.error !== null) return;
		// A host sends its receipt again until it has the notice of it, so that notice was lost.
		const signature = signatureOf(receipt);
		if (this.#signatures.has(signature)) this.#controls.forgetSent();
		if (this.#signatures.size < maxSignatures) this.#signatures.add(signature);
		this.sendNotices();
	}

	#onEnding(error?: AgentError): void {
		const claims = this.#proven?.claims;
		[this.#isOpen, this.#proven] = [false, undefined];
		this.holders.hear(unknownHolder, {isHolding: false});
		if (claims?.error !== (error?.code ?? null)) {
			this.#tell(
				`Something else answered${error ? ` with error ${error.code}` : ''}, without proof. It does not count.`,
			);
		} else if (error?.reason === 'cancelled') {
			// Only a rejection ends a request. An operator of one host must not end it for everyone.
			const remedy = `That person can still decide with: agent-console approve ${shortId(this.asking.request.digest)}`;
			this.#tell(notDecided(error.description), remedy);
		} else if (error) this.#tell(notDecided(error.message));
		else if (!claims.decision) this.#tell('It replied without deciding.');
	}

	#tell(message: string, next = 'Asking again.'): void {
		if (this.#withdrawal || this.#told.has(message) || this.#told.size >= 20) return;
		this.#told.add(message);
		this.place.onNote(`${message} ${next}`);
	}
}
