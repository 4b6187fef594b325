import {type ConnectOptions, parseSenderIdentity} from '../../library/connection/options.js';
import {Failure} from '../../library/protocol/failure.js';

const text = {type: 'string'} as const;

/** Flag definitions for meow. */
export const connectionFlags = {
	server: {type: 'string', shortFlag: 's'},
	// meow reads --no-context as a second --context, with the value false.
	context: {type: 'string', isMultiple: true},
	creds: text,
	nkey: text,
	user: text,
	password: text,
	token: text,
	tlscert: text,
	tlskey: text,
	tlsca: text,
	tlsfirst: {type: 'boolean'},
	inboxPrefix: text,
	account: text,
	senderIdentity: text,
} as const;

export const connectionHelp = `Connection
  -s, --server <urls>       NATS servers, with commas between (default 127.0.0.1:4222)
  --context <name>          a NATS CLI context (default: the selected one)
  --no-context              ignore contexts
  --creds <file>            log in with a creds file
  --nkey <file>             log in with an NKEY seed file
  --user <name>             log in as this user
  --password <text>         the user's password
  --token <text>            log in with a token
  --tlscert <file>          a client certificate
  --tlskey <file>           the certificate's key
  --tlsca <file>            trust this certificate authority
  --tlsfirst                start TLS before the server's greeting
  --inbox-prefix <prefix>   receive replies under this prefix, not _INBOX
  --account <name>          the account to sign as, if the server cannot tell
  --sender-identity <mode>  off or signed (default: sign if there is a seed)`;

export function optionsFromFlags(flags: Readonly<Record<string, unknown>>): ConnectOptions {
	const contexts = [flags.context ?? []].flat();
	const values: Record<string, unknown> = {...flags, context: contexts.findLast(value => value !== false)};
	const options: Record<string, string> = {};
	for (const [name, {type}] of Object.entries(connectionFlags)) {
		const value = values[name];
		if (type !== 'string' || value === undefined) continue;
		// An unset shell variable must not quietly send us to another server, or as another user.
		if (typeof value !== 'string' || value === '') {
			throw new Failure('invalid', `--${name.replace(/[A-Z]/g, '-$&').toLowerCase()} needs a value.`);
		}

		options[name] = value;
	}

	return {
		...options,
		spellOption: option => `--${option.replace(/[A-Z]/g, '-$&').toLowerCase()}`,
		noContext: contexts.includes(false) || undefined,
		tlsfirst: flags.tlsfirst === true || undefined,
		senderIdentity: parseSenderIdentity(options.senderIdentity, '--sender-identity'),
	};
}
