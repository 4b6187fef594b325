import type {NatsConnection} from '@nats-io/transport-node';
import {newInbox} from '../connection/messages.js';
import {sha256} from '../identity/reply-digest.js';
import type {Agent} from '../protocol/agent.js';
import {type Attachment, encodeEnvelope} from '../protocol/envelope.js';
import {isCallId, newCallId} from '../protocol/extensions.js';
import {Failure} from '../protocol/failure.js';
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
	/** Asks for a decision, which the receipt then carries. */
	readonly confirm?: boolean;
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

export const liveRoute =
	(nc: NatsConnection): Route =>
	async (_request, wire) => {
		const reply = newInbox(nc);
		return {replySubject: reply, source: liveReply(nc, {...wire, reply})};
	};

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
	const data = encodeEnvelope({prompt: text, attachments, extras: {...extras, ...optIn}});
	const requiredBy = endpoint.minSenderTrust === 'signed' ? agent.address : undefined;
	const headers = await senderHeaders(nc, {sub, payload: data, limit: payloadLimit(nc, agent), identity, requiredBy});
	const request = {digest: sha256(data), callId, from: signerIn(headers), asksForDecision: confirm};
	const {replySubject, source} = await route(request, {subject, data, headers});
	const stream = new PromptStream(nc, agent, {...request, replySubject}, source, options);
	const sentHeaders = headers && Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, [value]]));
	options.onMessage?.({subject, data, headers: sentHeaders, isNoResponders: false});
	return stream;
}
