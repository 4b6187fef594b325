import {readFileSync} from 'node:fs';
import {jetstreamManager} from '@nats-io/jetstream';
import {expect, test} from 'vitest';
import {keptNames} from '../../../source/core/kept/setting.js';
import {cliOn, jsonLines} from '../../support/cli.js';
import {byHand, host} from '../../support/host.js';
import {jetstream, keeping, limitedAccount, startJetStreamCluster} from '../../support/keeping.js';
import {mockAgent} from '../../support/mock-agent.js';
import {startProxy, startServer} from '../../support/nats.js';
import {connectWith, newUser, startLimitedServer} from '../../support/secure-servers.js';
import {letPass, until} from '../../support/wait.js';

const {stream} = keptNames({principal: ''});

async function setUp(options) {
	const server = await startServer(jetstream());
	const agent = await mockAgent(server);
	const {streams} = await jetstreamManager(agent.nc);
	return {server, agent, streams, me: await keeping(server.url, options)};
}

test.concurrent('resume gives the exact reply while it streams, after it has ended, and after an error', async () => {
	const {agent, me} = await setUp();
	const {id, request} = await me.detach(agent);
	expect(request.payload).toBe('the long job');
	request.text('one \u{1f600}\r\n');
	const following = me.spawn('resume', id);
	await until(() => following.stdout().includes('one'));
	expect((await me.run('resume')).stdout).toMatch(new RegExp(`^${id} .* open +${agent.address} +the long job`));
	request.end('two');
	const whole = {code: 0, stdout: 'one \u{1f600}\r\ntwo', stderr: ''};
	expect([await following.exited, await me.run('resume', id)]).toEqual([whole, whole]);
	expect((await me.run('resume', id, '--expect', 'no', '--unverified')).code).toBe(1);

	const failing = await me.detach(agent);
	failing.request.text('half');
	failing.request.error(500, 'it broke');
	await agent.nc.flush();
	expect(await me.run('resume', failing.id)).toMatchObject({
		code: 1,
		stdout: 'half',
		stderr: expect.stringContaining('it broke'),
	});
	expect(JSON.parse((await me.run('resume', '--json')).stdout)).toMatchObject([
		{id, state: 'ended'},
		{state: 'failed'},
	]);
});

test.concurrent('a waiting question is answered once, and the receipt still holds on a later reading', async () => {
	const {server, me} = await setUp();
	const key = newUser();
	await host(await connectWith({server: server.url}), {signingKey: key.signer}, async (_envelope, reply) =>
		reply.send((await reply.ask('Which?')).prompt),
	);
	const id = (await me.run('prompt', 'echo/me/main', 'go', '--detach')).stdout.trim();
	expect(await me.run('resume', id)).toMatchObject({code: 4, stderr: expect.stringContaining('Which?')});
	expect(await me.run('resume', id, '--answer', 'this')).toMatchObject({code: 0, stdout: 'this'});
	expect(await me.run('resume', id, '--expect', 'this', '--from', key.user)).toMatchObject({code: 0, stdout: 'this'});
});

test.concurrent('a reply is complete after our own link was cut for 30 s', async () => {
	const server = await startServer(jetstream());
	const [agent, proxy] = [await mockAgent(server), await startProxy(server.port)];
	const program = (await keeping(proxy.url)).spawn('prompt', agent.address, 'go', '--idle-timeout', '10');
	const request = await agent.nextRequest();
	request.text('start ');
	await until(() => program.stdout() === 'start ');
	proxy.cut();
	for (let second = 0; second < 30; second++) await letPass(1000).then(() => request.text(`${second} `));
	proxy.mend();
	await until(() => program.stdout().endsWith('29 '));
	request.end('end');
	const stdout = `start ${Array.from({length: 30}, (_, second) => `${second} `).join('')}end`;
	expect(await program.exited).toMatchObject({code: 0, stdout});
});

test.concurrent('after the server itself was down, only a receipt or a witness makes a reply whole', async () => {
	const {server, agent, me} = await setUp();
	const {handler, at} = byHand();
	await host(await connectWith({server: server.url}), {signingKey: newUser().signer}, handler);
	const seen = await me.detach(agent);
	seen.request.end('seen whole');
	await me.run('resume', seen.id);
	const [plain, signed] = [agent.address, 'echo/me/main'].map(address => me.spawn('prompt', address, 'go'));
	const [request, {stream: reply, finish}] = [await agent.nextRequest(), await at()];
	request.text('one ');
	await reply.send('one ');
	await until(() => plain.stdout() && signed.stdout());
	await server.restart();
	await until(() => agent.nc.request('$JS.API.INFO').catch(() => false));
	request.end('two');
	await reply.send('two');
	finish();
	expect(await plain.exited).toMatchObject({
		code: 4,
		stdout: 'one two',
		stderr: expect.stringContaining('may have been down'),
	});
	expect(await signed.exited).toMatchObject({code: 0, stdout: 'one two'});
	expect((await me.run('resume', /resume (\w+)/.exec(plain.stderr())[1])).code).toBe(4);
	expect(await me.run('resume', seen.id)).toMatchObject({code: 0, stdout: 'seen whole'});
});

test.concurrent.each([
	['aged out', ['--for', '3s']],
	['overflowed', ['--max', '100KB']],
])('a reply whose start has %s is refused, and none of it is printed', async (_name, flags) => {
	const {agent, me, streams} = await setUp({flags});
	const {id, request} = await me.detach(agent);
	await until(async () => {
		request.text('x'.repeat(2000));
		return (await streams.info(stream)).state.first_seq > 3;
	});
	const late = setInterval(() => request.text('late'), 200);
	const result = await me.run('resume', id).finally(() => clearInterval(late));
	expect(result).toMatchObject({code: 4, stdout: '', stderr: expect.stringContaining('aged out')});
});

test.concurrent('a stream that was changed to drop new messages vouches for nothing', async () => {
	const {agent, me, streams} = await setUp({flags: ['--max', '100KB']});
	await streams.update(stream, {discard: 'new'});
	const {id, request} = await me.detach(agent);
	request.text('x'.repeat(200_000));
	request.end('short');
	await agent.nc.flush();
	expect(await me.run('resume', id)).toMatchObject({
		code: 4,
		stdout: 'short',
		stderr: expect.not.stringContaining('agent-console resume'),
	});
});

test.concurrent('a deleted stream is named by every command, and a plain prompt still works', async () => {
	const {agent, me, streams} = await setUp();
	const {id, request} = await me.detach(agent);
	request.text('so far');
	const following = me.spawn('resume', id);
	await until(() => following.stdout());
	await streams.delete(stream);
	const stderr = expect.stringContaining('has been deleted');
	expect(await following.exited).toMatchObject({code: 4, stderr});
	expect(following.stderr()).not.toContain('agent-console resume');
	for (const args of [['resume', id], ['resume'], ['keep'], ['prompt', agent.address, 'go', '--detach']]) {
		expect(await me.run(...args)).toMatchObject({code: 2, stderr});
	}

	const plain = me.run('prompt', agent.address, 'go');
	(await agent.nextRequest()).end('heard');
	expect(await plain).toMatchObject({code: 0, stdout: 'heard', stderr});
});

test.concurrent('until keep on, and after keep off, JetStream is never asked anything', async () => {
	const {server, agent, me, streams} = await setUp();
	expect(JSON.parse((await me.run('keep', '--json')).stdout)).toMatchObject({
		on: true,
		seconds: 604_800,
		maxBytes: 2 ** 30,
	});
	expect((await me.run('keep', 'off')).code).toBe(2);
	expect((await me.run('keep', 'off', '--yes')).code).toBe(0);
	await expect(streams.info(stream)).rejects.toThrow('not found');

	const asked = agent.nc.subscribe('$JS.>');
	await agent.nc.flush();
	const plain = me.run('prompt', agent.address, 'go');
	(await agent.nextRequest()).end('heard');
	expect([(await plain).code, (await me.run('keep')).stdout]).toEqual([0, expect.stringContaining('is off')]);
	for (const args of [['resume'], ['prompt', agent.address, 'go', '--detach']]) {
		expect(await cliOn(server).run(args)).toMatchObject({code: 2, stderr: expect.stringContaining('keep on')});
	}

	expect([asked.getReceived(), agent.requests.length]).toEqual([0, 1]);
});

test.concurrent('no JetStream, a denied permission and an absent agent are each named', async () => {
	const bare = await cliOn(await startServer()).run(['keep', 'on']);
	expect(bare).toMatchObject({code: 2, stderr: expect.stringContaining('needs JetStream')});
	const {server, asLimited} = await startLimitedServer('publish: {deny: ["$JS.>"]}');
	const denied = await cliOn(server).run(['keep', 'on', ...asLimited]);
	expect(denied).toMatchObject({code: 3, stderr: expect.stringContaining('may not publish to $JS.API.STREAM.INFO')});
	const {agent, me} = await setUp();
	await agent.stopServing();
	expect(await me.run('prompt', agent.address, 'go', '--detach')).toMatchObject({code: 3, stdout: ''});
});

test.concurrent('a person is prompted on a plain inbox, unless the call is detached', async () => {
	const {server, me} = await setUp();
	const person = await mockAgent(server, {agent: 'human', onRequest: request => request.end('ok')});
	await me.run('prompt', person.address, 'go');
	const {stdout} = await me.run('prompt', person.address, 'go', '--detach', '--json');
	expect(person.requests.map(({reply}) => reply.includes('.kept.'))).toEqual([false, true]);
	expect(jsonLines(stdout)).toMatchObject([{type: 'detached'}, {type: 'end', exitCode: 0}]);
});

test.concurrent('under the documented permissions, one login cannot read the replies of another', async () => {
	const manual = readFileSync(new URL('../../../docs/reference/kept-replies.md', import.meta.url), 'utf8');
	const sample = /^```text\n(permissions.*?)^```/ms.exec(manual)[1];
	const streamOf = principal => keptNames({principal}).stream;
	const user = name =>
		`{user: ${name}, password: pw, ${sample.replaceAll('alice', name).replaceAll(/AGENT_CONSOLE_\w+/g, streamOf(name))}}`;
	const server = await startServer(
		`${jetstream()}\nno_auth_user: operator\nauthorization {users: [{user: operator}, ${user('alice')}, ${user('bob')}]}`,
	);
	const agent = await mockAgent(server);
	for (const name of ['alice', 'bob'])
		await cliOn(server).run(['keep', 'on', '--login', name, '--inbox-prefix', `_INBOX.${name}`]);
	const loginOf = name => ['--user', name, '--password', 'pw', '--inbox-prefix', `_INBOX.${name}`];
	const [alice, bob] = await Promise.all(['alice', 'bob'].map(name => keeping(server.url, {login: loginOf(name)})));
	const {id, request} = await alice.detach(agent);
	request.end('private');
	expect(await alice.run('resume', id)).toEqual({code: 0, stdout: 'private', stderr: ''});
	expect(await bob.run('resume', id)).toMatchObject({code: 2, stdout: ''});

	const nc = await connectWith({server: server.url, user: 'bob', password: 'pw', inboxPrefix: '_INBOX.bob'});
	const {streams, consumers} = await jetstreamManager(nc, {checkAPI: false});
	const attempts = [
		() => streams.getMessage(streamOf('alice'), {seq: 3}),
		() => consumers.add(streamOf('alice'), {name: 'x', ack_policy: 'none'}),
		() => streams.update(streamOf('bob'), {sources: [{name: streamOf('alice')}]}),
		() => streams.add({name: 'COPY', mirror: {name: streamOf('alice')}}),
		() => nc.subscribe(request.reply)[Symbol.asyncIterator]().next(),
	];
	for (const attempt of attempts) await expect(attempt()).rejects.toThrow(/Permissions Violation/i);
});

test.concurrent.each(['a follower', 'the leader'])(
	'a cluster that loses our node, %s, never passes a short reply as whole',
	async lost => {
		const nodes = await startJetStreamCluster();
		const env = await keeping(nodes.map(({url}) => url).join(), {flags: ['--replicas', '3']});
		const info = await (await jetstreamManager(await connectWith({server: nodes[0].url}))).streams.info(stream);
		const ours = nodes.find(({name}) => (name === info.cluster.leader) === (lost === 'the leader'));
		const agent = await mockAgent(nodes.find(node => node !== ours));
		const me = await keeping(ours.url);
		await until(async () => (await env.run('list')).stdout.includes(agent.address));
		const program = me.spawn('prompt', agent.address, 'go');
		const request = await agent.nextRequest();
		request.text('start ');
		await until(() => program.stdout());
		await ours.stop();
		let text = 'start ';
		for (let number = 0; !program.stdout().endsWith('. '); number++) {
			request.text(`${number}. `);
			text += `${number}. `;
			await letPass(20);
		}

		request.end('end');
		const {code, stdout} = await program.exited;
		if (lost === 'a follower') expect({code, stdout}).toEqual({code: 0, stdout: `${text}end`});
		else expect([code, stdout.endsWith('end')]).toEqual([4, true]);
	},
);

test.concurrent('a nearly full account, which drops big chunks and takes small ones, vouches for nothing', async () => {
	const server = await startServer(limitedAccount('max_file: 3MB'));
	const agent = await mockAgent(server);
	expect(await cliOn(server).run(['keep', 'on', '--max', '3MB'])).toMatchObject({
		code: 2,
		stderr: expect.stringContaining('leave room'),
	});
	const me = await keeping(server.url, {flags: ['--max', '1MB']});
	const {id, request} = await me.detach(agent);
	await (await jetstreamManager(agent.nc)).streams.add({name: 'OTHER', subjects: ['other']});
	for (let count = 0; count < 3; count++) await agent.nc.request('other', 'x'.repeat(1_000_000));
	request.text('x'.repeat(200_000));
	request.end('short');
	await agent.nc.flush();
	expect(await me.run('resume', id)).toMatchObject({code: 4, stdout: 'short'});
});

test.concurrent('nobody can put another start in the place of one that has gone', async () => {
	const {agent, me, streams} = await setUp();
	const [first, second] = [await me.detach(agent), await me.detach(agent)];
	const startOf = ({request}) => request.reply.replace(/reply$/, 'call');
	const {data} = await streams.getMessage(stream, {last_by_subj: startOf(second)});
	await streams.purge(stream);
	await agent.nc.request(startOf(first), data);
	first.request.end('yes');
	await agent.nc.flush();
	expect(await me.run('resume', first.id)).toMatchObject({
		code: 4,
		stdout: '',
		stderr: expect.not.stringContaining('agent-console resume'),
	});
});
