import {type JsonObject, parseObject} from './json.js';

export const defaultHeartbeatSeconds = 30;
export const maxHeartbeatBytes = 16 * 1024;

/** The fields that §8 defines, which extras may not use. */
export const heartbeatFields = [
	'agent',
	'owner',
	'session',
	'instance_id',
	'ts',
	'interval_s',
	'protocol_version',
	'endpoints',
];

export type Heartbeat = {
	readonly instanceId: string;
	readonly ts: string;
	readonly intervalSeconds: number;
	readonly extras: Readonly<JsonObject>;
};

export function decodeHeartbeat(payload: Uint8Array): Heartbeat | undefined {
	const fields = (payload.length <= maxHeartbeatBytes && parseObject(payload)) || {};
	const {agent, owner, session, instance_id, ts, interval_s, protocol_version, endpoints, ...extras} = fields;
	if (typeof agent !== 'string' || typeof owner !== 'string') return undefined;
	if (typeof instance_id !== 'string' || typeof ts !== 'string') return undefined;
	if (typeof interval_s !== 'number' || !Number.isFinite(interval_s) || interval_s <= 0) return undefined;
	return {instanceId: instance_id, ts, intervalSeconds: interval_s, extras};
}
