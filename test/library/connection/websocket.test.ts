import {once} from 'node:events';
import {readFileSync} from 'node:fs';
import {createServer as createWebServer} from 'node:http';
import {type AddressInfo, connect, type Server} from 'node:net';
import {createServer as createTlsServer} from 'node:tls';
import {describe, expect, test} from 'vitest';
import {isTls} from '../../../source/library/connection/connect.js';
import {ConnectionState} from '../../../source/library/connection/state.js';
import {lookUp, talk} from '../../support/caller.js';
import {afterTest} from '../../support/cleanup.js';
import {cliOn} from '../../support/cli.js';
import {host} from '../../support/host.js';
import {connectWith, hasOpenssl, newAuthority, newOperator, newUser} from '../../support/secure-servers.js';
import {until} from '../../support/wait.js';
import {startWebSocketServer} from '../../support/websocket.js';

async function addressOf(server: Server) {
	await once(server.listen(0, '127.0.0.1'), 'listening');
	afterTest(() => void server.close());
	return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

test('a host and a caller talk through it, before and after an outage', async () => {
	const {url, server} = await startWebSocketServer();
	const [hostNc, nc] = [await connectWith({server: url}), await connectWith({server: url})];
	await host(hostNc);
	const long = 'é'.repeat(400_000);
	expect((await talk(nc, await lookUp(nc), long)).text).toBe(long);
	await server.restart();
	await until(() => [nc, hostNc].map(ConnectionState.of).every(({outages, isUp}) => outages > 0 && isUp));
	expect((await talk(nc, await lookUp(nc), 'again')).text).toBe('again');
	expect(await cliOn({url}).run(['prompt', 'echo/me/main', 'built'], {input: ''})).toMatchObject({stdout: 'built'});
	expect(isTls(nc)).toBe(false);
});

test('every login works', async () => {
	const {user, nkey} = newUser();
	const operator = await newOperator();
	for (const [config, login] of [
		['authorization {user: alice, password: pw}', {user: 'alice', password: 'pw'}],
		['authorization {token: sesame}', {token: 'sesame'}],
		[`authorization {users: [{nkey: ${user}}]}`, {nkey}],
		[operator.config, {creds: (await operator.issue()).creds}],
	] as const) {
		const {url: server} = await startWebSocketServer({config});
		await (await connectWith({server, ...login})).flush();
		await expect(connectWith({server})).rejects.toMatchObject({reason: 'login'});
	}
});

test('a full server is named', async () => {
	const {url: server} = await startWebSocketServer({config: 'max_connections: 1'});
	await connectWith({server});
	await expect(connectWith({server})).rejects.toThrow('limit of connections');
});

test('what is no WebSocket is named, and the path is asked for', async () => {
	const {server, port} = await startWebSocketServer();
	await expect(connectWith({server: `ws://127.0.0.1:${server.port}`})).rejects.toThrow('does not offer a WebSocket');
	await expect(connectWith({server: `wss://127.0.0.1:${port}`})).rejects.toThrow('use ws://');
	await expect(connectWith({server: `127.0.0.1:${port}`, timeout: 200})).rejects.toThrow('or ws://');
	const site = await addressOf(createWebServer(({url}, reply) => reply.writeHead(url === '/bus' ? 403 : 404).end()));
	await expect(connectWith({server: `ws://${site}/bus`})).rejects.toThrow('not allowed');
	await expect(connectWith({server: `ws://${site}`})).rejects.toThrow('Check the port and the path');
});

describe.skipIf(!hasOpenssl)('with TLS (needs openssl)', () => {
	test('every TLS setting applies', async () => {
		const {ca: tlsca, issue} = newAuthority();
		const {cert, key} = issue();
		const tls = `cert_file: "${cert}", key_file: "${key}", ca_file: "${tlsca}", verify: true`;
		const {url: server, port} = await startWebSocketServer({tls});
		const client = {tlsca, tlscert: cert, tlskey: key};
		expect(isTls(await connectWith({server, ...client}))).toBe(true);
		expect(isTls(await connectWith({server: `ws://127.0.0.1:${port}`, ...client}))).toBe(true);
		await expect(connectWith({server})).rejects.toThrow('`tlsca`');
		await expect(connectWith({server, tlsca})).rejects.toThrow('client certificate');
		await expect(connectWith({server: `wss://localhost:${port}`, ...client})).rejects.toThrow('for another host');
		await expect(connectWith({server: `ws://127.0.0.1:${port}`})).rejects.toThrow('needs wss://');
	});

	test('TLS may end at a proxy', async () => {
		const {port} = await startWebSocketServer();
		const {ca: tlsca, issue} = newAuthority();
		const {cert, key} = issue();
		const proxy = createTlsServer({cert: readFileSync(cert), key: readFileSync(key)}, client => {
			const upstream = connect(port, '127.0.0.1');
			for (const socket of [client, upstream]) socket.on('error', () => {});
			client.pipe(upstream).pipe(client);
		});
		expect(isTls(await connectWith({server: `wss://${await addressOf(proxy)}/bus`, tlsca}))).toBe(true);
	});
});
