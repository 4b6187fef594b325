import {SenderResolver} from '../caller/directory.js';
import {maxPayloadOf} from '../connection/delivery.js';
import type {Message} from '../connection/messages.js';
import {gateOptionNames, SenderGate} from '../identity/gate.js';
import {sha256} from '../identity/reply-digest.js';
import {headerBlockBytes, senderHeaderName} from '../identity/sender-header.js';
import type {Controls} from '../protocol/controls.js';
import {controlsOf} from '../protocol/controls-wire.js';
import {conversationOf} from '../protocol/conversation.js';
import {Deadline} from '../protocol/deadline.js';
import {decodeEnvelope, type Envelope} from '../protocol/envelope.js';
import {CancelledError, hasCallId, isKept} from '../protocol/extensions.js';
import {attempt, ProtocolError, publicFailure, RequestRejectedError} from '../protocol/failure.js';
import {serving} from '../trace/thread.js';
import {AdmittedCalls} from './admitted-calls.js';
import type {CallerCheck} from './ask.js';
import {Control} from './control.js';
import {intercept, type RequestContext} from './interceptors.js';
import type {AgentServiceOptions} from './options.js';
import {signingKeyOf, subjectOf} from './registration.js';
import {Repeats} from './repeats.js';
import {Reply} from './reply.js';
import {ReplyRecord, type RequestId} from './reply-record.js';
import {createResponseStream, type ResponseStream} from './response-stream.js';
import {Slots} from './slots.js';
import type {EndpointTotals} from './stats.js';

export type PromptHandler = (envelope: Envelope, stream: ResponseStream) => unknown;

/** What a caller is told of an exception. Its text may hold anything, so only a deliberate refusal's is passed on. */
export function toRejection(error: unknown, onError: (error: unknown) => void): RequestRejectedError {
	if (error instanceof RequestRejectedError) return error;
	onError(error);
	return publicFailure('handler threw', 'internal error');
}

/** Takes each prompt from its arrival to its terminator: decode, classify, intercept, ack, queue, handle. */
export class PromptRunner {
	readonly gate: SenderGate;
	readonly calls: AdmittedCalls;
	readonly #slots: Slots;
	/** For requests about a conversation, which must not wait behind its prompt. */
	readonly #requestSlots = new Slots(8, 100);
	readonly #open = new Set<Reply>();
	readonly #repeats: Repeats;
	#refusal?: RequestRejectedError;

	constructor(
		private readonly options: AgentServiceOptions,
		private readonly stats: EndpointTotals,
		private readonly onError: (error: unknown) => void,
	) {
		const resolver = new SenderResolver(options.nc, {ttlMs: options.resolveTtlMs});
		const {resolveAgent = id => resolver.resolve(id)} = options;
		const policy = Object.fromEntries(gateOptionNames.map(name => [name, options[name]]));
		this.gate = new SenderGate({...policy, resolveAgent, onError});
		this.calls = new AdmittedCalls(options);
		this.#repeats = new Repeats(options.maxKeptReplyBytes);
		this.#slots = new Slots(options.maxConcurrentPrompts ?? 1, options.maxQueuedPrompts ?? 100);
	}

	get maxPayload(): number {
		return Math.min(this.options.maxPayload ?? Number.POSITIVE_INFINITY, maxPayloadOf(this.options.nc));
	}

	async run(message: Message, replySubject: string, handler: PromptHandler): Promise<void> {
		const reply = new Reply(this.options.nc, replySubject);
		let controls: Controls = {};
		this.#open.add(reply);
		reply.ended.addEventListener('abort', () => {
			this.#open.delete(reply);
			if (controls.request) return;
			// A cancel is somebody's wish, and no fault of the agent.
			const fault = reply.error instanceof CancelledError ? undefined : reply.error;
			this.stats.record('prompt', reply.startedAt && performance.now() - reply.startedAt, fault);
		});

		try {
			const context = await this.#admit(message, reply).catch(error => {
				this.stats.prompts++;
				if (error instanceof RequestRejectedError) this.tellRefused(error);
				throw error;
			});
			if (!context) return;
			const {onControls, interceptors = []} = this.options;
			if (onControls) controls = controlsOf(context.envelope);
			if (onControls && controls.request) await this.#handle(context, reply, onControls, controls);
			else {
				this.stats.prompts++;
				const handle = (): Promise<void> => this.#handle(context, reply, handler, controls);
				await serving(context.envelope, () => intercept(interceptors, context, handle, this.onError));
			}

			await reply.end();
		} catch (error) {
			// After a cancel or the end, an exception is only the handler noticing.
			await reply.end(reply.signal.aborted ? undefined : toRejection(error, this.onError));
		}
	}

	tellRefused(refusal: RequestRejectedError): void {
		attempt(() => this.options.onRefused?.(refusal), this.onError);
	}

	isReplyingTo(subject: string): boolean {
		return [...this.#open].some(reply => reply.subject === subject);
	}

	/** Ends every open stream with this error, and refuses whatever still arrives. */
	abortAll(error: RequestRejectedError): void {
		this.#refusal = error;
		// Newest first, so that a freed slot starts nothing.
		for (const reply of [...this.#open].reverse()) reply.endNow(error);
	}

	/** Gives nothing if the request repeats an earlier one, whose reply it has then been given. */
	async #admit(message: Message, reply: Reply): Promise<RequestContext | undefined> {
		const envelope = this.#decode(message);
		const request = hasCallId(envelope) ? sha256(message.data) : undefined;
		// A refusal is signed too, so that a caller can tell it from an impostor's.
		if (request) reply.record = this.#newRecord({request, from: null});
		if (this.#refusal) throw this.#refusal;
		const sender = await this.gate.admit(message);
		if (request) {
			const id = {request, from: sender.trust === 'verified' ? sender.id.user : null};
			reply.record = this.#newRecord(id);
			if (this.#answerRepeat(id, reply)) return undefined;
			this.#repeats.add(id, reply);
		}

		return {id: reply.id, envelope, sender, digest: request, subject: message.subject, headers: message.headers ?? {}};
	}

	#newRecord(id: RequestId): ReplyRecord {
		return new ReplyRecord(id, subjectOf('prompt', this.options), signingKeyOf(this.options));
	}

	/** Answers a request that has been seen before, without running it again. False if it is new. */
	#answerRepeat(id: RequestId, reply: Reply): boolean {
		const cancel = this.#repeats.cancelOf(id);
		if (cancel) {
			reply.endNow(cancel);
			return true;
		}

		const known = this.#repeats.find(id);
		const earlier = known === undefined || known === 'gone' ? (this.options.recallReply?.(id) ?? known) : known;
		if (earlier === undefined) return false;
		if (earlier === 'gone' || (earlier instanceof Reply && !earlier.moveTo(reply.subject))) {
			throw new RequestRejectedError(409, 'this request was taken before, and its reply is not kept');
		}

		if (earlier instanceof Reply) reply.markEnded();
		else reply.repeat(earlier);
		return true;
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
		controls: Controls,
	): Promise<void> {
		const {keepAliveMs = 10_000, promptTimeoutMs = Number.POSITIVE_INFINITY} = this.options;
		const from = reply.record?.id.from;
		const isFromCaller: CallerCheck = message => !from || this.gate.isSignedBy(from, message);
		const senderKey = sender.trust === 'verified' ? sender.id.user : undefined;
		const conversation = this.options.conversations ? conversationOf(envelope, senderKey) : undefined;
		const slots = controls.request ? this.#requestSlots : this.#slots;
		const isQueued = !slots.hasRoom(conversation?.id);
		const slot = slots.take(reply.signal, reply.ended, conversation?.id);
		if (!controls.request) this.calls.add(reply, senderKey);
		const control = reply.record && new Control(reply, isFromCaller);
		reply.isKept = isKept(envelope);
		reply.open(keepAliveMs, isQueued);
		const wasQueued = await slot;
		reply.signal.throwIfAborted();

		reply.start();
		const expire = (): void => reply.endNow(publicFailure('time limit', 'the prompt timed out'));
		const deadline = new Deadline(promptTimeoutMs, expire);
		reply.ended.addEventListener('abort', () => deadline.stop());
		try {
			await handler(
				envelope,
				createResponseStream(reply, {envelope, sender, conversation, wasQueued, isFromCaller, control, controls}),
			);
		} finally {
			deadline.stop();
		}
	}
}
