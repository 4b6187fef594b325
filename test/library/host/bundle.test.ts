import {execFile} from 'node:child_process';
import {mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import path from 'node:path';
import {promisify} from 'node:util';
import {connect} from '@nats-io/transport-node';
import {afterAll, beforeAll, expect, test} from 'vitest';
import type * as Library from '../../../source/library/index.js';
import {follow} from '../../support/caller.js';
import {afterTest} from '../../support/cleanup.js';
import {echoNames} from '../../support/host.js';
import {mockAgent} from '../../support/mock-agent.js';
import {startProxy, startServer} from '../../support/nats.js';
import {startLimitedServer, startNkeyServer} from '../../support/secure-servers.js';
import {until} from '../../support/wait.js';

const root = path.resolve(import.meta.dirname, '../../..');
const project = mkdtempSync(path.join(tmpdir(), 'agent-console-consumer-'));
const installed = path.join(project, 'node_modules/agent-console');
const run = promisify(execFile);
/** The bundle has a nats.js of its own, so the one that this file imports is a stranger to it. */
let library: typeof Library;

beforeAll(async () => {
	mkdirSync(installed, {recursive: true});
	writeFileSync(path.join(installed, 'package.json'), readFileSync(path.join(root, 'package.json')));
	await run(process.execPath, [
		path.join(root, 'scripts/build.js'),
		'--quick',
		'--outdir',
		path.join(installed, 'dist'),
	]);
	library = await import(path.join(installed, 'dist/index.js'));
});
afterAll(() => rmSync(project, {recursive: true}));

async function ownConnection(servers: string, options = {}) {
	const nc = await connect({servers, maxReconnectAttempts: -1, reconnectTimeWait: 50, ...options});
	afterTest(() => nc.close());
	return nc;
}

test.concurrent('every sample in the manual runs', async () => {
	const {url, alice} = await startNkeyServer();
	const pages = ['docs/library.md', 'docs/reference/library.md'].map(page =>
		readFileSync(path.join(root, page), 'utf8'),
	);
	const samples = [...pages.join('').matchAll(/^```js\n(.*?)^```/gms)];
	const start = ([, code]: RegExpExecArray) => {
		const env = {HOME: project, NATS_URL: url, NATS_NKEY: alice.nkey};
		const running = run(process.execPath, ['--input-type=module', '--eval', code], {cwd: project, env});
		afterTest(() => running.child.kill('SIGKILL'));
		return running;
	};

	const hosting = start(samples[0]);
	await Promise.race([hosting, new Promise(resolve => hosting.child.stdout?.once('data', resolve))]);
	const others = [];
	// In turn, since some host an agent that another would list.
	for (const sample of samples.slice(1)) others.push(await start(sample));
	hosting.child.kill('SIGINT');
	const outputs = [
		'Hosting deployer/ci/prod',
		'Left as it was.',
		'cancelled',
		'true true',
		'deployer/ci/prod online unsigned',
		`ACME.${alice.user} (verified user, claimed account)\nverified`,
	];
	expect([await hosting, ...others]).toEqual(outputs.map(line => ({stdout: `${line}\n`, stderr: ''})));
});

test.concurrent("a user's own connection hosts, tracks, signs, asks and fails", async () => {
	const {url, alice} = await startNkeyServer();
	const sign = (nonce = '') => Buffer.from(alice.signer.sign(Buffer.from(nonce))).toString('base64');
	const nc = await ownConnection(url, {
		authenticator: nonce => ({nkey: alice.user, sig: sign(nonce)}),
		inboxPrefix: 'mine',
	});
	const identity = {signer: library.signerFromSeed(alice.seed)};
	const service = new library.AgentService({nc, ...echoNames, identity}).onPrompt(async (_envelope, stream) => {
		await stream.send(`${stream.sender.trust} ${(await stream.ask('ok?')).prompt}`);
		throw new library.RequestRejectedError(409, 'busy');
	});
	const tracker = new library.Tracker(nc);
	await Promise.all([tracker.start(), service.start()]);
	const {agent} = await until(() => tracker.instances.find(({signsBeats}) => signsBeats));
	const reply = follow(await library.prompt(nc, agent, 'hi', {identity}));
	expect(await (await reply.query()).answer('yes')).toBe('sent');
	expect(await reply.ended).toBeInstanceOf(library.AgentError);
	expect(reply.text()).toBe('verified yes');
	await service.stop();
	await expect((await library.prompt(nc, agent, 'hi')).text()).rejects.toThrow('no responders');
});

test.concurrent("denials on a user's own connection are named", async () => {
	const {server} = await startLimitedServer(
		'publish: {deny: ["agents.hb.>", "agents.prompt.mock.alice.secret", "_INBOX.>"]}',
	);
	const nc = await ownConnection(server.url, {user: 'limited', pass: 'pw'});
	await mockAgent(server, {onRequest: request => request.query('ok?')});
	await mockAgent(server, {name: 'secret'});
	const [open, secret] = await library.discover(nc);
	const denied = 'may not publish';
	await expect((await library.prompt(nc, secret, 'hi')).text()).rejects.toThrow(denied);
	await expect((await follow(await library.prompt(nc, open, 'hi')).query()).answer('yes')).rejects.toThrow(denied);
	await expect(new library.AgentService({nc, ...echoNames}).onPrompt(() => {}).start()).rejects.toThrow(denied);
});

test.concurrent("a user's own connection may arrive in the middle of an outage", async () => {
	const server = await startServer();
	const proxy = await startProxy(server.port);
	const nc = await ownConnection(proxy.url, {reconnectTimeWait: 500});
	await mockAgent(server);
	proxy.cut();
	for await (const {type} of nc.status()) if (type === 'disconnect') break;
	await expect(library.discover(nc)).rejects.toThrow('Not connected');
	const tracker = new library.Tracker(nc);
	await tracker.start();
	proxy.mend();
	await until(() => tracker.instances[0]);
});

test.concurrent('a listener that throws is an uncaught exception, and leaves the connection hearing', async () => {
	const server = await startServer();
	for (const name of ['one', 'two']) await mockAgent(server, {name});
	const code = `import {connect, Tracker} from 'agent-console';
		process.on('uncaughtException', error => console.log(error.message));
		const nc = await connect({server: '${server.url}'});
		const tracker = new Tracker(nc);
		tracker.on(() => { throw new Error('oops'); });
		await tracker.start();
		console.log(tracker.instances.length);
		tracker.stop();
		await nc.close();`;
	const {stdout} = await run(process.execPath, ['--input-type=module', '--eval', code], {
		cwd: project,
		env: {HOME: project},
	});
	expect(stdout).toMatch(/^(oops\n)+2\n$/);
});

test.concurrent('an uncaught error prints a readable stack', async () => {
	const code = "import {connect} from 'agent-console'; await connect({server: 'no://where'})";
	const {stderr} = await run(process.execPath, ['--input-type=module', '--eval', code], {cwd: project}).catch(
		error => error,
	);
	expect(stderr).toMatch(/URL is malformed.*at parseUrl/s);
	expect(stderr).not.toMatch(/.{200}/);
});

test.concurrent('the WebSocket client is in a part of its own, which nothing loads unasked', () => {
	const chunks = path.join(installed, 'dist/chunks');
	const holding = readdirSync(chunks).filter(name =>
		readFileSync(path.join(chunks, name)).includes('Sec-WebSocket-Key'),
	);
	// One for the program, and one for the library.
	expect(holding.map(name => name.split('-')[0])).toEqual(['websocket', 'websocket']);
});
