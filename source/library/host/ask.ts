import {randomUUID} from 'node:crypto';
import {maxPayloadOf} from '../connection/delivery.js';
import {listen, type Message, newInbox} from '../connection/messages.js';
import {encodeQuery} from '../protocol/chunks.js';
import type {QuestionForm} from '../protocol/controls.js';
import {Deadline} from '../protocol/deadline.js';
import {type Attachment, decodeEnvelope, type Envelope} from '../protocol/envelope.js';
import {Failure} from '../protocol/failure.js';
import type {Reply} from './reply.js';

export type AskOptions = {
	/** How long to wait for the answer. The default is 5 minutes. */
	readonly timeoutMs?: number;
	readonly attachments?: readonly Attachment[];
	/** The choices, which only a caller that asked for updates gets. So the question's text must name them too. */
	readonly form?: QuestionForm;
	/** Withdraws the question, which then rejects with the signal's reason. */
	readonly signal?: AbortSignal;
};

/** Whether an answer or a cancel is the caller's own. */
export type CallerCheck = (message: Message) => boolean;

export function ask(reply: Reply, isFromCaller: CallerCheck, prompt: string, options: AskOptions): Promise<Envelope> {
	const {nc} = reply;
	const signal = options.signal ? AbortSignal.any([reply.signal, options.signal]) : reply.signal;
	const {timeoutMs = 300_000, attachments = [], form} = options;
	return new Promise((resolve, reject) => {
		signal.throwIfAborted();
		const replySubject = newInbox(nc);
		const digest = reply.record?.digest;
		const number = digest?.questionCount;
		const chunk = encodeQuery({id: randomUUID(), replySubject, prompt, number, attachments, form}, maxPayloadOf(nc));
		const noteAnswer = digest?.ask(prompt);
		let isOpen = true;
		const settle = (result: Message | Error): void => {
			if (!isOpen) return;
			isOpen = false;
			// Unsubscribing is what tells a late answerer that nobody waits.
			stop();
			deadline.stop();
			if (number !== undefined) reply.closeQuestion(number);
			signal.removeEventListener('abort', onAbort);
			try {
				if (result instanceof Error) throw result;
				const answer = decodeEnvelope(result.data);
				noteAnswer?.(answer.prompt);
				resolve(answer);
			} catch (error) {
				reject(error);
			}
		};

		const onAnswer = (message: Message): void => {
			Deadline.enforceAll();
			if (isFromCaller(message)) settle(message);
		};

		const stop = listen(nc, replySubject, onAnswer, settle);
		const expire = (): void => settle(new Failure('incomplete', `No answer within ${timeoutMs / 1000} s.`));
		const deadline = new Deadline(timeoutMs, expire);
		const onAbort = (): void => settle(signal.reason);
		signal.addEventListener('abort', onAbort);
		if (number !== undefined) reply.openQuestion(number, chunk);
		// A question that is lost is sent again or times out, so it need not also fail the reply.
		reply.write([chunk], {isVital: false}).catch(settle);
	});
}
