import {randomUUID} from 'node:crypto';
import {type Delivery, deliver, maxPayloadOf} from '../connection/delivery.js';
import {listen, type Message, newInbox} from '../connection/messages.js';
import type {Sender} from '../identity/gate.js';
import {encodeQuery, encodeResponse, encodeStatus} from '../protocol/chunks.js';
import {maxTimerMs} from '../protocol/durations.js';
import {type Attachment, decodeEnvelope, type Envelope} from '../protocol/envelope.js';
import {Failure} from '../protocol/failure.js';
import type {Reply} from './reply.js';

export type Content = string | {readonly text?: string; readonly attachments?: readonly Attachment[]};

export type AskOptions = {
	/** 5 minutes by default. */
	readonly timeoutMs?: number;
	readonly attachments?: readonly Attachment[];
};

/** What a handler replies through. The stream ends when the handler returns or throws. */
export type ResponseStream = {
	readonly sender: Sender;
	/** Aborted once the stream is over, which before the handler returns means `stop()` or `promptTimeoutMs`. */
	readonly signal: AbortSignal;
	/** Sends part of the reply. Text of any length is split to fit. */
	send(content: Content): Promise<void>;
	status(text: string): Promise<void>;
	/** Asks the caller (§7). Rejects if no answer comes in time: there is no default answer. */
	ask(question: string, options?: AskOptions): Promise<Envelope>;
	/** Sends an ack, and learns whether the caller's connection is still there. Rejects during an outage. */
	probe(): Promise<Delivery>;
	/**
	 * Like `send`, for a person's reply: it rejects during an outage instead of waiting, and says what became of it.
	 * With `isFinal`, a result of `sent` ends the stream, and any other leaves it open for another try.
	 */
	deliver(content: Content, options?: {readonly isFinal?: boolean}): Promise<Delivery>;
};

function ask(reply: Reply, prompt: string, {timeoutMs = 300_000, attachments = []}: AskOptions): Promise<Message> {
	const {nc, signal} = reply;
	return new Promise((resolve, reject) => {
		signal.throwIfAborted();
		const replySubject = newInbox(nc);
		const chunk = encodeQuery({id: randomUUID(), replySubject, prompt, attachments}, maxPayloadOf(nc));
		const settle = (result: Message | Error): void => {
			// Unsubscribing is what tells a late answerer that nobody waits.
			stop();
			clearTimeout(timer);
			signal.removeEventListener('abort', onAbort);
			if (result instanceof Error) reject(result);
			else resolve(result);
		};

		const stop = listen(nc, replySubject, settle, settle);
		const expire = (): void => settle(new Failure('incomplete', `No answer within ${timeoutMs / 1000} s.`));
		const timer = setTimeout(expire, Math.min(timeoutMs, maxTimerMs));
		const onAbort = (): void => settle(signal.reason);
		signal.addEventListener('abort', onAbort);
		reply.write([chunk], {isOutput: false}).catch(settle);
	});
}

export function createResponseStream(reply: Reply, sender: Sender): ResponseStream {
	const {nc, subject, signal} = reply;
	const encode = (content: Content): Uint8Array[] => {
		const {text = '', attachments = []} = typeof content === 'string' ? {text: content} : content;
		return encodeResponse(text, attachments, maxPayloadOf(nc));
	};

	async function deliverAll(chunks: readonly Uint8Array[]): Promise<Delivery> {
		if (signal.aborted) return 'not delivered';
		const results = await Promise.all(chunks.map(chunk => deliver(nc, subject, chunk)));
		// Only the first can tell, since a caller stops listening as soon as it has the terminator.
		if (results[0] === 'not delivered') return 'not delivered';
		return results.includes('unconfirmed') ? 'unconfirmed' : 'sent';
	}

	return {
		sender,
		signal,
		send: async content => reply.write(encode(content)),
		status: async text => reply.write([encodeStatus(text, maxPayloadOf(nc))]),
		ask: async (question, options = {}) => decodeEnvelope((await ask(reply, question, options)).data),
		probe: () => deliverAll([reply.ack]),
		async deliver(content, {isFinal = false} = {}) {
			// After a loss the terminator is left to `end`, which puts an error before it.
			const isWhole = isFinal && !reply.mayHaveLostOutput;
			const delivery = await deliverAll([...encode(content), ...(isWhole ? [new Uint8Array()] : [])]);
			if (delivery === 'sent' && isWhole) reply.markEnded();
			else if (delivery === 'sent' && isFinal) await reply.end();
			return delivery;
		},
	};
}
