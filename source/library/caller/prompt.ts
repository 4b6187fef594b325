import type {NatsConnection} from '@nats-io/transport-node';
import type {Identity} from '../identity/agent-id.js';
import type {Agent} from '../protocol/agent.js';
import {type Attachment, encodeEnvelope} from '../protocol/envelope.js';
import {Failure} from '../protocol/failure.js';
import {PromptStream, type StreamOptions} from './prompt-stream.js';
import {checkAttachmentsOk, checkSubject, payloadLimit, promptEndpointOf, senderHeaders} from './request.js';

export type PromptOptions = StreamOptions & {
	readonly attachments?: readonly Attachment[];
	/** Fields for the envelope beyond the protocol's own. */
	readonly extras?: Readonly<Record<string, unknown>>;
	/** Signs with this. A connection from `connect()` brings its own. */
	readonly identity?: Identity;
	/** Where to publish, if an import has renamed the subject that discovery reports. */
	readonly subject?: string;
	/** The subject to sign, if not the one that discovery reports. */
	readonly sub?: string;
};

/** Sends a prompt (§5). If this rejects, nothing was sent. */
export async function prompt(
	nc: NatsConnection,
	agent: Agent,
	text: string,
	options: PromptOptions = {},
): Promise<PromptStream> {
	const endpoint = promptEndpointOf(agent);
	const {attachments = [], extras, identity, subject = endpoint.subject, sub = endpoint.subject} = options;
	if (text === '') throw new Failure('invalid', 'A prompt needs some text.');
	if (!((options.idleTimeoutMs ?? 1) > 0)) throw new Failure('invalid', 'The idle timeout must be above 0.');
	if (attachments.length > 0) checkAttachmentsOk(agent);
	checkSubject(subject);

	const data = encodeEnvelope({prompt: text, attachments, extras});
	const requiredBy = endpoint.minSenderTrust === 'signed' ? agent.address : undefined;
	const headers = await senderHeaders(nc, {sub, payload: data, limit: payloadLimit(nc, agent), identity, requiredBy});
	const stream = new PromptStream(nc, agent, {subject, data, headers}, options);
	const sentHeaders = headers && Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, [value]]));
	options.onMessage?.({subject, data, headers: sentHeaders, isNoResponders: false});
	return stream;
}
