import {Failure} from '../protocol/failure.js';
import {asInCode} from './options.js';

type UrlLogin = {readonly user?: string; readonly password?: string; readonly token?: string};

export type Servers = {
	/** As `scheme://host:port`, and a WebSocket's path. They hold no credentials. */
	readonly urls: string[];
	readonly hosts: readonly string[];
	readonly isWebSocket: boolean;
	readonly demandsTls: boolean;
	/** The user and password, or the token, that the URLs held before the `@`. */
	readonly login: UrlLogin;
};

export const defaultServer = '127.0.0.1:4222';

const defaultPorts: Record<string, number> = {'nats:': 4222, 'tls:': 4222, 'ws:': 80, 'wss:': 443};

// No message quotes the URL: in a malformed one there is no telling which part is the password.
const malformed = (): Failure =>
	new Failure(
		'invalid',
		'A server URL is malformed. Write nats://host:port, or tls://, ws:// or wss://, and percent-encode any password in it.',
	);

function loginOf(url: URL, text: string): UrlLogin {
	const [user, password] = [decodeURIComponent(url.username), decodeURIComponent(url.password)];
	// A parsed URL no longer tells "alice:@", a user with an empty password, from "alice@", a token.
	if (password || (user && text.includes(':@'))) return {user, password};
	return user ? {token: user} : {};
}

function parseUrl(text: string) {
	try {
		const url = new URL(text.includes('://') ? text : `nats://${text}`);
		const defaultPort = defaultPorts[url.protocol];
		const isWebSocket = url.protocol.startsWith('ws');
		const path = url.pathname === '/' ? '' : url.pathname;
		// An "@" after a slash ends a password that has a slash in it.
		const isPathBad = isWebSocket ? path.includes('@') : path !== '';
		if (!defaultPort || isPathBad || url.search || url.hash) throw malformed();
		// Hosts are checked and normalised only under a web scheme.
		const host = `${new URL(`http://${url.hostname}`).hostname}:${url.port || defaultPort}`;
		return {url: `${url.protocol}//${host}${path}`, host, isWebSocket, login: loginOf(url, text)};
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
	const {login, isWebSocket} = first;
	if (parsed.some(other => JSON.stringify(other.login) !== JSON.stringify(login))) {
		throw new Failure(
			'invalid',
			`The server URLs hold different credentials. Give them all the same, or use ${spell('user')} and ${spell('password')}.`,
		);
	}

	if (parsed.some(other => other.isWebSocket !== isWebSocket)) {
		throw new Failure('invalid', 'The server URLs mix WebSocket with plain NATS. List only one kind.');
	}

	const urls = parsed.map(({url}) => url);
	const demandsTls = urls.some(url => /^(?:tls|wss):/.test(url));
	return {urls, hosts: parsed.map(({host}) => host), isWebSocket, demandsTls, login};
}
