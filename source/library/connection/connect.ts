import {setTimeout as sleep} from 'node:timers/promises';
import type {NatsConnection} from '@nats-io/transport-node';
import type {Identity} from '../identity/agent-id.js';
import {openConnection} from '../nats-internals/transport.js';
import {dialled} from './dialled.js';
import {explain, isCertificateFault} from './explain.js';
import {findInboxPrefix} from './inbox-prefix.js';
import type {ConnectOptions} from './options.js';
import {resolveSettings, type Settings} from './settings.js';
import {ConnectionState} from './state.js';
import {watchForSilence} from './watchdog.js';

export {isTls} from '../nats-internals/private-fields.js';
export {settingsOf} from './dialled.js';
export type {ConnectOptions} from './options.js';

/** It has an identity if it logged in with a seed, unless sender identity is off. */
export type Connection = NatsConnection & {readonly identity?: Identity};

/** Tries each server once. Having connected, it reconnects for as long as it takes. */
export async function dial(settings: Settings): Promise<Connection> {
	const {servers, isWebSocket, name, inboxPrefix, login, tls, timeoutMs = 5000} = settings;
	let state: ConnectionState | undefined;
	const nc = await openConnection({
		servers,
		name,
		inboxPrefix,
		authenticator: nonce => login.answer(nonce),
		tls: tls && {handshakeFirst: tls.isFirst || isWebSocket},
		readPems: tls?.pems,
		upgrade: isWebSocket ? (await import('./websocket.js')).upgrade : undefined,
		// An absent server is an ordinary outage. A certificate that has expired meanwhile is news.
		onDialError: error => isCertificateFault(error) && state?.report(explain(error, settings)),
		timeout: timeoutMs,
		ignoreAuthErrorAbort: true,
		maxReconnectAttempts: -1,
		reconnectTimeWait: 500,
		reconnectJitter: 250,
		reconnectJitterTLS: 250,
		// The watchdog judges silence instead.
		maxPingOut: Number.POSITIVE_INFINITY,
	}).catch(error => {
		throw explain(error, settings);
	});
	state = ConnectionState.of(nc);
	dialled.set(nc, settings);
	watchForSilence(nc);
	settings.inboxPrefix = await findInboxPrefix(nc, settings);
	return Object.defineProperty(nc, 'identity', {get: () => settings.identity, enumerable: true});
}

/** Connects as the NATS CLI would: by these options, then `NATS_*` variables, then the context. */
export const connect = async (options: ConnectOptions = {}): Promise<Connection> => dial(resolveSettings(options));

/** Gives pending messages half a second to leave, then closes. Unlike `drain`, it works with the server gone. */
export async function closeConnection(nc: NatsConnection): Promise<void> {
	await Promise.race([ConnectionState.of(nc).confirm(), sleep(500, undefined, {ref: false})]);
	await nc.close().catch(() => {});
}
