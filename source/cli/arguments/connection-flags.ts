import {type ConnectOptions, parseSenderIdentity} from '../../library/connection/options.js';
import {durationOf} from '../../library/protocol/durations.js';
import {spell, under, type Values} from './flags.js';

/** All but `tlsFirst` and `connectionName` have the name of the library's option. */
export const connectionFlags = under('Connection', {
	server: {
		short: 's',
		value: '<urls>',
		help: 'nats://, tls://, ws:// or wss:// URLs, with commas between (default 127.0.0.1:4222)',
	},
	context: {value: '<context>', help: 'a NATS CLI context (default: the selected one)'},
	noContext: {help: 'ignore contexts'},
	creds: {value: '<file>', help: 'log in with a creds file'},
	nkey: {value: '<file>', help: 'log in with an NKEY seed file'},
	jwt: {value: '<jwt>', help: 'log in with a user JWT, or its file'},
	seed: {value: '<seed>', help: "the JWT's seed, or its file"},
	user: {value: '<name>', help: 'log in as this user'},
	password: {value: '<text>', help: "the user's password, file://<path> or env://<name>"},
	token: {value: '<text>', help: 'log in with a token'},
	tlscert: {value: '<file>', help: 'a client certificate'},
	tlskey: {value: '<file>', help: "the certificate's key"},
	tlsca: {value: '<file>', help: 'trust this certificate authority'},
	tlsfirst: {help: "start TLS before the server's greeting"},
	tlsFirst: {help: 'the same as --tlsfirst'},
	connectionName: {value: '<name>', help: "the name that the server's monitoring shows"},
	timeout: {value: '<duration>', help: 'how long to wait for the server, such as 10s'},
	inboxPrefix: {
		value: '<prefix>',
		help: "receive replies under this prefix (default: _INBOX, or your own on a team's server)",
	},
	jsDomain: {value: '<domain>', help: 'the JetStream domain that keeps replies'},
	jsApiPrefix: {value: '<prefix>', help: "reach JetStream's API under this prefix"},
	account: {value: '<name>', help: 'the account to sign as, if the server cannot tell'},
	senderIdentity: {value: '<mode>', help: 'off or signed (default: sign if there is a seed)'},
});

export function optionsFromFlags(
	flags: Values<typeof connectionFlags> & {readonly trustedKeys?: string},
): ConnectOptions {
	const {tlsFirst, connectionName = 'agent-console', ...others} = flags;
	return {
		...Object.fromEntries(Object.entries(others).filter(([name]) => name in connectionFlags)),
		tlsfirst: flags.tlsfirst ?? tlsFirst,
		timeout: durationOf(flags.timeout, '--timeout'),
		senderIdentity: parseSenderIdentity(flags.senderIdentity, '--sender-identity'),
		name: connectionName,
		inboxPrefixOf: async key =>
			(await import('../../core/trust/inbox-prefix.js')).listedInboxPrefix(key, flags.trustedKeys),
		spellOption: spell,
	};
}

/** For a command that scripts use. `json` says what it prints with `--json`. */
export const scriptFlags = (json: string) => ({json: {help: json}, ...connectionFlags});

export const scriptOptions = (flags: Values<ReturnType<typeof scriptFlags>>) => ({
	connect: optionsFromFlags(flags),
	isJson: flags.json === true,
});
