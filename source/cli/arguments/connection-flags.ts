import {type ConnectOptions, parseSenderIdentity} from '../../library/connection/options.js';
import {spell, under, type Values} from './flags.js';

/** Each has the name of the library's option. */
export const connectionFlags = under('Connection', {
	server: {short: 's', value: '<urls>', help: 'NATS servers, with commas between\n(default 127.0.0.1:4222)'},
	context: {value: '<name>', help: 'a NATS CLI context (default: the selected one)'},
	noContext: {help: 'ignore contexts'},
	creds: {value: '<file>', help: 'log in with a creds file'},
	nkey: {value: '<file>', help: 'log in with an NKEY seed file'},
	user: {value: '<name>', help: 'log in as this user'},
	password: {value: '<text>', help: "the user's password"},
	token: {value: '<text>', help: 'log in with a token'},
	tlscert: {value: '<file>', help: 'a client certificate'},
	tlskey: {value: '<file>', help: "the certificate's key"},
	tlsca: {value: '<file>', help: 'trust this certificate authority'},
	tlsfirst: {help: "start TLS before the server's greeting"},
	inboxPrefix: {value: '<prefix>', help: 'receive replies under this prefix, not _INBOX'},
	account: {value: '<name>', help: 'the account to sign as, if the server cannot tell'},
	senderIdentity: {value: '<mode>', help: 'off or signed (default: sign if there is a seed)'},
});

export const optionsFromFlags = (flags: Values<typeof connectionFlags>): ConnectOptions => ({
	...Object.fromEntries(Object.entries(flags).filter(([name]) => name in connectionFlags)),
	senderIdentity: parseSenderIdentity(flags.senderIdentity, '--sender-identity'),
	name: 'agent-console',
	spellOption: spell,
});

/** For a command that scripts use. `json` says what it prints with `--json`. */
export const scriptFlags = (json: string) => ({json: {help: json}, ...connectionFlags});

export const scriptOptions = (flags: Values<ReturnType<typeof scriptFlags>>) => ({
	connect: optionsFromFlags(flags),
	isJson: flags.json === true,
});
