import {readFileSync} from 'node:fs';
import {jetstreamManager} from '@nats-io/jetstream';
import {createAccount, createOperator, encodeAccount, encodeOperator, encodeUser} from '@nats-io/jwt';
import {credsAuthenticator} from '@nats-io/transport-node';
import {expect, test} from 'vitest';
import {track} from '../../source/core/bus/bus.js';
import {sendKept} from '../../source/core/kept/calls.js';
import {keptNames} from '../../source/core/kept/setting.js';
import {settingsOf} from '../../source/library/connection/connect.js';
import {lookUp} from '../support/caller.js';
import {afterTest} from '../support/cleanup.js';
import {cliOn} from '../support/cli.js';
import {byHand, host} from '../support/host.js';
import {jetstream, keeping, startJetStreamCluster} from '../support/keeping.js';
import {mockAgent} from '../support/mock-agent.js';
import {startProxy, startServer} from '../support/nats.js';
import {reservePort} from '../support/ports.js';
import {connectWith, credsText, newUser, temporaryFile} from '../support/secure-servers.js';
import {eventually, until} from '../support/wait.js';

const ourAddress = 'echo/me/main';

/** A hub with JetStream in the domain `hub`, and a leaf whose link to it can be cut. */
async function hubAndLeaf() {
	const port = await reservePort();
	const hub = await startServer(
		`server_name: hub\n${jetstream('domain: hub')}\nleafnodes {listen: "127.0.0.1:${port}"}`,
	);
	const link = await startProxy(port);
	const leaf = await startServer(`server_name: leaf\nleafnodes {reconnect: 1, remotes: [{url: "${link.url}"}]}`);
	const [atHub, atLeaf] = [await connectWith({server: hub.url}), await connectWith({server: leaf.url})];
	const isLinked = () => atLeaf.request('$JS.hub.API.INFO', '', {timeout: 500}).then(Boolean, () => false);
	await until(isLinked);
	return {hub, leaf, link, isLinked, connections: {hub: atHub, leaf: atLeaf}};
}

/** Starts an agent of either kind. `next` gives the way to reply to its next prompt. */
async function agentOn(server, kind) {
	if (kind === 'another') {
		const agent = await mockAgent(server);
		const next = async () => {
			const request = await agent.nextRequest();
			request.status('ack');
			return {say: request.text, end: () => request.end()};
		};

		return {address: agent.address, nc: agent.nc, next};
	}

	const [nc, {handler, at}] = [await connectWith({server: server.url}), byHand()];
	await host(nc, {}, handler);
	let count = 0;
	const next = () => at(count++).then(({stream, finish}) => ({say: stream.send, end: finish}));
	return {address: ourAddress, nc, next};
}

test.concurrent.each([
	['our', 'leaf', 'hub', false],
	['our', 'leaf', 'hub', true],
	['our', 'hub', 'leaf', false],
	['our', 'hub', 'leaf', true],
	['another', 'hub', 'leaf', true],
])(
	'%s host on the %s, a caller on the %s, kept %s: a cut link gives exit 4',
	async (kind, agentAt, callerAt, isKept) => {
		const topology = await hubAndLeaf();
		const {link, isLinked, connections} = topology;
		const agent = await agentOn(topology[agentAt], kind);
		const {url} = topology[callerAt];
		const me = isKept ? await keeping(url, {login: ['--js-domain', 'hub']}) : undefined;
		const spawn = (...args) => me?.spawn(...args) ?? cliOn({url}).spawn(args);
		await until(async () => (await spawn('list').exited).stdout.includes(agent.address));
		const program = spawn('prompt', agent.address, 'count');
		program.child.stdin.end();
		const {say, end} = await agent.next();
		await say('1 ');
		await until(() => program.stdout());

		// A caller that is paused cannot notice by its pings that the agent is out of reach, which is the harder case.
		program.child.kill('SIGSTOP');
		link.cut();
		await until(async () => !(await isLinked()));
		await say('2 ');
		await agent.nc.flush();
		link.mend();
		const echo = connections[callerAt].subscribe('echo', {callback: (_error, message) => message.respond()});
		await until(() => agent.nc.request('echo', '', {timeout: 500}).catch(() => false));
		await until(isLinked);
		echo.unsubscribe();
		await say('3');
		end();
		await agent.nc.flush();
		program.child.kill('SIGCONT');
		expect(await program.exited).toMatchObject({code: 4, stdout: '1 3'});
		if (kind === 'our' && isKept) {
			const again = await me.run('resume', /resume (\w+)/.exec(program.stderr())[1]);
			expect(again).toMatchObject(agentAt === 'hub' ? {code: 0, stdout: '1 2 3'} : {code: 4, stdout: '1 3'});
		}
	},
);

test.concurrent('a big stored chunk is listed and read across a leaf link, which stays up', async () => {
	const {hub, leaf, link} = await hubAndLeaf();
	const agent = await agentOn(hub, 'our');
	const me = await keeping(leaf.url, {login: ['--js-domain', 'hub']});
	const id = (await me.run('prompt', agent.address, 'go', '--detach')).stdout.trim();
	const {say, end} = await agent.next();
	await say('x'.repeat(850_000));
	await agent.nc.flush();
	const before = link.connections();
	expect((await me.run('resume')).stdout).toMatch(new RegExp(`^${id} .* open `));
	end();
	const {code, stdout} = await me.run('resume', id);
	expect([code, stdout.length, link.connections()]).toEqual([0, 850_000, before]);
});

/** An operator whose one account has 30 MB in an R3 tier, and no other. */
async function operatorWithTier() {
	const [operator, system, account, user] = [createOperator(), createAccount(), createAccount(), newUser()];
	const open = {conn: -1, subs: -1, data: -1, payload: -1, imports: -1, exports: -1, wildcards: true};
	const tier = {disk_storage: 30 * 2 ** 20, mem_storage: 0, streams: -1, consumer: -1};
	const preload = async (name, key, limits) =>
		`${key.getPublicKey()}: "${await encodeAccount(name, key, {limits}, {signer: operator})}"`;
	const accounts = [
		await preload('SYS', system, open),
		await preload('A', account, {...open, tiered_limits: {R3: tier}}),
	];
	const jwt = await encodeOperator('test', operator, {system_account: system.getPublicKey()});
	return {
		config: `operator: "${jwt}"\nresolver: MEMORY\nresolver_preload: {${accounts}}`,
		creds: temporaryFile(credsText(await encodeUser('user', user.user, account), user.seed), 'user.creds'),
		principal: user.user,
	};
}

test.concurrent('an account with only an R3 tier keeps replies, in all of its room', async () => {
	const {config, creds, principal} = await operatorWithTier();
	const [{url}, other] = await startJetStreamCluster({config, login: {creds}});
	const nc = await connectWith({server: other.url, creds});
	const me = await keeping(url, {login: ['--creds', creds]});
	const {streams} = await jetstreamManager(nc);
	const {config: made} = await eventually(() => streams.info(keptNames({principal}).stream));
	expect([made.num_replicas, Math.round(made.max_bytes / 2 ** 20)]).toEqual([3, 29]);
	expect((await me.run('keep', 'on', '--max', '25MB')).code).toBe(0);

	await host(nc, {}, async (_envelope, stream) => {
		for (let count = 0; count < 14; count++) await stream.send('x'.repeat(900_000));
	});
	await until(async () => (await me.run('list')).stdout.includes(ourAddress));
	const detached = await me.run('prompt', ourAddress, 'go', '--detach');
	expect(detached.code, detached.stderr).toBe(0);
	const ours = await me.run('resume', detached.stdout.trim());
	expect([ours.code, ours.stdout.length], ours.stderr).toEqual([0, 14 * 900_000]);

	// Three copies of that reply come to more than the tier's limit, which is for one copy.
	const authenticator = credsAuthenticator(readFileSync(creds));
	const agent = await mockAgent({url}, {connection: {authenticator}});
	const {id, request} = await me.detach(agent);
	request.end('whole');
	expect(await me.run('resume', id)).toMatchObject({code: 0, stdout: 'whole'});

	// The list makes a consumer for each call, and now and then a cluster does not route to a new one yet.
	const connection = track(nc);
	afterTest(() => connection.tracker.stop());
	const record = await lookUp(nc, agent.instanceId);
	for (let count = 0; count < 40; count++) {
		const {reply} = await sendKept(connection, settingsOf(nc), record, {text: 'go', mustKeep: true});
		(await agent.nextRequest()).end('whole');
		await reply.text();
	}
	const list = await me.run('resume', '--json');
	expect(list.code, list.stderr).toBe(0);
	expect(JSON.parse(list.stdout).map(({state}) => state)).toEqual(Array(42).fill('ended'));
});
