import type {NatsConnection} from '@nats-io/transport-node';
import {checkSubject, signedRequest} from '../../library/caller/request.js';
import type {Agent} from '../../library/protocol/agent.js';
import {decodeError} from '../../library/protocol/chunks.js';
import {Failure} from '../../library/protocol/failure.js';
import {isObject, type JsonObject, parseObject, toBytes} from '../../library/protocol/json.js';

/** A session as its controller describes it. */
export type SpawnedSession = Readonly<JsonObject> & {readonly session_id: string};

/** A controller starts and stops other agents, through endpoints outside the specification. */
export const isController = (agent: Agent): boolean => agent.metadata.role === 'controller';

const isSession = (value: unknown): value is SpawnedSession => isObject(value) && typeof value.session_id === 'string';

async function call(nc: NatsConnection, agent: Agent, name: string, body?: JsonObject): Promise<JsonObject> {
	const subject = agent.endpoints.find(endpoint => endpoint.name === name)?.subject;
	if (subject === undefined) throw new Failure('invalid', `${agent.address} has no ${name} endpoint.`);
	checkSubject(subject);
	const data = toBytes(body ? JSON.stringify(body) : '');
	const reply = await signedRequest(nc, subject, data, name === 'spawn' ? 15_000 : 10_000);
	if (!reply) throw new Failure('incomplete', `No reply to ${name}. It may still have happened: list the sessions.`);
	if (reply.isNoResponders) throw new Failure('unreachable', `Nobody is listening at ${agent.address}.`);
	const result = decodeError(reply) ?? parseObject(reply.data);
	if (result instanceof Failure) throw result;
	if (!result) throw new Failure('agent', `The reply to ${name} is not a JSON object.`);
	return result;
}

export async function listSessions(nc: NatsConnection, controller: Agent): Promise<SpawnedSession[]> {
	const {sessions} = await call(nc, controller, 'list');
	if (!Array.isArray(sessions)) throw new Failure('agent', 'The reply to list has no sessions.');
	return sessions.filter(isSession);
}

export async function spawnSession(
	nc: NatsConnection,
	controller: Agent,
	settings: JsonObject,
): Promise<SpawnedSession> {
	const session = await call(nc, controller, 'spawn', settings);
	if (!isSession(session)) throw new Failure('agent', 'The reply to spawn names no session.');
	return session;
}

export async function stopSession(nc: NatsConnection, controller: Agent, sessionId: string): Promise<void> {
	const {ok} = await call(nc, controller, 'stop', {session_id: sessionId});
	if (ok !== true) throw new Failure('agent', 'The controller did not confirm the stop.');
}
