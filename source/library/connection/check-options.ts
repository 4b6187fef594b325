import {Failure} from '../protocol/failure.js';
import {isObject} from '../protocol/json.js';
import {shown} from './files.js';
import {asInCode, type ConnectOptions} from './options.js';

const types = {
	server: 'string',
	servers: 'string or list of strings',
	context: 'string',
	noContext: 'boolean',
	creds: 'string',
	nkey: 'string',
	jwt: 'string',
	seed: 'string',
	user: 'string',
	password: 'string',
	token: 'string',
	tlscert: 'string',
	tlskey: 'string',
	tlsca: 'string',
	tlsfirst: 'boolean',
	inboxPrefix: 'string',
	inboxPrefixOf: 'function',
	jsDomain: 'string',
	jsApiPrefix: 'string',
	timeout: 'number',
	account: 'string',
	senderIdentity: 'string',
	name: 'string',
	env: 'object',
	spellOption: 'function',
} satisfies Record<keyof ConnectOptions, string>;

const isOption = (name: string): name is keyof ConnectOptions => Object.hasOwn(types, name);

const hasType = (name: keyof ConnectOptions, value: unknown): boolean =>
	name === 'servers' ? [value].flat().every(url => typeof url === 'string') : typeof value === types[name];

function problemOf(options: ConnectOptions): string | undefined {
	if (!isObject(options)) return 'Give connect() an object of options, such as {server: url}.';
	for (const [name, value] of Object.entries(options)) {
		if (!isOption(name)) return `connect() has no option "${shown(name)}". It takes ${Object.keys(types).join(', ')}.`;
		if (value != null && !hasType(name, value)) return `${asInCode(name)} must be of type ${types[name]}.`;
	}

	const {server, servers} = options;
	if (server && servers) return 'Give `server` or `servers`, not both.';
	if (Array.isArray(servers) && !servers.join('')) return '`servers` is empty. Give at least one URL.';
}

/** An option that we passed over would send its caller to the default server, or log in as someone else. */
export function checkConnectOptions(options: ConnectOptions): void {
	const problem = problemOf(options);
	if (problem) throw new Failure('invalid', problem);
}
