// The only code that reads the server's English. All else goes by a failure's `reason`.
import {type NatsConnection, PermissionViolationError} from '@nats-io/transport-node';
import {Failure, type FailureReason, messageOf} from '../protocol/failure.js';
import {denial} from './denial.js';
import {settingsOf} from './dialled.js';
import type {Login} from './login.js';
import {asInCode, type Spell} from './options.js';
import type {Settings} from './settings.js';

/** One reason why a connection fails. `text` completes the sentence "The server at <url> …". */
type Cause = readonly [clue: RegExp, text: string, reason?: FailureReason];

/** Of a connection that was made elsewhere, we know only the server. */
type Known = Pick<Settings, 'servers' | 'spell'> & Partial<Settings>;

function whyRefused(login: Login | undefined, spell: Spell): string {
	if (!login) return 'refused the login. Check the credentials.';
	const {method, hasRefusedNonce} = login;
	if (hasRefusedNonce) {
		return 'asked us to sign a nonce that is not plain text, which could forge a message, so we did not. Check that it is the server you meant.';
	}

	const [creds, nkey, user, password, token] = (['creds', 'nkey', 'user', 'password', 'token'] as const).map(spell);
	return {
		none: `needs a login. Give one with ${spell('context')}, ${creds}, ${nkey}, ${user} and ${password}, or ${token}.`,
		password: `refused the user name or password. Check ${user} and ${password}, or the context.`,
		token: `refused the token. Check ${token} or the context. A ${user} with no ${password} is sent as a token.`,
		nkey: `refused the NKEY. Check ${nkey}, or ask the server's operator to add its public key.`,
		jwt: `refused the JWT. Check that ${creds} is meant for this server, and that the user's account is still valid.`,
	}[method];
}

const refused = /authorization violation/i;
const tooManySubscriptions = /maximum subscriptions/i;

/** The known reasons why a connection fails. The first whose clue matches the error's code or message is given. */
const causes = ({login, spell, isWebSocket}: Known): readonly Cause[] => [
	[refused, whyRefused(login, spell), 'login'],
	[
		/account authentication expired/i,
		"says that the account's JWT has expired. Ask the operator to renew it.",
		'login',
	],
	[/authentication revoked/i, 'says that this user has been revoked. Ask the operator for new creds.', 'login'],
	[/maximum.*connections/i, 'has reached its limit of connections. Close one, or ask the operator to raise it.'],
	[
		tooManySubscriptions,
		'refused a subscription, so messages are being missed: this connection is at its limit. Ask the operator to raise max_subscriptions, or the "subs" limit of the account or user.',
		'denied',
	],
	[/ALTNAME_INVALID/, 'has a TLS certificate for another host. Connect with a name that the certificate lists.'],
	[/CERT_HAS_EXPIRED|CERT_NOT_YET_VALID/, 'has a TLS certificate that is out of date. Renew it, or check this clock.'],
	[
		/SELF_SIGNED|UNABLE_TO_(?:VERIFY|GET_ISSUER)|CERT_UNTRUSTED|CERT_SIGNATURE/,
		`has a TLS certificate that is not trusted. Give its certificate authority with ${spell('tlsca')}.`,
	],
	[
		/ALERT_(?:\w*CERTIFICATE|UNKNOWN_CA|HANDSHAKE_FAILURE)/,
		`wants a client certificate that it trusts. Give one with ${spell('tlscert')} and ${spell('tlskey')}.`,
	],
	[
		/authentication timeout/i,
		`hung up during the login. It may want a client certificate (${spell('tlscert')}, ${spell('tlskey')}), or be at its limit of connections.`,
	],
	[
		/WRONG_VERSION_NUMBER/,
		isWebSocket
			? 'does not offer TLS, which these settings demand. Check the port, or use ws:// with no TLS setting.'
			: `does not start with a TLS handshake. Leave out ${spell('tlsfirst')}, or tls_first in the context.`,
	],
	[
		/Unexpected server response: 40[137]/,
		'refused the WebSocket as not allowed. Check that any proxy in front of it lets you through.',
	],
	[
		/Unexpected server response|HPE_|socket hang up/,
		'does not offer a WebSocket there. Check the port and the path, and whether it needs wss:// or nats://.',
		'no server',
	],
	[/does not support 'tls'/, 'does not offer TLS, which these settings demand. Check the port, or leave out TLS.'],
	[
		/ENOTFOUND|EAI_AGAIN/,
		`cannot be reached: its host name is unknown. Check ${spell('server')} and the network.`,
		'no server',
	],
	[
		/E(?:HOST|NET)UNREACH/,
		'cannot be reached: there is no route to it. Check the address and the network.',
		'no server',
	],
	[
		/connection refused/i,
		`cannot be reached: connection refused. Start it, or pick another with ${spell('server')}.`,
		'no server',
	],
	[/unexpected response|JSON/, 'does not speak NATS. Check the port.', 'no server'],
	[
		/^timeout|undefined error/i,
		`cannot be reached: it did not answer. Check the address and the network, and whether it needs ${isWebSocket ? 'wss://' : `${spell('tlsfirst')} or ws://`}.`,
		'no server',
	],
];

function cluesOf(error: unknown): string {
	if (!(error instanceof Error)) return String(error);
	const {code = ''} = error as {code?: unknown};
	return `${error.message} ${code} ${error.cause ? cluesOf(error.cause) : ''}`;
}

/** When it connects, a server refuses an expired JWT without saying why. */
const hasExpired = (login: Login | undefined, clues: string): boolean =>
	/user authentication expired/i.test(clues) ||
	(refused.test(clues) && !login?.hasRefusedNonce && (login?.jwt?.expiresAt ?? Infinity) <= Date.now());

export const isSubscriptionLimit = (error: unknown): boolean => tooManySubscriptions.test(cluesOf(error));

export const isCertificateFault = (error: unknown): boolean => /CERT|UNABLE_TO_VERIFY/.test(cluesOf(error));

/** Puts an error from connecting, or from a later reconnect, in words that name the remedy. */
export function explain(error: unknown, settings: Known): Failure {
	if (error instanceof Failure) return error;
	if (error instanceof PermissionViolationError) return denial(error.operation, error.subject, {spell: settings.spell});
	const clues = cluesOf(error);
	if (hasExpired(settings.login, clues)) {
		const message = 'The user JWT has expired. Get new creds from the operator, and save them over the old ones.';
		return new Failure('unreachable', message, 'login');
	}

	const detail = (messageOf(error) || clues)
		.replace(/[^ -~]+/g, ' ')
		.trim()
		.slice(0, 200);
	const [, text = `cannot be reached: ${detail}. Check the address and the network.`, reason] =
		causes(settings).find(([clue]) => clue.test(clues)) ?? [];
	return new Failure('unreachable', `The server at ${settings.servers.join(', ')} ${text}`, reason);
}

export const explainOn = (nc: NatsConnection, error: unknown): Failure =>
	explain(error, settingsOf(nc) ?? {servers: [nc.getServer() || 'its address'], spell: asInCode});

export function closedForGood(nc: NatsConnection, cause: Error | undefined): Failure {
	const why = cause && explainOn(nc, cause);
	return new Failure('unreachable', `The connection was closed for good.${why ? ` ${why.message}` : ''}`, why?.reason);
}
