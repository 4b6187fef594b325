// The request that a desk's members get in place of the caller's own.
import type {Tracker} from '../../library/caller/tracker.js';
import {formatAgentId} from '../../library/identity/agent-id.js';
import {maxSenderHeaderBytes} from '../../library/identity/sender-header.js';
import type {DeskField} from '../../library/protocol/desk.js';
import {type Envelope, encodeEnvelope} from '../../library/protocol/envelope.js';
import {hasCallId, newCallId} from '../../library/protocol/extensions.js';
import {ProtocolError} from '../../library/protocol/failure.js';
import type {JsonObject} from '../../library/protocol/json.js';
import {furtherFields} from '../inbox/contents.js';
import {isRegisteredWith} from '../inbox/registration.js';
import type {Prompt} from '../programs/service.js';

/** Throws the caller's error for a request that a desk does not take. */
export function checkPassable({extras}: Envelope, people: readonly string[]): void {
	if (extras.confirm || extras.expect !== undefined) {
		const remedy = `Ask its people with: agent-console confirm --from ${people.join(',')}`;
		throw new ProtocolError(`a desk does not sign for anybody. ${remedy}`);
	}

	// Two desks that answer for each other would pass one request round until both were full.
	if (extras.desk !== undefined) throw new ProtocolError('a desk takes no request from another desk');
}

type Options = {address: string; withinMs: number; tracker: Tracker; trace: JsonObject; limit: number};

export function passedOn(
	{envelope, stream: {sender}}: Prompt,
	{address, withinMs, tracker, trace, limit}: Options,
): {payload: Uint8Array; callId: string} {
	const now = Date.now();
	const caller = sender.trust === 'verified' && tracker.instances.find(({agent}) => isRegisteredWith(sender.id, agent));
	const desk: DeskField = {
		address,
		from: {
			trust: sender.trust,
			id: sender.trust === 'unsigned' ? undefined : formatAgentId(sender.id),
			address: caller ? caller.agent.address.slice(0, 300) : undefined,
			has_call_id: hasCallId(envelope),
		},
		since: new Date(now).toISOString(),
		until: new Date(now + withinMs).toISOString(),
	};
	const callId = newCallId();
	const extras = {...furtherFields(envelope), ...trace, call_id: callId, desk};
	const payload = encodeEnvelope({...envelope, extras});
	const excess = payload.length + maxSenderHeaderBytes - limit;
	if (excess > 0) throw new ProtocolError(`the request is ${excess} bytes too large for the desk to pass on`);
	return {payload, callId};
}
