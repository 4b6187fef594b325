import {once} from 'node:events';
import {type AddressInfo, createServer, type Socket} from 'node:net';
import {createInterface} from 'node:readline';
import {describe, expect, test} from 'vitest';
import {closeConnection, isTls, settingsOf} from '../../../source/library/connection/connect.js';
import {explain} from '../../../source/library/connection/explain.js';
import {newInbox} from '../../../source/library/connection/messages.js';
import {resolveSettings} from '../../../source/library/connection/settings.js';
import {ConnectionState} from '../../../source/library/connection/state.js';
import {verifyText} from '../../../source/library/identity/keys.js';
import {afterTest} from '../../support/cleanup.js';
import {startProxy, startServer} from '../../support/nats.js';
import {reservePort} from '../../support/ports.js';
import {
	connectWith,
	hasOpenssl,
	newAuthority,
	newOperator,
	newUser,
	startNkeyServer,
	startOperatorServer,
	startTlsServer,
	temporaryFile,
} from '../../support/secure-servers.js';

const fails = (options: Parameters<typeof connectWith>[0], words: string, reason?: string) =>
	expect(connectWith(options)).rejects.toMatchObject({
		kind: 'unreachable',
		reason,
		message: expect.stringContaining(words),
	});

async function startMock(onClient: (socket: Socket) => void, port = 0) {
	const server = createServer(socket => onClient(socket.on('error', () => {})));
	await once(server.listen(port, '127.0.0.1'), 'listening');
	afterTest(() => void server.close());
	return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

describe('logging in', () => {
	test('to an open server, the first of several that answers', async () => {
		const dead = `127.0.0.1:${await reservePort()}`;
		const nc = await connectWith({server: `${dead},${(await startServer()).url}`, inboxPrefix: '_MINE'});
		expect([nc.identity, isTls(nc), newInbox(nc).split('.')[0]]).toEqual([undefined, false, '_MINE']);
		await fails({server: dead}, 'connection refused', 'no server');
	});

	test('by password', async () => {
		const {url: server, port} = await startServer('authorization {user: alice, password: "p@ss"}');
		await connectWith({server, user: 'alice', password: 'p@ss'});
		await connectWith({server: `nats://alice:p%40ss@127.0.0.1:${port}`});
		await fails(
			{server: `nats://alice:wrong@127.0.0.1:${port}`},
			`at ${server} refused the user name or password`,
			'login',
		);
		await fails({server}, 'needs a login', 'login');
	});

	test('by token', async () => {
		const {url: server, port} = await startServer('authorization {token: sesame}');
		await connectWith({server, token: 'sesame'});
		await connectWith({server, user: 'sesame'});
		await connectWith({server: `sesame@127.0.0.1:${port}`});
		await fails({server, token: 'wrong'}, 'refused the token', 'login');
	});

	test('by NKEY', async () => {
		const {url: server, alice} = await startNkeyServer();
		expect((await connectWith({server, nkey: alice.nkey})).identity?.signer.user).toBe(alice.user);
		await fails({server, nkey: newUser().nkey}, 'refused the NKEY', 'login');
	});

	test('by creds, a JWT with its seed, or a bearer JWT', async () => {
		const {url: server, issue} = await startOperatorServer();
		const {creds, jwt, seed} = await issue();
		await connectWith({server, creds});
		await connectWith({server, env: {NATS_JWT: jwt, NATS_SEED: seed}});
		const context = temporaryFile(JSON.stringify({user_jwt: (await issue({bearer: true})).jwt}), 'c.json');
		await connectWith({server, context, noContext: false});
		await fails({server, creds: (await issue({exp: 1000})).creds}, 'JWT has expired', 'login');
		await fails({server, creds: (await (await newOperator()).issue()).creds}, 'refused the JWT', 'login');
	});

	test('a JWT that expires later is explained, and the connection keeps trying', async () => {
		const {url: server, issue} = await startOperatorServer();
		const nc = await connectWith({server, creds: (await issue({exp: Math.floor(Date.now() / 1000) + 2})).creds});
		const messages: string[] = [];
		ConnectionState.of(nc).on(
			event => event.type === 'error' && messages.push(explain(event.error, settingsOf(nc) as never).message),
		);
		await expect.poll(() => messages.length).toBeGreaterThan(1);
		expect(messages[0]).toContain('JWT has expired');
		expect(messages.at(-1)).toContain('JWT has expired');
		expect(nc.isClosed()).toBe(false);
	});
});

describe.skipIf(!hasOpenssl)('TLS (needs openssl)', () => {
	test('with a private CA', async () => {
		const {url: server, ca} = await startTlsServer();
		expect(isTls(await connectWith({server, tlsca: ca}))).toBe(true);
		await fails({server}, '`tlsca`');
		await fails({server, tlsca: ca, tlsfirst: true}, 'Leave out `tlsfirst`');
		await expect(connectWith({server, tlsca: temporaryFile('text')})).rejects.toThrow('no certificate');
	});

	test('checks the certificate against the host that was dialled', async () => {
		const {url, server, ca} = await startTlsServer({names: 'DNS:localhost'});
		await fails({server: url, tlsca: ca}, 'for another host');
		await connectWith({server: `localhost:${server.port}`, tlsca: ca});
	});

	test('tls:// never falls back to plain text', async () => {
		await fails({server: `tls://127.0.0.1:${(await startServer()).port}`}, 'does not offer TLS');
	});

	test('that the server merely offers is used only when a setting asks for it', async () => {
		const {ca: tlsca, issue} = newAuthority();
		const {cert, key} = issue();
		const {url: server} = await startServer(`allow_non_tls: true, tls {cert_file: "${cert}", key_file: "${key}"}`);
		expect([await connectWith({server}), await connectWith({server, tlsca})].map(isTls)).toEqual([false, true]);
		await fails({server: server.replace('nats:', 'tls:')}, 'not trusted');
	});

	test('with a client certificate', async () => {
		const {url: server, ca: tlsca, issue} = await startTlsServer({extra: 'verify: true'});
		const {cert, key} = issue();
		await connectWith({server, tlsca, tlscert: cert, tlskey: key});
		await fails({server, tlsca}, 'client certificate');
		const stranger = newAuthority().issue();
		await fails({server, tlsca, tlscert: stranger.cert, tlskey: stranger.key}, 'client certificate');
		await expect(connectWith({server, tlscert: cert, tlskey: stranger.key})).rejects.toThrow('does not go with');
		await expect(connectWith({server, tlscert: cert})).rejects.toThrow('both');
	});

	test('before the greeting', async () => {
		const {url: server, ca} = await startTlsServer({extra: 'handshake_first: true, timeout: 0.5'});
		expect(isTls(await connectWith({server, tlsca: ca, tlsfirst: true}))).toBe(true);
		await fails({server, tlsca: ca}, 'needs `tlsfirst`', 'no server');
	});
});

describe('the handshake nonce', () => {
	async function handshake(nonce: unknown) {
		const {nkey, user} = newUser();
		let sig: string | undefined;
		const server = await startMock(socket => {
			socket.write(`INFO ${JSON.stringify({version: '2.10.0', proto: 1, auth_required: true, nonce})}\r\n`);
			createInterface(socket).once('line', line => {
				sig = JSON.parse(line.slice('CONNECT '.length)).sig;
				socket.end("-ERR 'Authorization Violation'\r\n");
			});
		});
		const message = await connectWith({server, nkey}).catch(error => error.message);
		return {user, sig, message};
	}

	test('is signed if it is plain text', async () => {
		const {user, sig = ''} = await handshake('abc-123');
		expect(verifyText(user, 'abc-123', sig)).toBe(true);
	});

	test.each([['AGENT-SENDER-V1\n$G\n'], ['AGENT-ID-V1\n'], ['abc\n'], [['AGENT-ID-V1\n']], [[65, 10]]])(
		'is not signed if it is %j',
		async nonce => {
			expect(await handshake(nonce)).toMatchObject({sig: undefined, message: expect.stringContaining('nonce')});
		},
	);
});

describe('outages', () => {
	test('a port that does not speak NATS is named', async () => {
		await fails(
			{server: await startMock(socket => socket.end('HTTP/1.1 400\r\n'))},
			'does not speak NATS',
			'no server',
		);
	});

	test('only a known cause gives a reason', () => {
		const settings = resolveSettings({env: {}, noContext: true});
		const reasonOf = (code: string) => explain(Object.assign(new Error('connect'), {code}), settings).reason;
		expect(['EHOSTUNREACH', 'ENOTFOUND', 'EMFILE'].map(reasonOf)).toEqual(['no server', 'no server', undefined]);
	});

	test('a full server is named', async () => {
		const {url: server} = await startServer('max_connections: 1');
		await connectWith({server});
		await fails({server}, 'limit of connections');
	});

	test('a connection comes back, and closes while the server is away', async () => {
		const server = await startServer();
		const nc = await connectWith({server: server.url});
		const link = ConnectionState.of(nc);
		await server.restart();
		await expect.poll(() => link.outages === 1 && link.isUp).toBe(true);
		await server.stop();
		await closeConnection(nc);
		expect(nc.isClosed()).toBe(true);
	});

	test('closing does not wait for a silent network', async () => {
		const proxy = await startProxy((await startServer()).port);
		const nc = await connectWith({server: proxy.url});
		proxy.freeze();
		await closeConnection(nc);
		expect(nc.isClosed()).toBe(true);
	});

	test('closing drops a handshake that never finishes', async () => {
		const server = await startServer();
		const nc = await connectWith({server: server.url});
		await server.stop();
		const sockets: Socket[] = [];
		await startMock(socket => sockets.push(socket.resume()), server.port);
		await expect.poll(() => sockets.length).toBe(1);
		await closeConnection(nc);
		await expect.poll(() => sockets.every(socket => socket.closed)).toBe(true);
	});
});
