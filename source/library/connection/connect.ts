import type {NatsConnection} from '@nats-io/transport-node';
import type {Identity} from '../identity/agent-id.js';
import {openConnection} from '../nats-internals/transport.js';
import {dialled} from './dialled.js';
import {explain} from './explain.js';
import type {ConnectOptions} from './options.js';
import {resolveSettings, type Settings} from './settings.js';
import {ConnectionState} from './state.js';

export {isTls} from '../nats-internals/private-fields.js';
export {settingsOf} from './dialled.js';
export type {ConnectOptions} from './options.js';

/** It has an identity if it logged in with a seed, unless sender identity is off. */
export type Connection = NatsConnection & {readonly identity?: Identity};

/** Tries each server once. Having connected, it reconnects for as long as it takes. */
export async function dial(settings: Settings): Promise<Connection> {
	const {servers, name, inboxPrefix, login, tls, identity} = settings;
	const nc = await openConnection({
		servers,
		name,
		inboxPrefix,
		authenticator: nonce => login.answer(nonce),
		tls: tls && {...tls.pems(), handshakeFirst: tls.isFirst},
		timeout: 5000,
		ignoreAuthErrorAbort: true,
		maxReconnectAttempts: -1,
		reconnectTimeWait: 500,
		reconnectJitter: 250,
		reconnectJitterTLS: 250,
		// A silent network shows within three intervals.
		pingInterval: 4000,
		maxPingOut: 2,
	}).catch(error => {
		throw explain(error, settings);
	});
	ConnectionState.of(nc);
	dialled.set(nc, settings);
	return Object.assign(nc, {identity});
}

/** Connects as the NATS CLI would: by these options, then `NATS_*` variables, then the context. */
export const connect = async (options: ConnectOptions = {}): Promise<Connection> => dial(resolveSettings(options));

/** Gives pending messages half a second to leave, then closes. Unlike `drain`, it works with the server gone. */
export async function closeConnection(nc: NatsConnection): Promise<void> {
	let timer: NodeJS.Timeout | undefined;
	const deadline = new Promise(resolve => {
		timer = setTimeout(resolve, 500);
	});
	await Promise.race([ConnectionState.of(nc).confirm(), deadline]);
	clearTimeout(timer);
	await nc.close().catch(() => {});
}
