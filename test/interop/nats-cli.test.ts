import {readFileSync} from 'node:fs';
import {describe, expect, test} from 'vitest';
import {RequestRejectedError} from '../../source/library/index.js';
import {lookUp, talk} from '../support/caller.js';
import {temporaryFolder} from '../support/cleanup.js';
import {host, promptSubject} from '../support/host.js';
import {startServer} from '../support/nats.js';
import {reservePort} from '../support/ports.js';
import {runCli, spawnCli} from '../support/pty.js';
import {
	connectWith,
	newAuthority,
	startNkeyServer,
	startOperatorServer,
	startTlsServer,
	temporaryFile,
} from '../support/secure-servers.js';
import {startWebSocketServer} from '../support/websocket.js';
import {nats} from './peers.js';

type Case = [works: boolean, args: string[], env?: Record<string, string>];

/** Both programs get the same words and variables. Every case names its server, so neither dials the default. */
async function expectAlike(...cases: Case[]) {
	for (const [works, args, env] of cases) {
		const [theirs, ours] = await Promise.all([
			nats([...args, 'pub', 'a', 'b'], env),
			runCli([...args, 'whoami'], {env}),
		]);
		expect([theirs.isOk, ours.code === 0], `${args.join(' ')}\n${theirs.stderr}${ours.stderr}`).toEqual([works, works]);
	}
}

/** The variables under which a context that the NATS CLI wrote from these flags is the one named. */
async function saved(...flags: string[]) {
	const env = {XDG_CONFIG_HOME: temporaryFolder()};
	expect(await nats(['context', 'add', 'made', ...flags], env)).toMatchObject({isOk: true});
	return {...env, NATS_CONTEXT: 'made'};
}

const fileOf = (text: string) => `file://${temporaryFile(text)}`;

describe('the same settings log both programs in', () => {
	test('by password', async () => {
		const {url, port} = await startServer('authorization {users: [{user: alice, password: " p@ss"}, {user: bob}]}');
		const alice = ['-s', url, '--user', 'alice'];
		const contextOf = fields => temporaryFile(JSON.stringify({url, ...fields}), 'mine.json');
		await expectAlike(
			[true, [...alice, '--password', ' p@ss']],
			[false, [...alice, '--password', 'p@ss']],
			[true, [...alice, '--password', fileOf(' p@ss\r\n')]],
			[true, [], {NATS_URL: url, NATS_USER: 'alice', NATS_PASSWORD: 'env://MINE', MINE: ' p@ss'}],
			[false, [...alice, '--password', 'env://UNSET']],
			[true, ['-s', `nats://alice:%20p%40ss@127.0.0.1:${port}`]],
			[true, ['-s', `nats://bob:@127.0.0.1:${port}`]],
			[false, ['-s', `nats://bob@127.0.0.1:${port}`]],
			[false, ['-s', url, '--user', 'bob']],
			[true, ['--context', contextOf({user: 'bob'})]],
			[true, [], await saved(...alice, '--password', fileOf(' p@ss\n'))],
		);
	});

	test('by token', async () => {
		const {url, port} = await startServer('authorization {token: sesame}');
		await expectAlike(
			[true, ['-s', url, '--token', 'sesame']],
			[true, ['-s', url, '--user', 'sesame']],
			[true, ['-s', url], {NATS_TOKEN: fileOf('sesame\n')}],
			[true, ['-s', `sesame@127.0.0.1:${port}`]],
			[false, ['-s', `sesame:@127.0.0.1:${port}`]],
			[true, [], await saved('-s', url, '--user', 'sesame')],
			[false, ['--no-context', '-s', url], await saved('-s', url, '--token', 'sesame')],
		);
	});

	test('by NKEY', async () => {
		const {url, alice} = await startNkeyServer();
		await expectAlike(
			[true, ['-s', url, '--nkey', alice.nkey]],
			[true, ['-s', url, '--nkey', `file://${alice.nkey}`]],
			[true, ['-s', url], {NATS_NKEY: 'env://MINE', MINE: alice.seed}],
			[true, ['-s', url], {NATS_NKEY: '$MINE', MINE: alice.nkey}],
			[true, [], await saved('-s', url, '--nkey', alice.nkey, '--embed')],
		);
	});

	test('by JWT', async () => {
		const {url, issue} = await startOperatorServer();
		const {creds, jwt, seed, nkey} = await issue();
		await expectAlike(
			[true, ['-s', url, '--creds', creds]],
			[true, ['-s', url], {NATS_CREDS: 'env://MINE', MINE: readFileSync(creds, 'utf8')}],
			[true, ['-s', url, '--jwt', jwt, '--seed', seed]],
			[true, ['-s', url, '--jwt', fileOf(`${jwt}\n`)], {NATS_SEED: `file://${nkey}`}],
			[false, ['-s', url, '--jwt', jwt]],
			[true, ['-s', url, '--jwt', (await issue({bearer: true})).jwt]],
			[true, [], await saved('-s', url, '--creds', creds)],
			[true, [], await saved('-s', url, '--creds', creds, '--embed')],
			[true, [], await saved('-s', url, '--jwt', temporaryFile(jwt), '--seed', nkey, '--embed')],
		);
	});

	test('over TLS', async () => {
		const {url, ca, issue} = await startTlsServer({extra: 'verify: true, handshake_first: true'});
		const {cert, key} = issue();
		const client = ['-s', url, '--tlsca', ca, '--tlscert', cert, '--tlskey', key];
		await expectAlike(
			[true, [...client, '--tlsfirst']],
			[true, ['--tls-first'], {NATS_URL: url, NATS_CA: ca, NATS_CERT: cert, NATS_KEY: key}],
			[false, ['-s', url, '--tlsca', ca, '--tlsfirst']],
			[true, [], await saved(...client, '--tlsfirst')],
		);
	});

	test('where TLS is optional', async () => {
		const {ca, issue} = newAuthority();
		const {cert, key} = issue();
		const {url, port} = await startServer(`allow_non_tls: true, tls {cert_file: "${cert}", key_file: "${key}"}`);
		await expectAlike(
			[true, ['-s', url]],
			[true, ['-s', url, '--tlsca', ca]],
			[false, ['-s', url, '--tlsca', newAuthority().ca]],
			[false, ['-s', `tls://127.0.0.1:${port}`]],
		);
	});

	test('over WebSockets', async () => {
		const {ca, issue} = newAuthority();
		const {cert, key} = issue();
		const plain = await startWebSocketServer({config: 'authorization {token: sesame}'});
		const secure = await startWebSocketServer({tls: `cert_file: "${cert}", key_file: "${key}"`});
		await expectAlike(
			[true, ['-s', `${plain.url}/bus`, '--token', 'sesame']],
			[false, ['-s', plain.url]],
			[false, ['-s', `${plain.url},${plain.server.url}`, '--token', 'sesame']],
			[false, ['-s', secure.url]],
			[true, ['-s', `ws://127.0.0.1:${secure.port}`, '--tlsca', ca]],
			[true, [], await saved('-s', secure.url, '--tlsca', ca)],
		);
	});

	test('with a timeout', async () => {
		const {url} = await startServer();
		await expectAlike(
			[true, ['-s', url, '--timeout', '1m30s']],
			[true, ['-s', url], {NATS_TIMEOUT: '25000ms'}],
			[false, ['-s', url, '--timeout', '5x']],
			[false, ['-s', url], {NATS_TIMEOUT: 'soon'}],
		);
	});
});

test('we use the context that it selects, and give the server the name that we are told', async () => {
	const monitor = `127.0.0.1:${await reservePort()}`;
	const {url} = await startServer(`http: "${monitor}"`);
	const {XDG_CONFIG_HOME} = await saved('-s', url, '--select');
	expect(readFileSync(`${XDG_CONFIG_HOME}/nats/context.txt`, 'utf8')).toBe('made');
	const env = {XDG_CONFIG_HOME};
	expect(JSON.parse((await runCli(['whoami', '--json'], {env})).stdout)).toMatchObject({context: 'made'});
	spawnCli(['watch', '--connection-name', 'night shift'], {env});
	await expect.poll(async () => (await fetch(`http://${monitor}/connz`)).text()).toContain('"night shift"');
});

test('its micro commands read our host, and its request gets a whole reply', async () => {
	const {url} = await startServer();
	const nc = await connectWith({server: url});
	const extraEndpoints = [{name: 'extra', subject: 'tools.extra', handler: () => 'done'}];
	const {service} = await host(
		nc,
		{description: 'Says it back', version: '1.2.3', extraEndpoints},
		({prompt}, stream) => {
			if (prompt === 'fail') throw new RequestRejectedError(409, 'no room');
			return stream.send(prompt);
		},
	);
	const run = async (...args: string[]) => {
		const {isOk, stdout, stderr} = await nats(['-s', url, '--timeout', '60s', ...args]);
		expect(isOk, stderr).toBe(true);
		return stdout;
	};

	await talk(nc, await lookUp(nc), 'fail');
	const whole = ['--replies', '3', '--reply-timeout', '60s', '--raw'];
	expect(await run('request', promptSubject, 'hello', ...whole)).toMatch(/"ack".*"hello"/s);
	expect(await run('micro', 'ls')).toMatch(new RegExp(`agents.*1\\.2\\.3.*${service.instanceId}.*Says it back`));
	expect(await run('micro', 'info', 'agents')).toMatch(/protocol_version: 0\.3.*Queue Group: agents.*Queue Group: q/s);
	const [{endpoints}] = JSON.parse(await run('micro', 'stats', 'agents', '--json'));
	expect(endpoints[0]).toMatchObject({name: 'prompt', num_requests: 2, num_errors: 1, queue_group: 'agents'});
	expect(await run('micro', 'stats', 'agents')).toMatch(/prompt\s*│\s*2\s*│\s*agents\s*│\s*1/);
});

test('the NATS CLI logs in with the context that whoami --save selected', async () => {
	const [team, operator, tls] = await Promise.all([startNkeyServer(), startOperatorServer(), startTlsServer()]);
	const byPassword = await startServer('authorization {users: [{user: alice, password: secret}]}');
	const byToken = await startServer('authorization {token: secret}');
	const {creds, jwt, nkey} = await operator.issue();
	for (const [{url}, ...flags] of [
		[team, '--nkey', team.alice.nkey, '--inbox-prefix', '_INBOX.alice'],
		[team, '--seed', team.alice.nkey],
		[team, '--seed', team.alice.seed],
		[operator, '--creds', creds],
		[operator, '--jwt', temporaryFile(jwt), '--seed', nkey],
		[byPassword, '--user', 'alice', '--password', fileOf('secret')],
		[byToken, '--user', 'secret'],
		[tls, '--tlsca', tls.ca],
	]) {
		const env = {XDG_CONFIG_HOME: temporaryFolder()};
		expect(await runCli(['whoami', '-s', url, ...flags, '--save', 'team'], {env})).toMatchObject({code: 0});
		// Only once it is seen to have the context's server may it connect, so that it never dials the default.
		expect(JSON.parse((await nats(['context', 'info', '--json'], env)).stdout).url).toBe(url);
		const published = await nats(['pub', 'a', 'b'], env);
		expect(published.isOk, `${flags[0]}: ${published.stderr}`).toBe(true);
	}
});
