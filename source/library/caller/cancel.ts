import type {NatsConnection} from '@nats-io/transport-node';
import {disconnected} from '../connection/messages.js';
import {signingOf} from '../connection/signing.js';
import {ConnectionState} from '../connection/state.js';
import type {Agent} from '../protocol/agent.js';
import {
	type CancelOrder,
	type CancelResult,
	cancelSubjectOf,
	cancelWaitMs,
	decodeCancelResult,
	encodeCancelOrder,
} from '../protocol/cancel-order.js';
import {decodeError} from '../protocol/chunks.js';
import {Failure} from '../protocol/failure.js';
import {signedRequest} from './request.js';

/** As long as the host waits for the calls to end, plus time for the round trip. */
const timeoutMs = cancelWaitMs + 5000;

/** Tells one instance to cancel calls that it lists, and gives its own account of what ended. */
export async function sendCancelOrder(nc: NatsConnection, agent: Agent, order: CancelOrder): Promise<CancelResult> {
	const subject = cancelSubjectOf(agent.prompt?.subject ?? '', agent.instanceId);
	if (!subject) throw new Failure('unreachable', 'Its prompt subject is not a standard one, so it takes no cancel.');
	const signing = await signingOf(nc);
	if (!ConnectionState.of(nc).canSend) throw disconnected();
	if (!signing.signs) throw new Failure('agent', `A host refuses a cancel that is not signed. ${signing.remedy}`);

	const reply = await signedRequest(nc, subject, encodeCancelOrder(order), timeoutMs);
	if (reply?.isNoResponders) {
		const problem = `Nobody listens on ${subject}. The host takes no cancel, has gone, or may not subscribe there.`;
		throw new Failure('unreachable', problem, 'no responders');
	}

	const error = reply && decodeError(reply);
	if (error) throw error;
	const result = reply && decodeCancelResult(reply.data);
	if (result) return result;
	throw new Failure('incomplete', 'The host did not confirm the cancel, so the work may go on.');
}
