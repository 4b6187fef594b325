import {PermissionViolationError} from '@nats-io/transport-node';
import {Failure, messageOf} from '../protocol/failure.js';
import type {Login} from './login.js';
import {denial} from './messages.js';
import type {Settings} from './settings.js';

const refusals: Record<Login['method'], string> = {
	none: 'needs a login. Give one with --context, --creds, --nkey, --user and --password, or --token.',
	password: 'refused the user name or password. Check --user and --password, or the context.',
	token: 'refused the token. Check --token or the context. A --user with no --password is sent as a token.',
	nkey: "refused the NKEY. Check --nkey, or ask the server's operator to add its public key.",
	jwt: "refused the JWT. Check that --creds is meant for this server, and that the user's account is still valid.",
};

/** Matched in order against an error's codes and messages. Each text follows "The server at …". */
const causes: readonly (readonly [RegExp, string])[] = [
	[/account authentication expired/i, "says that the account's JWT has expired. Ask the operator to renew it."],
	[/authentication revoked/i, 'says that this user has been revoked. Ask the operator for new creds.'],
	[/maximum.*connections/i, 'has reached its limit of connections. Close one, or ask the operator to raise it.'],
	[/ALTNAME_INVALID/, 'has a TLS certificate for another host. Connect with a name that the certificate lists.'],
	[/CERT_HAS_EXPIRED|CERT_NOT_YET_VALID/, 'has a TLS certificate that is out of date. Renew it, or check this clock.'],
	[
		/SELF_SIGNED|UNABLE_TO_(?:VERIFY|GET_ISSUER)|CERT_UNTRUSTED|CERT_SIGNATURE/,
		'has a TLS certificate that is not trusted. Give its certificate authority with --tlsca.',
	],
	[
		/ALERT_(?:\w*CERTIFICATE|UNKNOWN_CA|HANDSHAKE_FAILURE)/,
		'wants a client certificate that it trusts. Give one with --tlscert and --tlskey.',
	],
	[
		/authentication timeout/i,
		'hung up during the login. It may want a client certificate (--tlscert, --tlskey), or be at its limit of connections.',
	],
	[/WRONG_VERSION_NUMBER/, 'does not start with a TLS handshake. Leave out --tlsfirst, or tls_first in the context.'],
	[/does not support 'tls'/, 'does not offer TLS, which these settings demand. Check the port, or leave out TLS.'],
	[/ENOTFOUND|EAI_AGAIN/, 'cannot be reached: its host name is unknown. Check --server and the network.'],
	[/connection refused/i, 'cannot be reached: connection refused. Start it, or pick another with --server.'],
	[/unexpected response|JSON/, 'does not speak NATS. Check the port.'],
	[
		/^timeout|undefined error/i,
		'cannot be reached: it did not answer. Check the address and the network, and whether it needs --tlsfirst.',
	],
];

function cluesOf(error: unknown): string {
	if (!(error instanceof Error)) return String(error);
	const {code = ''} = error as {code?: unknown};
	return `${error.message} ${code} ${error.cause ? cluesOf(error.cause) : ''}`;
}

function describe(error: unknown, {login, servers}: Settings): string {
	const server = `The server at ${servers.join(', ')}`;
	const clues = cluesOf(error);
	const isRefused = /authorization violation/i.test(clues);
	if (isRefused && login.hasRefusedNonce) {
		return `${server} asked us to sign a nonce that is not plain text, which could forge a message, so we did not. Check that it is the server you meant.`;
	}

	if (/user authentication expired/i.test(clues) || (isRefused && (login.jwt?.expiresAt ?? Infinity) <= Date.now())) {
		return 'The user JWT has expired. Get new creds from the operator, then start again.';
	}

	if (isRefused) return `${server} ${refusals[login.method]}`;
	const cause = causes.find(([pattern]) => pattern.test(clues))?.[1];
	const detail = (messageOf(error) || clues)
		.replace(/[^ -~]+/g, ' ')
		.trim()
		.slice(0, 200);
	return `${server} ${cause ?? `cannot be reached: ${detail}. Check the address and the network.`}`;
}

/** Puts an error from connecting, or from a later reconnect, in words that name the remedy. */
export function explain(error: unknown, settings: Settings): Failure {
	if (error instanceof Failure) return error;
	if (error instanceof PermissionViolationError) return denial(error.operation, error.subject);
	return new Failure('unreachable', describe(error, settings));
}
