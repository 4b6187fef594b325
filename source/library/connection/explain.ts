// The only code that reads the server's English. All else goes by a failure's `reason`.
import {PermissionViolationError} from '@nats-io/transport-node';
import {Failure, type FailureReason, messageOf} from '../protocol/failure.js';
import type {Login} from './login.js';
import {denial} from './messages.js';
import type {Spell} from './options.js';
import type {Settings} from './settings.js';

/** `text` follows "The server at …". */
type Cause = readonly [clue: RegExp, text: string, reason?: FailureReason];

function whyRefused({method, hasRefusedNonce}: Login, spell: Spell): string {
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

/** Matched in order against an error's codes and messages. */
const causes = ({login, spell}: Settings): readonly Cause[] => [
	[refused, whyRefused(login, spell), 'login'],
	[
		/account authentication expired/i,
		"says that the account's JWT has expired. Ask the operator to renew it.",
		'login',
	],
	[/authentication revoked/i, 'says that this user has been revoked. Ask the operator for new creds.', 'login'],
	[/maximum.*connections/i, 'has reached its limit of connections. Close one, or ask the operator to raise it.'],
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
		`does not start with a TLS handshake. Leave out ${spell('tlsfirst')}, or tls_first in the context.`,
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
		`cannot be reached: it did not answer. Check the address and the network, and whether it needs ${spell('tlsfirst')}.`,
		'no server',
	],
];

function cluesOf(error: unknown): string {
	if (!(error instanceof Error)) return String(error);
	const {code = ''} = error as {code?: unknown};
	return `${error.message} ${code} ${error.cause ? cluesOf(error.cause) : ''}`;
}

/** When it connects, a server refuses an expired JWT without saying why. */
const hasExpired = ({jwt, hasRefusedNonce}: Login, clues: string): boolean =>
	/user authentication expired/i.test(clues) ||
	(refused.test(clues) && !hasRefusedNonce && (jwt?.expiresAt ?? Infinity) <= Date.now());

/** Puts an error from connecting, or from a later reconnect, in words that name the remedy. */
export function explain(error: unknown, settings: Settings): Failure {
	if (error instanceof Failure) return error;
	if (error instanceof PermissionViolationError) return denial(error.operation, error.subject, settings.spell);
	const clues = cluesOf(error);
	if (hasExpired(settings.login, clues)) {
		const message = 'The user JWT has expired. Get new creds from the operator, then start again.';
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
