import {Failure} from '../protocol/failure.js';

export type Env = Readonly<Record<string, string | undefined>>;

/** Each of these outranks its `NATS_*` variable, which outranks the NATS CLI context. */
export type ConnectOptions = {
	/** One URL, or several with commas between them. */
	readonly server?: string;
	/** The same as `server`, under the name that nats.js gives it. */
	readonly servers?: string | readonly string[];
	/** A context's name, or the path of its JSON file. */
	readonly context?: string;
	readonly noContext?: boolean;
	/** The path of a creds file. */
	readonly creds?: string;
	/** The path of a seed file. */
	readonly nkey?: string;
	/** A user JWT, or the path of its file. */
	readonly jwt?: string;
	/** The JWT's seed, or the path of its file. */
	readonly seed?: string;
	readonly user?: string;
	readonly password?: string;
	readonly token?: string;
	readonly tlscert?: string;
	readonly tlskey?: string;
	readonly tlsca?: string;
	readonly tlsfirst?: boolean;
	readonly inboxPrefix?: string;
	/** With no `inboxPrefix`, suggests one for an NKEY login. It is used if the server grants that and not the default. */
	inboxPrefixOf?(key: string): Promise<string | undefined>;
	/** The JetStream domain that keeps replies. It outranks `jsApiPrefix`, as in the NATS CLI. */
	readonly jsDomain?: string;
	/** The subject prefix of JetStream's API, in place of `$JS.API`. */
	readonly jsApiPrefix?: string;
	/** How many milliseconds to wait for the server, and for the first reply to a discovery. */
	readonly timeout?: number;
	/** The account to sign as, for servers that cannot tell. */
	readonly account?: string;
	/** Unset, a connection signs whenever it can. `signed` makes it an error not to. */
	readonly senderIdentity?: 'off' | 'signed';
	/** The client name that the server's monitoring shows. */
	readonly name?: string;
	/** Where `NATS_*` variables are read from. The default is `process.env`. */
	readonly env?: Env;
	/** How messages name these options, for a program whose users set them under other names. */
	readonly spellOption?: Spell;
};

export type Spell = (option: keyof ConnectOptions) => string;

export const asInCode: Spell = option => `\`${option}\``;

/** A context's fields, each with the name of its option. */
export const textFields = {
	url: 'server',
	user: 'user',
	password: 'password',
	token: 'token',
	creds: 'creds',
	nkey: 'nkey',
	user_jwt: 'jwt',
	user_seed: 'seed',
	cert: 'tlscert',
	key: 'tlskey',
	ca: 'tlsca',
	inbox_prefix: 'inboxPrefix',
	jetstream_domain: 'jsDomain',
	jetstream_api_prefix: 'jsApiPrefix',
} as const;

/** What one source says: the options, the variables or a context. */
export type Layer = Pick<ConnectOptions, (typeof textFields)[keyof typeof textFields] | 'tlsfirst'> & {
	readonly contextName?: string;
};

export function parseSenderIdentity(value: unknown, source: string): ConnectOptions['senderIdentity'] {
	if (value === undefined || value === 'off' || value === 'signed') return value;
	throw new Failure('invalid', `${source} must be "off" or "signed".`);
}
