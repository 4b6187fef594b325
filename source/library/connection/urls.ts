import {Failure} from '../protocol/failure.js';
import {asInCode} from './options.js';

export type Servers = {
	/** As `nats://host:port` or `tls://host:port`, with no credentials. */
	readonly urls: string[];
	readonly hosts: readonly string[];
	/** What the URLs held before the `@`. */
	readonly login: {readonly user?: string; readonly password?: string; readonly token?: string};
};

export const defaultServer = '127.0.0.1:4222';

// No message quotes the URL: in a malformed one there is no telling which part is the password.
const malformed = (): Failure =>
	new Failure(
		'invalid',
		'A server URL is malformed. Write nats://host:port or tls://host:port, and percent-encode any password in it.',
	);

function parseUrl(text: string): {scheme: string; host: string; user: string; password: string} {
	if (/^wss?:\/\//i.test(text)) {
		throw new Failure('invalid', "WebSocket URLs (ws:// and wss://) are not supported. Use the server's nats:// port.");
	}

	try {
		const url = new URL(text.includes('://') ? text : `nats://${text}`);
		const isPlain = ['', '/'].includes(url.pathname + url.search + url.hash);
		if (!isPlain || !['nats:', 'tls:'].includes(url.protocol)) throw malformed();
		// Hosts are checked and normalised only under a web scheme.
		const {hostname} = new URL(`http://${url.hostname}`);
		return {
			scheme: url.protocol,
			host: `${hostname}:${url.port || 4222}`,
			user: decodeURIComponent(url.username),
			password: decodeURIComponent(url.password),
		};
	} catch {
		throw malformed();
	}
}

export function parseServers(list: string, spell = asInCode): Servers {
	const parsed = list
		.split(',')
		.map(text => text.trim())
		.filter(Boolean)
		.map(parseUrl);
	const [first] = parsed;
	if (!first) throw malformed();
	const {user, password} = first;
	if (parsed.some(other => other.user !== user || other.password !== password)) {
		throw new Failure(
			'invalid',
			`The server URLs hold different credentials. Give them all the same, or use ${spell('user')} and ${spell('password')}.`,
		);
	}

	return {
		urls: parsed.map(({scheme, host}) => `${scheme}//${host}`),
		hosts: parsed.map(({host}) => host),
		login: password ? {user, password} : user ? {token: user} : {},
	};
}
