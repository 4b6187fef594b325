import type {NatsConnection} from '@nats-io/transport-node';
import {patienceOf} from '../connection/dialled.js';
import {decodeHeartbeat, type Heartbeat} from '../protocol/heartbeat.js';
import {signedRequest} from './request.js';

/** Asks a status endpoint (§8). The reply has a heartbeat's fields, but it is unsigned and never counts as one. */
export async function askStatus(nc: NatsConnection, sub: string): Promise<Heartbeat | undefined> {
	const reply = await signedRequest(nc, sub, new Uint8Array(), patienceOf(nc));
	return reply && decodeHeartbeat(reply.data);
}
