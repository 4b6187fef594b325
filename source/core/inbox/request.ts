import type {KeyList} from '../../library/approvals/key-list.js';
import type {Delivery} from '../../library/connection/delivery.js';
import type {DeskConnection} from '../../library/host/desk-connection.js';
import type {FinishedReply, Output} from '../../library/host/reply-record.js';
import {decisionText, type ResponseStream} from '../../library/host/response-stream.js';
import {formatAgentId} from '../../library/identity/agent-id.js';
import type {Decision, Receipt} from '../../library/identity/receipt.js';
import type {Sender} from '../../library/identity/sender.js';
import {Deadline} from '../../library/protocol/deadline.js';
import {deskOf} from '../../library/protocol/desk.js';
import type {Attachment, Envelope} from '../../library/protocol/envelope.js';
import {asksForDecision, CancelledError, hasCallId} from '../../library/protocol/extensions.js';
import {Failure, RequestRejectedError} from '../../library/protocol/failure.js';
import type {Chain} from '../../library/trace/trace-log.js';
import type {SenderNote, Terms, Verdict} from '../calls/events.js';
import {CallLog} from '../calls/log.js';
import {noteOf} from '../files/received.js';
import type {Signed} from '../history/signed.js';
import {safeLine} from '../text/safe.js';
import {Deciders} from './deciders.js';
import {DeskExchange, noteCaller} from './desk-exchange.js';

/** A desk withdraws what it no longer needs, and has many requests, so it is probed less often. */
const probeMs = {usual: 2000, desk: 10_000};
/** A caller that is only reconnecting looks the same as one that left, so it has its idle timeout to come back. */
const graceMs = 60_000;
const notConfirmed = 'not confirmed: the caller has not said that it arrived';

export function noteSender(sender: Sender): SenderNote {
	if (sender.trust === 'unsigned') return {trust: 'unsigned'};
	return {trust: sender.trust, id: formatAgentId(sender.id), name: sender.name && safeLine(sender.name)};
}

/** The kind of answer that the caller takes: a decision, or one exact reply. */
function expectationOf(envelope: Envelope): Terms['terms'] {
	if (!hasCallId(envelope) || deskOf(envelope)?.from.has_call_id === false) return undefined;
	const {expect} = envelope.extras;
	return asksForDecision(envelope)
		? {confirm: true}
		: {expect: typeof expect === 'string' ? safeLine(expect) : undefined};
}

export type RequestOptions = {
	readonly answerWithinMs: number;
	keys?(): KeyList | undefined;
	keepSigned?(signed: Signed): void;
	chainOf?(envelope: Envelope, sender: Sender): Chain | undefined;
};

/** A prompt to the person, from its arrival to its end: the mirror image of a call. */
export class InboxRequest {
	readonly log = new CallLog();
	from: SenderNote;
	readonly terms: Terms['terms'];
	readonly deciders: Deciders;
	/** Set if a desk has passed it on. */
	readonly desk?: DeskExchange;
	/** When it arrived, by the monotonic clock. */
	readonly since = performance.now();
	/** When it expired, was cancelled or lost its caller, by the same clock. */
	lapsedAt?: number;
	/** Settles when it ends: it rejects with the error for the caller, unless a reply went out. */
	readonly ended: Promise<void>;
	#release: (error?: RequestRejectedError) => void = () => {};
	#isSending = false;
	readonly #deadline: Deadline;
	readonly #asked: Pick<Signed, 'text' | 'files'>;
	#replySoFar = '';

	constructor(
		readonly envelope: Envelope,
		private readonly stream: ResponseStream,
		private readonly options: RequestOptions,
	) {
		const desk = deskOf(envelope);
		const keys = (): KeyList | undefined => options.keys?.();
		// The desk would only send it again.
		const answerWithinMs = Math.max(options.answerWithinMs, desk ? Date.parse(desk.until) - Date.now() : 0);
		this.terms = expectationOf(envelope);
		this.deciders = new Deciders(envelope, stream, () => this.#onConfirmed());
		this.#asked = {text: envelope.prompt, files: envelope.attachments.map(noteOf)};
		this.from = {
			...(desk ? noteCaller(desk, stream.sender, keys()) : noteSender(stream.sender)),
			chain: options.chainOf?.(envelope, stream.sender),
		};
		this.log.add({
			type: 'request',
			text: envelope.prompt,
			files: envelope.attachments,
			from: this.from,
			terms: this.terms,
		});

		const probing = setInterval(() => void this.#probe(), desk ? probeMs.desk : probeMs.usual);
		const expiry: Verdict = {outcome: 'expired', text: `No answer within ${answerWithinMs / 1000} s.`};
		this.#deadline = new Deadline(answerWithinMs, () => this.#lapse(expiry));
		this.ended = new Promise((resolve, reject) => {
			this.#release = error => {
				clearInterval(probing);
				if (error) reject(error);
				else resolve();
			};
		});
		stream.signal.addEventListener('abort', () => {
			const {reason} = stream.signal;
			if (reason instanceof CancelledError)
				this.#lapse({outcome: 'cancelled', text: reason.by ? reason.message.replace('cancelled ', '') : reason.reason});
			// A reason of this kind means that the service ended the stream, and not our own reply.
			else if (reason instanceof RequestRejectedError) this.#lapse({outcome: 'expired', text: 'Hosting stopped.'});
		});
		this.desk = stream.desk && new DeskExchange(this.log, stream.desk, keys);
		stream.desk?.notices.listen(notice => {
			if (!this.log.ending) this.desk?.take(notice);
			this.#followDesk();
		});
		if (!desk) void this.#findAddress();
	}

	/** The SHA-256 by which receipts name it, if it has a call ID. */
	get digest(): string | undefined {
		return this.stream.digest;
	}

	/** The key that signed it, if one did. */
	get senderKey(): string | undefined {
		const {sender} = this.stream;
		return sender.trust === 'verified' ? sender.id.user : undefined;
	}

	get isWaiting(): boolean {
		return !this.log.verdict;
	}

	/** Whether we have decided, or replied to a desk, and the caller has yet to say that it knows. */
	get isUnconfirmed(): boolean {
		return !this.log.ending && this.log.interruption?.text === notConfirmed;
	}

	/** Throws unless something can be sent now. */
	checkWaiting(): void {
		Deadline.enforceAll();
		const {verdict} = this.log;
		if (verdict) throw new Failure('invalid', `This request is over (${verdict.outcome}), so nothing was sent.`);
		if (this.#isSending) throw new Failure('invalid', 'Still sending what you wrote before. Try again in a moment.');
	}

	/** Sends part of the reply, or with `isFinal` the last of it. Rejects if nothing was sent. */
	async send(text: string, attachments: readonly Attachment[], {isFinal = false} = {}): Promise<Delivery> {
		this.checkWaiting();
		if (this.stream.desk) return this.#replyTo(this.stream.desk, {text, attachments});
		this.#isSending = true;
		const delivery = await this.stream.deliver({text, attachments}, {isFinal}).finally(() => {
			this.#isSending = false;
		});
		if (delivery === 'not delivered') {
			this.#setPresence(false);
			return delivery;
		}

		const {receipt} = this.stream;
		if (receipt) this.#keep(this.#replySoFar + text, receipt);
		if (delivery === 'sent') this.#replySoFar += text;
		this.log.add({type: 'text', text});
		this.log.addFiles(attachments.map(file => ({...file, isOurs: true})));
		if (delivery === 'unconfirmed')
			this.log.add({type: 'gap', text: 'The connection broke, so this may have been lost.'});
		else if (isFinal) this.#finish({outcome: 'sent', text: ''});
		return delivery;
	}

	/** A decision is stored before it is sent, and stands whatever becomes of it. Rejects if nothing was decided. */
	async decide(decision: Decision, note: string): Promise<void> {
		this.checkWaiting();
		const delivery = await this.#conclude(onSigned => this.stream.decide(decision, {note, onSigned}));
		this.log.add({type: 'text', text: decisionText(decision, note)});
		const outcome = decision === 'approve' ? 'approved' : 'rejected';
		// Only a caller that states terms sends decisions back.
		if (!this.deciders.terms) return this.#finish({outcome, text: delivery === 'sent' ? 'sent' : notConfirmed});
		this.#awaitConfirmation(outcome);
		if (this.deciders.hasOurs) this.#onConfirmed();
	}

	/** Asks the caller. Resolves once it has answered, or the request is over. */
	async ask(question: string): Promise<void> {
		this.checkWaiting();
		const query = this.log.nextQuery();
		this.log.add({type: 'query', query, text: question});
		try {
			const {prompt, attachments} = await this.stream.ask(question, {timeoutMs: Number.POSITIVE_INFINITY});
			this.log.add({type: 'answer', query, outcome: 'answered', text: prompt});
			this.log.addFiles(attachments);
		} catch (error) {
			if (this.stream.signal.aborted) return;
			this.log.add({type: 'answer', query, outcome: 'expired', text: ''});
			throw error;
		}
	}

	decline(reason: string): void {
		this.checkWaiting();
		this.#end({outcome: 'declined', text: reason}, new RequestRejectedError(403, reason || 'declined'));
	}

	/** Stops waiting for a caller to come back, or to confirm a decision. */
	giveUp(): void {
		this.#end({outcome: 'caller left', text: ''});
	}

	async #findAddress(): Promise<void> {
		const agent = await this.stream.sender.resolve();
		if (!agent) return;
		this.from = {...this.from, address: safeLine(agent.address)};
		this.log.add({type: 'sender', from: this.from});
	}

	/** Signs the last word, which is stored before it is sent. */
	#conclude<T>(sign: (onSigned: (reply: FinishedReply) => void) => Promise<T>): Promise<T> {
		this.#isSending = true;
		return sign(({text, receipt}) => receipt && this.#keep(text, receipt)).finally(() => {
			this.#isSending = false;
		});
	}

	#awaitConfirmation(outcome: Verdict['outcome']): void {
		if (this.stream.receipt) this.log.addReceipt(this.stream.receipt);
		this.log.interrupt({outcome, text: notConfirmed});
		this.#release();
	}

	async #replyTo(desk: DeskConnection, {text, attachments}: Output): Promise<Delivery> {
		await this.#conclude(onSigned => desk.answer({text, attachments}, onSigned));
		this.log.add({type: 'text', text});
		this.log.addFiles(attachments.map(file => ({...file, isOurs: true})));
		this.#awaitConfirmation('sent');
		this.#followDesk();
		return 'sent';
	}

	#followDesk(): void {
		const verdict = this.desk?.verdictOn(this.stream.receipt);
		// While our reply goes out, the desk's word on it may come before it is in the log.
		if (!verdict || this.#isSending || this.log.ending) return;
		if (!this.isUnconfirmed) this.lapsedAt ??= performance.now();
		this.log.interruption = undefined;
		this.#end(verdict, new RequestRejectedError(409, verdict.outcome));
	}

	#keep(reply: string, receipt: Receipt): void {
		this.options.keepSigned?.({...this.#asked, from: this.from, reply, receipt});
	}

	#onConfirmed(): void {
		const {interruption} = this.log;
		if (!interruption || !this.isUnconfirmed) return;
		this.#deadline.stop();
		this.log.end({...interruption, text: 'confirmed'});
	}

	/** Ends the request once our reply has been sent. */
	#finish(verdict: Verdict): void {
		if (this.stream.receipt) this.log.addReceipt(this.stream.receipt);
		if (!this.log.ending) this.log.end(verdict);
		this.#deadline.stop();
		this.#release();
	}

	async #probe(): Promise<void> {
		const delivery = await this.stream.probe().catch(() => 'unconfirmed');
		// A caller that has just had our reply stops listening, which is not leaving.
		const isOver = this.#isSending || this.log.ending || this.isUnconfirmed;
		if (delivery !== 'unconfirmed' && !isOver) this.#setPresence(delivery === 'sent');
	}

	#setPresence(isPresent: boolean): void {
		const now = performance.now();
		if (isPresent !== this.isWaiting) {
			this.lapsedAt = isPresent ? undefined : now;
			this.log.interrupt(isPresent ? undefined : {outcome: 'caller left', text: ''});
		} else if (now - (this.lapsedAt ?? now) >= graceMs) this.giveUp();
	}

	#lapse(verdict: Verdict): void {
		if (this.log.ending) return;
		if (!this.isUnconfirmed) this.lapsedAt ??= performance.now();
		if (verdict.outcome === 'cancelled') this.log.interruption = undefined;
		this.#end(verdict);
	}

	#end(verdict: Verdict, error = new RequestRejectedError(500, verdict.text || verdict.outcome)): void {
		if (this.log.ending) return;
		this.log.end(this.log.interruption ?? verdict);
		this.#deadline.stop();
		this.#release(error);
	}
}
