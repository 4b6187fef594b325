import {type Delivery, deliver, maxPayloadOf} from '../connection/delivery.js';
import {disconnected} from '../connection/messages.js';
import {ConnectionState} from '../connection/state.js';
import type {Decision, Receipt} from '../identity/receipt.js';
import {steerMark} from '../identity/reply-digest.js';
import type {Sender} from '../identity/sender.js';
import {encodeStatus, encodeUpdate} from '../protocol/chunks.js';
import type {Controls, Update} from '../protocol/controls.js';
import type {NamedConversation} from '../protocol/conversation.js';
import {deskOf} from '../protocol/desk.js';
import type {Attachment, Envelope} from '../protocol/envelope.js';
import {asksForDecision} from '../protocol/extensions.js';
import {Failure} from '../protocol/failure.js';
import {type Thread, threadOf} from '../trace/thread.js';
import {type AskOptions, ask, type CallerCheck} from './ask.js';
import type {Control} from './control.js';
import {DeskConnection} from './desk-connection.js';
import {type Reply, terminator} from './reply.js';
import type {FinishedReply, Output} from './reply-record.js';

type Content = string | {readonly text?: string; readonly attachments?: readonly Attachment[]};

type DecideOptions = {
	/** A note for the caller, which follows the reply's "yes" or "no". */
	readonly note?: string;
	/** Runs once the decision is signed and before it is sent, to store it. If it throws, nothing is decided. */
	readonly onSigned?: (reply: FinishedReply) => void;
};

/** What a handler replies through. The stream ends when the handler returns or throws. */
export type ResponseStream = {
	/** The ID that `ps` shows, and that `cancel` takes. */
	readonly id: string;
	readonly sender: Sender;
	/** Where the reply goes. Whoever may subscribe there can read it, and see where to answer its questions. */
	readonly replySubject: string;
	/** Set if the service has `conversations` on, and the request names one. */
	readonly conversation?: NamedConversation;
	/** What the request asks of the extension `controls`. It is empty unless the service has `controls` on. */
	readonly controls: Controls;
	/** Set if the prompt is traced. Calls that its handler makes are then traced too. */
	readonly thread?: Thread;
	/** Whether the prompt had to wait for its turn, so that its caller may have left meanwhile. */
	readonly wasQueued: boolean;
	/** Aborted by a cancel, with a `CancelledError`, and once the stream is over, as on `stop()` or `promptTimeoutMs`. */
	readonly signal: AbortSignal;
	/** Whether the caller wants `decide()`. */
	readonly asksForDecision: boolean;
	/** Set if a desk has passed the request on. */
	readonly desk?: DeskConnection;
	/** The SHA-256 by which receipts name the request, if it has a call ID. */
	readonly digest?: string;
	/** The latest receipt that was signed for this reply. */
	readonly receipt?: Receipt;
	/** Sends part of the reply. Text of any length is split to fit. */
	send(content: Content): Promise<void>;
	status(text: string): Promise<void>;
	/** Does nothing unless the caller asked for updates. The reply's receipt covers one of the kind `steer`. */
	update(update: Update): Promise<void>;
	/** Hears the words that the caller offers to the running turn. Confirm with `update` those that join it. */
	onSteer(listener: (text: string) => void): void;
	/** Asks the caller (§7). Rejects if no answer comes in time: there is no default answer. */
	ask(question: string, options?: AskOptions): Promise<Envelope>;
	/** Gives what the promise does. Until then the prompt reads as waiting, as it does in `ask`, and is never stuck. */
	waitFor<T>(answer: PromiseLike<T>): Promise<T>;
	/** Sends an ack, and learns whether the caller's connection is still there. Rejects during an outage. */
	probe(): Promise<Delivery>;
	/**
	 * Like `send`, for a person's reply: it rejects during an outage instead of waiting, and says what became of it.
	 * With `isFinal`, a result of `sent` ends the stream, and any other leaves it open for another try.
	 */
	deliver(content: Content, options?: {readonly isFinal?: boolean}): Promise<Delivery>;
	/**
	 * Signs a decision, and ends the stream with it. It stands even if it is not delivered, since a caller that asks again
	 * gets the same. Rejects, with nothing decided, during an outage or without a signing key.
	 */
	decide(decision: Decision, options?: DecideOptions): Promise<Delivery>;
	/**
	 * Hears each decision on this request that the caller forwards, and for a minute after `decide()`. Its signature has
	 * been checked, but not whose key that is. A second listener replaces the first.
	 */
	onDecided(listener: (receipt: Receipt) => void): void;
};

const toOutput = (content: Content): Output =>
	typeof content === 'string'
		? {text: content, attachments: []}
		: {text: content.text ?? '', attachments: content.attachments ?? []};

export const decisionText = (decision: Decision, note = ''): string =>
	`${decision === 'approve' ? 'yes' : 'no'}${note && `: ${note}`}`;

type Request = Pick<ResponseStream, 'sender' | 'conversation' | 'wasQueued'> & {
	readonly controls?: Controls;
	readonly envelope: Envelope;
	readonly isFromCaller: CallerCheck;
	readonly control?: Control;
};

export function createResponseStream(
	reply: Reply,
	{envelope, isFromCaller, control, controls = {}, ...facts}: Request,
): ResponseStream {
	const {nc, signal, record} = reply;
	const desk = control && deskOf(envelope) && new DeskConnection(reply, control, conclude);

	async function publishAll(chunks: readonly Uint8Array[]): Promise<Delivery> {
		const results = await Promise.all(chunks.map(chunk => deliver(nc, reply.subject, chunk)));
		// Only the first can tell, since a caller stops listening as soon as it has the terminator.
		if (results[0] === 'not delivered') return 'not delivered';
		return results.includes('unconfirmed') ? 'unconfirmed' : 'sent';
	}

	async function deliverOutput(output: Output, isFinal: boolean): Promise<Delivery> {
		if (signal.aborted) return 'not delivered';
		// After a loss the terminator is left to `end`, which puts an error before it.
		const isWhole = isFinal && !reply.mayHaveLostOutput;
		const receipt = isWhole ? record?.sign({last: output}) : undefined;
		const delivery = await publishAll([
			...reply.encode(output),
			...(isWhole ? [...reply.encodeAccount(record?.hashesWith(output), receipt), terminator] : []),
		]);
		if (record && delivery !== 'not delivered') record.receipt = receipt;
		// The caller may now get this output twice, or in part. Without a checkpoint, only an error can tell it so.
		if (delivery === 'unconfirmed' && !record) reply.mayHaveLostOutput = true;
		if (delivery !== 'sent') return delivery;
		record?.add(output);
		reply.activeAt = performance.now();
		if (isWhole) reply.markEnded();
		else if (isFinal) await reply.end();
		return delivery;
	}

	async function decide(decision: Decision, {note, onSigned}: DecideOptions = {}): Promise<Delivery> {
		if (!asksForDecision(envelope)) throw new Failure('invalid', 'This request does not ask for a decision.');
		return conclude(toOutput(decisionText(decision, note)), onSigned, decision);
	}

	/** Signs the last of the reply and ends the stream with it, whether or not it can be delivered now. */
	function conclude(last: Output, onSigned: DecideOptions['onSigned'], decision?: Decision): Promise<Delivery> {
		if (signal.aborted) throw new Failure('invalid', 'This request is over, so nothing was signed.');
		if (!ConnectionState.of(nc).canSend) throw disconnected();
		const chunks = reply.encode(last);
		const receipt = record?.sign({last, decision});
		if (!record || !receipt)
			throw new Failure('invalid', 'A decision counts only if it is signed, and there is no signing key.');
		onSigned?.({...(record.with(last) ?? last), receipt});
		record.add(last);
		record.receipt = receipt;
		const account = reply.encodeAccount(record.hashesWith(), receipt);
		const delivery = publishAll([...chunks, ...account, terminator]);
		const sendAgain = (): Promise<Delivery> =>
			publishAll([...reply.standing(), ...reply.encode(record.output ?? last), ...account, terminator]);
		// Only a desk, and a caller that states terms, say that it has arrived.
		if (desk || envelope.extras.terms) control?.repeatUntilConfirmed(sendAgain);
		reply.markEnded();
		return delivery.catch(() => 'not delivered');
	}

	async function probe(): Promise<Delivery> {
		if (reply.ended.aborted) return 'not delivered';
		// The stream that keeps a reply always listens, and would store each probe.
		return reply.isKept ? 'sent' : publishAll([reply.ack]);
	}

	async function update(news: Update): Promise<void> {
		if (!controls.updates) return;
		const chunk = encodeUpdate(news, maxPayloadOf(nc));
		if (news.kind === 'steer') record?.digest.ask(steerMark)(news.text);
		return reply.write([chunk]);
	}

	return {
		...facts,
		get replySubject() {
			return reply.subject;
		},
		controls,
		id: reply.id,
		thread: threadOf(envelope),
		signal,
		asksForDecision: asksForDecision(envelope),
		desk,
		digest: record?.id.request,
		get receipt() {
			return record?.receipt;
		},
		async send(content) {
			const output = toOutput(content);
			return reply.write(reply.encode(output), {output});
		},
		status: async text => reply.write([encodeStatus(text, maxPayloadOf(nc))]),
		update,
		onSteer: listener => control?.steers.listen(listener),
		ask: (question, options = {}) =>
			reply.waitFor(ask(reply, isFromCaller, question, controls.updates ? options : {...options, form: undefined})),
		waitFor: answer => reply.waitFor(answer),
		probe,
		deliver: async (content, {isFinal = false} = {}) => deliverOutput(toOutput(content), isFinal),
		decide,
		onDecided: listener => control?.decisions.listen(listener),
	};
}
