import type {NatsConnection} from '@nats-io/transport-node';
import {maxPayloadOf} from '../connection/delivery.js';
import {patienceOf} from '../connection/dialled.js';
import {request} from '../connection/messages.js';
import {decodeHeartbeat, type Heartbeat} from '../protocol/heartbeat.js';
import {senderHeaders} from './request.js';

/** Asks a status endpoint (§8). The reply has a heartbeat's fields, but it is unsigned and never counts as one. */
export async function askStatus(nc: NatsConnection, sub: string): Promise<Heartbeat | undefined> {
	const headers = await senderHeaders(nc, {sub, payload: new Uint8Array(), limit: maxPayloadOf(nc)});
	const reply = await request(nc, sub, {headers, timeoutMs: patienceOf(nc)});
	return reply && decodeHeartbeat(reply.data);
}
