import {directory} from '../caller/directory.js';
import {maxPayloadOf} from '../connection/delivery.js';
import type {Message} from '../connection/messages.js';
import {SenderGate} from '../identity/gate.js';
import {headerBlockBytes, senderHeaderName} from '../identity/sender-header.js';
import {decodeEnvelope, type Envelope} from '../protocol/envelope.js';
import {ProtocolError, RequestRejectedError} from '../protocol/failure.js';
import {intercept, type RequestContext} from './interceptors.js';
import type {AgentServiceOptions} from './options.js';
import {Reply} from './reply.js';
import {createResponseStream, type ResponseStream} from './response-stream.js';
import {Slots} from './slots.js';
import type {Stats} from './stats.js';

export type PromptHandler = (envelope: Envelope, stream: ResponseStream) => unknown;

/** What a caller is told of an exception. Its text may hold anything, so only a deliberate refusal's is passed on. */
export function toRejection(error: unknown, onError: (error: unknown) => void): RequestRejectedError {
	if (error instanceof RequestRejectedError) return error;
	onError(error);
	return new RequestRejectedError(500, 'internal error');
}

/** Takes each prompt from its arrival to its terminator: decode, classify, intercept, ack, queue, handle. */
export class PromptRunner {
	readonly gate: SenderGate;
	readonly #slots: Slots;
	readonly #open = new Set<Reply>();
	#refusal?: RequestRejectedError;

	constructor(
		private readonly options: AgentServiceOptions,
		private readonly stats: Stats,
		private readonly onError: (error: unknown) => void,
	) {
		this.gate = new SenderGate({...options, resolveAgent: options.resolveAgent ?? directory(options.nc), onError});
		this.#slots = new Slots(options.maxConcurrentPrompts ?? 1, options.maxQueuedPrompts ?? 100);
	}

	get maxPayload(): number {
		return Math.min(this.options.maxPayload ?? Number.POSITIVE_INFINITY, maxPayloadOf(this.options.nc));
	}

	async run(message: Message, replySubject: string, handler: PromptHandler): Promise<void> {
		const reply = new Reply(this.options.nc, replySubject);
		const clock: {startedAt?: number} = {};
		this.#open.add(reply);
		reply.signal.addEventListener('abort', () => {
			this.#open.delete(reply);
			this.stats.record('prompt', performance.now() - (clock.startedAt ?? performance.now()), reply.error);
		});

		try {
			if (this.#refusal) throw this.#refusal;
			const envelope = this.#decode(message);
			const sender = await this.gate.admit(message);
			const context = {envelope, sender, subject: message.subject, headers: message.headers ?? {}};
			const handle = (): Promise<void> => this.#handle(context, reply, handler, clock);
			await intercept(this.options.interceptors ?? [], context, handle, this.onError);
			await reply.end();
		} catch (error) {
			// Once the stream is over, an exception is only the handler noticing.
			if (!reply.signal.aborted) await reply.end(toRejection(error, this.onError));
		}
	}

	/** Ends every open stream with this error, and refuses whatever still arrives. */
	abortAll(error: RequestRejectedError): void {
		this.#refusal = error;
		// Newest first, so that a freed slot starts nothing.
		for (const reply of [...this.#open].reverse()) reply.endNow(error);
	}

	#decode({data, headers}: Message): Envelope {
		const senderHeader = headers?.[senderHeaderName]?.[0];
		const bytes = data.length + (senderHeader === undefined ? 0 : headerBlockBytes(senderHeader));
		if (bytes > this.maxPayload) throw new ProtocolError(`request exceeds max_payload of ${this.maxPayload} bytes`);
		const envelope = decodeEnvelope(data);
		if (envelope.attachments.length > 0 && this.options.attachmentsOk === false) {
			throw new ProtocolError('this agent does not take attachments');
		}

		return envelope;
	}

	async #handle(
		{envelope, sender}: RequestContext,
		reply: Reply,
		handler: PromptHandler,
		clock: {startedAt?: number},
	): Promise<void> {
		const {keepAliveMs = 10_000, promptTimeoutMs} = this.options;
		const slot = this.#slots.take(reply.signal);
		reply.open(keepAliveMs);
		await slot;
		reply.signal.throwIfAborted();

		clock.startedAt = performance.now();
		const expire = (): void => reply.endNow(new RequestRejectedError(500, 'the prompt timed out'));
		const timer = promptTimeoutMs === undefined ? undefined : setTimeout(expire, promptTimeoutMs).unref();
		try {
			await handler(envelope, createResponseStream(reply, sender));
		} finally {
			clearTimeout(timer);
		}
	}
}
