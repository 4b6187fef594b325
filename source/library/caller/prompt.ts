import type {NatsConnection} from '@nats-io/transport-node';
import {newInbox} from '../connection/messages.js';
import {sha256} from '../identity/reply-digest.js';
import type {Agent} from '../protocol/agent.js';
import {
	conversationExtension,
	isConversationName,
	leastUnverifiedLength,
	newConversationName,
} from '../protocol/conversation.js';
import type {Attachment} from '../protocol/envelope.js';
import {isCallId, newCallId} from '../protocol/extensions.js';
import {Failure} from '../protocol/failure.js';
import {publishEdge} from '../trace/records.js';
import {encodeTraced, type Trace} from '../trace/thread.js';
import {PromptStream, type StreamOptions} from './prompt-stream.js';
import {liveReply, type ReplySource, type WireRequest} from './reply-source.js';
import {
	checkAttachmentsOk,
	checkSubject,
	payloadLimit,
	promptEndpointOf,
	type SentRequest,
	senderHeaders,
	signerIn,
} from './request.js';

export type PromptOptions = StreamOptions & {
	readonly attachments?: readonly Attachment[];
	/** Fields for the envelope beyond the protocol's own. */
	readonly extras?: Readonly<Record<string, unknown>>;
	/** Opts in to cancel, the checkpoint and receipts. One is made anyway if the agent advertises any, and for `confirm`. */
	readonly callId?: string;
	/**
	 * Prompts with the same name belong together, so that the agent remembers the earlier ones. It has up to 64 letters,
	 * digits, `-` and `_`. If the prompt is not signed, it must be random and have 22 or more: see `newConversationName`.
	 */
	readonly conversation?: string;
	/** Asks for a decision, which the receipt then carries. */
	readonly confirm?: boolean;
	readonly trace?: Trace;
	/** Where to publish, if an import has renamed the subject that discovery reports. */
	readonly subject?: string;
	/** The subject to sign, if not the one that discovery reports. */
	readonly sub?: string;
};

/** Decides where a request's reply goes, and gives the source that publishes the request and hears that reply. */
export type Route = (
	request: Omit<SentRequest, 'replySubject'>,
	wire: Omit<WireRequest, 'reply'>,
) => Promise<{replySubject: string; source: ReplySource}>;

const liveRoute =
	(nc: NatsConnection): Route =>
	async (_request, wire) => {
		const reply = newInbox(nc);
		return {replySubject: reply, source: liveReply(nc, {...wire, reply})};
	};

export const hasConversations = ({prompt}: Agent): boolean =>
	prompt?.extensions.includes(conversationExtension) === true;

function checkConversation(name: string, agent: Agent, isSigned: boolean): void {
	if (!isConversationName(name)) {
		throw new Failure('invalid', 'A conversation\'s name has 1 to 64 letters, digits, "-" and "_".');
	}

	if (!hasConversations(agent)) {
		throw new Failure('invalid', `${agent.address} does not keep conversations by name. Send the prompt without one.`);
	}

	if (isSigned || name.length >= leastUnverifiedLength) return;
	throw new Failure(
		'invalid',
		`This prompt is not signed, so anyone who guessed the conversation's name could join it. Use a random name of ${leastUnverifiedLength} characters or more, such as ${newConversationName()}`,
	);
}

/** Sends a prompt (§5). If this rejects, nothing was sent. */
export const prompt = (
	nc: NatsConnection,
	agent: Agent,
	text: string,
	options: PromptOptions = {},
): Promise<PromptStream> => promptBy(liveRoute(nc), nc, agent, text, options);

export async function promptBy(
	route: Route,
	nc: NatsConnection,
	agent: Agent,
	text: string,
	options: PromptOptions,
): Promise<PromptStream> {
	if (!agent?.address) throw new Failure('invalid', 'prompt() needs an agent that discover() found. Is it running?');
	const endpoint = promptEndpointOf(agent);
	const {attachments = [], extras, identity, subject = endpoint.subject, sub = endpoint.subject} = options;
	if (text === '') throw new Failure('invalid', 'A prompt needs some text.');
	if (!((options.idleTimeoutMs ?? 1) > 0)) throw new Failure('invalid', 'The idle timeout must be above 0.');
	if (attachments.length > 0) checkAttachmentsOk(agent);
	checkSubject(subject);

	const {confirm, callId = confirm || endpoint.extensions.length > 0 ? newCallId() : undefined} = options;
	if (callId !== undefined && !isCallId(callId)) {
		throw new Failure('invalid', 'A call ID has 22 to 64 letters, digits, "-" and "_", and must be random.');
	}

	const optIn = callId && {call_id: callId, ...(confirm && {confirm})};
	const {conversation} = options;
	const limit = payloadLimit(nc, agent);
	const {payload: data, edge} = encodeTraced(
		{prompt: text, attachments, extras: {...extras, ...(conversation && {conversation}), ...optIn}},
		{trace: options.trace, callId, limit},
	);
	const requiredBy = endpoint.minSenderTrust === 'signed' ? agent.address : undefined;
	const headers = await senderHeaders(nc, {sub, payload: data, limit, identity, requiredBy});
	if (conversation !== undefined) checkConversation(conversation, agent, headers !== undefined);
	const request = {digest: sha256(data), callId, from: signerIn(headers), asksForDecision: confirm};
	if (edge && headers) await publishEdge(nc, edge, identity);
	const {replySubject, source} = await route(request, {subject, data, headers});
	const stream = new PromptStream(nc, agent, {...request, replySubject}, source, options);
	const sentHeaders = headers && Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, [value]]));
	options.onMessage?.({subject, data, headers: sentHeaders, isNoResponders: false});
	return stream;
}
