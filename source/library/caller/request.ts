import type {NatsConnection} from '@nats-io/transport-node';
import {type Delivery, deliver, maxPayloadOf} from '../connection/delivery.js';
import {disconnected, type Message, request} from '../connection/messages.js';
import {signingOf} from '../connection/signing.js';
import {ConnectionState} from '../connection/state.js';
import type {Identity} from '../identity/agent-id.js';
import {headerBlockBytes, readSenderHeader, senderHeaderName, signSender} from '../identity/sender-header.js';
import type {Agent, PromptEndpoint} from '../protocol/agent.js';
import {Failure} from '../protocol/failure.js';
import {describeSize} from '../protocol/sizes.js';
import {isPublishable} from '../protocol/subjects.js';

export function promptEndpointOf({address, prompt, metadata}: Agent): PromptEndpoint {
	if (prompt) return prompt;
	const version = metadata.protocol_version ?? 'unknown';
	throw new Failure('invalid', `${address} speaks protocol version ${version} and has no prompt endpoint.`);
}

/** The most that a request to this agent may weigh, with its header. */
export const payloadLimit = (nc: NatsConnection, agent: Agent): number =>
	Math.min(maxPayloadOf(nc), agent.prompt?.maxPayload ?? Number.POSITIVE_INFINITY);

export function checkAttachmentsOk(agent: Agent): void {
	if (promptEndpointOf(agent).attachmentsOk) return;
	throw new Failure('invalid', `${agent.address} does not take attachments. Put the content in the text instead.`);
}

export function checkSize(bytes: number, limit: number): void {
	if (bytes <= limit) return;
	const sizes = `${bytes - limit} bytes over the limit of ${describeSize(limit)} once encoded`;
	throw new Failure('invalid', `This message is ${sizes}. Shorten it or attach less.`);
}

export function checkSubject(subject: string): void {
	if (isPublishable(subject)) return;
	throw new Failure('invalid', 'The agent advertises a subject that is unsafe to publish to, so nothing was sent.');
}

/** The headers of a request: our signature if we can give one. Throws where unsigned will not do. */
export async function senderHeaders(
	nc: NatsConnection,
	message: {sub: string; payload: Uint8Array; limit?: number; identity?: Identity; requiredBy?: string},
): Promise<Record<string, string> | undefined> {
	const {sub, payload, limit = maxPayloadOf(nc), identity, requiredBy} = message;
	checkSize(payload.length, limit);
	const signing = await signingOf(nc, identity);
	// An outage also keeps us from signing, and must not be reported as a bad setting.
	if (!ConnectionState.of(nc).canSend) throw disconnected();
	if (signing.signs) {
		const value = signSender(signing.identity, {sub, payload});
		checkSize(payload.length + headerBlockBytes(value), limit);
		return {[senderHeaderName]: value};
	}

	if (requiredBy !== undefined) {
		throw new Failure('invalid', `${requiredBy} takes only signed prompts, and we cannot sign. ${signing.remedy}`);
	}

	if (signing.isRequired) throw new Failure('invalid', `Signing was asked for and is not possible. ${signing.remedy}`);
	return undefined;
}

/** As `request`, with our signature if we can give one. */
export const signedRequest = async (
	nc: NatsConnection,
	sub: string,
	data: Uint8Array,
	timeoutMs: number,
): Promise<Message | undefined> =>
	request(nc, sub, {data, headers: await senderHeaders(nc, {sub, payload: data}), timeoutMs});

/** A request as it went out, which is all that following its reply takes. */
export type SentRequest = {
	/** The SHA-256 of its payload. */
	readonly digest: string;
	readonly replySubject: string;
	/** The call's ID, if the request opted in to cancelling, the checkpoint and receipts. */
	readonly callId?: string;
	/** The key that signed it. */
	readonly from?: string;
	readonly asksForDecision?: boolean;
};

/** Sends an answer or a cancel. After a signed request with a call ID, the host takes only what the same key signed. */
export async function sendFollowUp(
	nc: NatsConnection,
	{callId, from}: Pick<SentRequest, 'callId' | 'from'>,
	{subject, data, identity}: {subject: string; data: Uint8Array; identity?: Identity},
): Promise<Delivery> {
	const signing = {sub: subject, payload: data, identity, requiredBy: 'This call'};
	return deliver(nc, subject, data, callId && from ? await senderHeaders(nc, signing) : undefined);
}

export const signerIn = (headers: Readonly<Record<string, string>> | undefined): string | undefined =>
	headers && readSenderHeader({[senderHeaderName]: [headers[senderHeaderName] ?? '']})?.user;
