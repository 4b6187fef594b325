// A caller publishes a signed record of each traced call. It names the caller and the parent thread, and no callee.

import {randomBytes} from 'node:crypto';
import type {NatsConnection} from '@nats-io/transport-node';
import {toNatsHeaders} from '../connection/messages.js';
import {signingOf} from '../connection/signing.js';
import {formatAgentId, type Identity} from '../identity/agent-id.js';
import {verifySender} from '../identity/sender.js';
import {senderHeaderName, signSender} from '../identity/sender-header.js';
import {attempt} from '../protocol/failure.js';
import {parseObject, toBytes} from '../protocol/json.js';
import {type Edge, isThreadId, toThread} from './thread.js';

export const edgeSubject = 'TRACE.edges';

/** A record's text and its `Agent-Sender` header. It proves the same wherever it is passed on to. */
export type SignedRecord = {readonly record: string; readonly header: string};

/** An edge, and the key that signed its record. */
export type SignedEdge = Edge & {readonly by: string};

/** Gives what it published. Tracing never fails a call, so it gives nothing if it cannot sign or send. */
export async function publishEdge(
	nc: NatsConnection,
	{threadId, parentId, rootId}: Edge,
	identity?: Identity,
): Promise<SignedRecord | undefined> {
	try {
		const signing = await signingOf(nc, identity);
		if (!signing.signs) return undefined;
		const {account, signer} = signing.identity;
		const id = randomBytes(16).toString('hex');
		const record = JSON.stringify({
			version: 1,
			kind: 'edge',
			record_id: id,
			ts: Math.floor(Date.now() / 1000),
			agent: formatAgentId({account, user: signer.user}),
			thread_id: threadId,
			parent_id: parentId,
			root_id: rootId,
			tool_call_id: null,
			turn_count_hint: 0,
		});
		const payload = toBytes(record);
		const header = signSender(signing.identity, {sub: edgeSubject, payload, nonce: id});
		nc.publish(edgeSubject, payload, {headers: toNatsHeaders({[senderHeaderName]: header, 'Nats-Msg-Id': id})});
		return {record, header};
	} catch {
		return undefined;
	}
}

/** What a record says, unchecked. The subject has records of other kinds too. */
export function edgeIn(record: string): Edge | undefined {
	const {version, kind, thread_id, root_id, parent_id: parentId} = parseObject(record) ?? {};
	const thread = version === 1 && kind === 'edge' ? toThread(thread_id, root_id) : undefined;
	return thread && (parentId === null || isThreadId(parentId)) ? {...thread, parentId} : undefined;
}

/** A record's edge, if the agent that it names signed it, under the record's own ID. */
export function verifyRecord({record, header}: SignedRecord): SignedEdge | undefined {
	const message = {subject: edgeSubject, data: toBytes(record), headers: {[senderHeaderName]: [header]}};
	const sender = attempt(() => verifySender(message, 'stored'));
	const {agent, record_id} = parseObject(record) ?? {};
	if (sender?.trust !== 'verified' || agent !== formatAgentId(sender.id) || record_id !== sender.nonce)
		return undefined;
	const edge = edgeIn(record);
	return edge && {...edge, by: sender.id.user};
}
