import {setTimeout as sleep} from 'node:timers/promises';
import {EventQueue} from '../../library/caller/event-queue.js';
import type {PromptEvent} from '../../library/caller/prompt-stream.js';
import {senderHeaders, sendFollowUp, signerIn} from '../../library/caller/request.js';
import type {Connection} from '../../library/connection/connect.js';
import {maxPayloadOf} from '../../library/connection/delivery.js';
import {denial} from '../../library/connection/denial.js';
import {listen, type Message, newInbox, toNatsHeaders} from '../../library/connection/messages.js';
import {ConnectionState} from '../../library/connection/state.js';
import {openReceipt, type Receipt} from '../../library/identity/receipt.js';
import {decodeChunk} from '../../library/protocol/chunks.js';
import {encodeCancel} from '../../library/protocol/extensions.js';
import {type AgentError, Failure} from '../../library/protocol/failure.js';
import {isAnswerable} from '../../library/protocol/subjects.js';
import type {Evidence, Pieces} from './evidence.js';
import type {Quorum} from './quorum.js';

const firstPauseMs = 500;
const maxPauseMs = 10_000;
/** For a host that would show each copy as a new request. */
const slowPauseMs = 60_000;
const maxRunLength = 16 * 1024;
const maxControls = 64;
/** How long a withdrawal waits for a host that has only just been asked. */
const controlMs = 500;

export type Question = {readonly callId: string; readonly payload: Uint8Array; readonly digest: string};

type Options = {
	readonly subject: string;
	readonly question: Question;
	readonly quorum: Quorum;
	readonly pieces: Pieces;
	/** Whether a host there advertises receipts, and so knows a request that is sent again. */
	takesRepeats(): boolean;
};

/**
 * The source of a call that only a receipt can end. An impostor may take the request, or answer beside the real host, so
 * it goes on listening whatever else arrives, and sends the same request again with a growing pause.
 */
export class DecisionRequest implements AsyncIterable<PromptEvent> {
	/** Set once a key of the quorum has decided. */
	evidence?: Evidence;
	readonly #events = new EventQueue<PromptEvent>(() => this.stop());
	readonly #inbox: string;
	readonly #cleanups: (() => void)[];
	/** The texts since the last receipt, joined. A longer reply comes as one chunk when it is asked for again. */
	#run = '';
	#sentAt = 0;
	readonly #controls = new Set<string>();
	readonly #told = new Set<string>();
	#from?: string;
	#timer?: NodeJS.Timeout;
	#pauseMs = firstPauseMs;
	#isOpen = false;
	#isWithdrawn = false;
	/** The receipt of ours that came just before the stream's ending, if one did. */
	#proven?: Receipt;
	#answered = Promise.resolve();
	#onAnswered = (): void => {};

	constructor(
		private readonly nc: Connection,
		private readonly options: Options,
	) {
		this.#inbox = newInbox(nc);
		this.#cleanups = [
			listen(
				nc,
				this.#inbox,
				message => this.#onMessage(message),
				failure => this.#end(failure),
			),
			ConnectionState.of(nc).on(event => {
				if (event.type === 'up') this.sendNow();
				// An impostor can advertise a subject that we may not use, so this must not end the wait.
				if (event.type === 'denied' && event.subject === options.subject)
					this.#tell(denial(event.operation, event.subject).message);
			}),
		];
		this.sendNow();
	}

	[Symbol.asyncIterator](): AsyncIterator<PromptEvent> {
		return this.#events;
	}

	/** For when there is a reason to think that it would now get through. */
	sendNow(): void {
		[this.#pauseMs, this.#isOpen] = [firstPauseMs, false];
		void this.#send();
	}

	/** Cancels at every host that still has it. */
	async withdraw(reason: string): Promise<void> {
		if (this.#isWithdrawn) return;
		this.#isWithdrawn = true;
		clearTimeout(this.#timer);
		if (!this.evidence) await Promise.race([this.#answered, sleep(controlMs, undefined, {ref: false})]);
		const subjects = this.evidence && this.#controls.size === 1 ? [] : [...this.#controls];
		const request = {callId: this.options.question.callId, from: this.#from};
		await Promise.allSettled(
			subjects.map(subject => sendFollowUp(this.nc, request, {subject, data: encodeCancel(reason)})),
		);
		this.stop();
	}

	stop(): void {
		this.#end(new Failure('incomplete', 'Stopped waiting.', 'stopped'));
	}

	async #send(): Promise<void> {
		const {nc} = this;
		const {subject, question, takesRepeats} = this.options;
		clearTimeout(this.#timer);
		if (this.#events.isEnded || this.#isWithdrawn) return;
		this.#timer = setTimeout(() => void this.#send(), this.#pauseMs);
		this.#pauseMs = Math.min(2 * this.#pauseMs, maxPauseMs);
		if (this.#isOpen && !takesRepeats() && performance.now() - this.#sentAt < slowPauseMs) return;
		this.#sentAt = performance.now();
		try {
			const headers = await senderHeaders(nc, {sub: subject, payload: question.payload, limit: maxPayloadOf(nc)});
			if (this.#events.isEnded || this.#isWithdrawn) return;
			this.#from = signerIn(headers) ?? this.#from;
			this.#isOpen = true;
			this.#answered = new Promise(resolve => {
				this.#onAnswered = resolve;
			});
			nc.publish(subject, question.payload, {reply: this.#inbox, headers: headers && toNatsHeaders(headers)});
		} catch (error) {
			// After an outage it is sent again.
			if (!(error instanceof Failure && error.reason === 'disconnected')) this.#end(error as Error);
		}
	}

	#onMessage(message: Message): void {
		const chunk = message.isNoResponders ? ({type: 'nobody'} as const) : decodeChunk(message);
		if (chunk.type === 'status' && chunk.status === 'ack') this.#events.push(chunk);
		else this.#onAnswered();
		const {pieces} = this.options;
		if (chunk.type === 'response') this.#run = (this.#run + chunk.text).slice(-maxRunLength);
		if (chunk.type === 'response' || chunk.type === 'query')
			pieces.add(chunk.type === 'query' ? chunk.prompt : chunk.text);
		for (const {content} of 'attachments' in chunk ? chunk.attachments : []) pieces.add(content);
		if (chunk.type === 'control' && isAnswerable(chunk.subject)) this.#noteControl(chunk.subject);
		else if (chunk.type === 'receipt') this.#onReceipt(chunk.envelope);
		else if (chunk.type === 'error') this.#onEnding(chunk.error);
		else if (chunk.type === 'end' && this.#isOpen) this.#onEnding();
		else if (chunk.type === 'nobody') this.#isOpen = false;
	}

	#noteControl(subject: string): void {
		this.#controls.delete(subject);
		this.#controls.add(subject);
		const [oldest = ''] = this.#controls;
		if (this.#controls.size > maxControls) this.#controls.delete(oldest);
	}

	#onReceipt(envelope: unknown): void {
		const {subject, question, quorum, pieces} = this.options;
		let receipt: Receipt;
		try {
			receipt = openReceipt(envelope);
		} catch {
			return;
		}

		pieces.add(this.#run);
		this.#run = '';
		const {claims} = receipt;
		const isOurs =
			claims.request === question.digest && claims.subject === subject && [null, this.#from].includes(claims.from);
		const evidence = isOurs && quorum.signerOf(claims) ? pieces.evidenceFor(receipt) : undefined;
		this.#proven = evidence?.receipt;
		if (!evidence || !quorum.isNews(claims)) return;
		this.evidence = evidence;
		this.#events.push({type: 'response', text: evidence.reply, attachments: evidence.files});
		this.#events.push({type: 'receipt', receipt});
		this.#end();
	}

	#onEnding(error?: AgentError): void {
		const claims = this.#proven?.claims;
		[this.#isOpen, this.#proven] = [false, undefined];
		if (claims?.error !== (error?.code ?? null)) {
			this.#tell(
				`Something else answered${error ? ` with error ${error.code}` : ''}, without proof. It does not count.`,
			);
		} else if (error) this.#tell(`Not decided: ${error.message.slice(0, 200)}.`);
		else if (!claims.decision) this.#tell('It replied without deciding.');
	}

	#tell(message: string): void {
		if (this.#isWithdrawn || this.#told.has(message) || this.#told.size >= 20) return;
		this.#told.add(message);
		this.#events.push({type: 'warning', reason: 'bad receipt', message: `${message} Asking again.`});
	}

	#end(error?: Error): void {
		clearTimeout(this.#timer);
		for (const cleanup of this.#cleanups.splice(0)) cleanup();
		this.#events.end(error);
	}
}
