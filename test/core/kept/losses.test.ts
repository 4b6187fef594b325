import {jetstreamManager} from '@nats-io/jetstream';
import {expect, test, vi} from 'vitest';
import {type BusConnection, track} from '../../../source/core/bus/bus.js';
import {sendKept, takeUp} from '../../../source/core/kept/calls.js';
import {readStored} from '../../../source/core/kept/reading.js';
import {keptNames} from '../../../source/core/kept/setting.js';
import {KeptStream} from '../../../source/core/kept/stream.js';
import {settingsOf} from '../../../source/library/connection/connect.js';
import {afterTest, temporaryFolder} from '../../support/cleanup.js';
import {cliOn} from '../../support/cli.js';
import {byHand, host} from '../../support/host.js';
import {jetstream, keeping, limitedAccount} from '../../support/keeping.js';
import {mockAgent} from '../../support/mock-agent.js';
import {startServer} from '../../support/nats.js';
import {expectNoShortReply, withRelay} from '../../support/relay.js';
import {connectWith, temporaryFile} from '../../support/secure-servers.js';
import {until} from '../../support/wait.js';

const {stream} = keptNames({principal: ''});
const chunkOf = (text: string) => JSON.stringify({type: 'response', data: text});
const big = 'x'.repeat(900_000);

async function setUp({config = jetstream(), flags = []} = {}) {
	const server = await startServer(config);
	const [agent, nc] = [await mockAgent(server), await connectWith({server: server.url})];
	const hand = byHand();
	await host(nc, {}, hand.handler);
	const me = await keeping(server.url, {flags});
	const detachOurs = async () => (await me.run('prompt', 'echo/me/main', 'go', '--detach')).stdout.trim();
	return {agent, nc, me, detachOurs, ...hand, streams: (await jetstreamManager(nc)).streams};
}

test.concurrent('whatever is dropped, repeated or delayed, a kept reply that succeeds is exact', async () => {
	let connection: BusConnection | undefined;
	async function send(nc, agent, text, options) {
		const settings = settingsOf(nc);
		if (!connection) {
			connection = track(nc);
			afterTest(() => connection.tracker.stop());
			await (await KeptStream.open(nc, settings)).ensure({});
		}

		const {id, reply} = await sendKept(connection, settings, agent, {...options, text, mustKeep: true});
		reply.stop();
		return async () => (await takeUp(connection, settings, id)).reply;
	}

	await expectNoShortReply(await withRelay({config: jetstream(), send}), 80);
});

test.concurrent('under a limit for each stream, a reply with a big chunk is whole', async () => {
	const {agent, me} = await setUp({config: limitedAccount('disk_max_stream_bytes: 2MB'), flags: ['--max', '2MB']});
	for (const _ of [1, 2]) (await me.detach(agent)).request.end(big);
	const {id, request} = await me.detach(agent);
	for (const text of ['a', big]) request.text(text);
	request.end('bc');
	await agent.nc.flush();
	const {code, stdout} = await me.run('resume', id);
	expect([code, stdout.length]).toEqual([0, big.length + 3]);
});

test.concurrent('a checkpoint reveals a chunk that the stream refused, and vouches for a reply that lost none', async () => {
	const {me, detachOurs, at, streams, nc} = await setUp();
	await streams.update(stream, {max_msg_size: 10_000});
	const results = [];
	for (const [index, middle] of [big, 'b'].entries()) {
		const id = await detachOurs();
		const {stream: reply, finish} = await at(index);
		for (const text of ['a', middle, 'c']) await reply.send(text);
		finish();
		await nc.flush();
		results.push(await me.run('resume', id));
	}

	expect(results).toMatchObject([
		{code: 4, stdout: 'ac'},
		{code: 0, stdout: 'abc', stderr: ''},
	]);
});

test.concurrent.each([
	{'Nats-Msg-Id': 'same'},
	{'Nats-Expected-Stream': 'ANOTHER'},
	{'Nats-Rollup': 'sub'},
	{'Nats-TTL': '1h'},
])('an agent that passes on the header %o gives a whole reply, or exit 4', async headers => {
	const {agent, me} = await setUp();
	const {id, request} = await me.detach(agent);
	for (const text of ['a', 'b', 'c']) request.raw(chunkOf(text), headers);
	request.end();
	await agent.nc.flush();
	expect(await me.run('resume', id)).toMatchObject({code: 4});
});

test.concurrent('a stream that holds less than the caller heard is not believed later', async () => {
	const {agent, me} = await setUp();
	const heard = me.run('prompt', agent.address, 'go');
	const request = await agent.nextRequest();
	request.text('a');
	request.raw(chunkOf('b'), {'Nats-Expected-Stream': 'ANOTHER'});
	request.end('c');
	expect(await heard).toMatchObject({code: 0, stdout: 'abc'});
	expect(await me.run('resume', request.reply.split('.').at(-2))).toMatchObject({code: 4, stdout: 'ac'});
});

test.concurrent('a reader that heard a chunk which the stream refused says so, and tells later readers', async () => {
	const {agent, me} = await setUp();
	const {id, request} = await me.detach(agent);
	request.text('a');
	const following = me.spawn('resume', id);
	await until(() => following.stdout());
	request.raw(chunkOf('b'), {'Nats-Expected-Stream': 'ANOTHER'});
	request.end('c');
	expect(await following.exited).toMatchObject({code: 4, stdout: 'ac'});
	expect(await me.run('resume', id)).toMatchObject({code: 4, stdout: 'ac'});
});

test.concurrent('a second terminator casts no doubt on a reply', async () => {
	const {agent, me} = await setUp();
	const {id, request} = await me.detach(agent);
	request.end('whole');
	request.end();
	await agent.nc.flush();
	expect(await me.run('resume', id)).toMatchObject({code: 0, stdout: 'whole'});
});

test.concurrent('a reading ends though the messages that it was promised have gone', async () => {
	const {nc, streams} = await setUp();
	const kept = await KeptStream.open(nc, settingsOf(nc));
	await kept.store('id', 'note', 'soon gone');
	const addConsumer = kept.addConsumer.bind(kept);
	vi.spyOn(kept, 'addConsumer').mockImplementationOnce(config =>
		addConsumer(config).finally(() => streams.purge(stream)),
	);
	const take = vi.fn();
	await readStored(kept, {subject: kept.subject('id', 'note')}, take);
	expect(take).not.toHaveBeenCalled();
});

test.concurrent.each(['ours', 'another'])(
	'a reader of %s host that keeps up outlasts the start of its reply',
	async whose => {
		const {agent, me, nc, detachOurs, at, streams} = await setUp({flags: ['--max', '3MB']});
		const other = await me.detach(agent);
		const {id, request} = whose === 'ours' ? {id: await detachOurs()} : await me.detach(agent);
		const ours = request ? undefined : await at();
		const say = text => request?.text(text) ?? ours?.stream.send(text);
		await say('one ');
		const following = me.spawn('resume', id);
		await until(() => following.stdout());
		await say('two ');
		await until(() => following.stdout().includes('two'));
		const {last_seq: before} = (await streams.info(stream)).state;
		for (let count = 0; count < 6; count++) other.request.text(big);
		await until(async () => (await streams.info(stream)).state.first_seq > before);
		await say('three');
		request?.end();
		ours?.finish();
		await nc.flush();
		expect(await following.exited).toEqual({code: 0, stdout: 'one two three', stderr: ''});
	},
);

test.concurrent('a reader that fell behind while the stream overflowed says so', async () => {
	const {agent, me, streams} = await setUp({flags: ['--max', '3MB']});
	const [other, {id, request}] = [await me.detach(agent), await me.detach(agent)];
	request.text('one ');
	const following = me.spawn('resume', id);
	await until(async () => following.stdout() && (await streams.info(stream)).state.consumer_count === 0);
	following.child.kill('SIGSTOP');
	request.text('two ');
	for (let count = 0; count < 6; count++) other.request.text(big);
	request.end('three');
	await until(async () => (await streams.info(stream)).state.last_seq >= 14);
	following.child.kill('SIGCONT');
	expect(await following.exited).toMatchObject({code: 4, stdout: 'one three'});
});

test.concurrent('a stream that was made again under a reader vouches for nothing', async () => {
	const {agent, me, streams} = await setUp();
	const {id, request} = await me.detach(agent);
	request.text('one ');
	const following = me.spawn('resume', id);
	await until(async () => following.stdout() && (await streams.info(stream)).state.consumer_count === 0);
	following.child.kill('SIGSTOP');
	const {config} = await streams.info(stream);
	await streams.delete(stream);
	await streams.add(config);
	// The reader carries on from its place in the old stream, which is past the first of these.
	for (const text of ['two ', 'three ', 'four ']) request.text(text);
	request.end('five');
	await agent.nc.flush();
	following.child.kill('SIGCONT');
	expect(await following.exited).toMatchObject({code: 4, stdout: 'one five'});
});

test.concurrent.each([
	['account', () => limitedAccount('max_file: 100MB'), 99],
	['server', () => `jetstream {store_dir: "${temporaryFolder()}", max_file_store: 100MB}`, 64],
])('keep on takes what the %s has room for, and says so', async (_name, config, megabytes) => {
	const {code, stdout, stderr} = await cliOn(await startServer(config())).run(['keep', 'on', '--json']);
	expect([code, Math.round(JSON.parse(stdout).maxBytes / 2 ** 20)]).toEqual([0, megabytes]);
	expect(stderr).toMatch(/room for only .*--max/);
});

test.concurrent('a size with no unit, or copies that one server cannot make, change nothing', async () => {
	const {me, streams} = await setUp();
	const {config} = await streams.info(stream);
	expect([await me.run('keep', 'on', '--max', '500'), await me.run('keep', 'on', '--replicas', '3')]).toMatchObject([
		{code: 2, stderr: expect.stringContaining('64 KB or more')},
		{code: 2, stderr: expect.stringContaining('no cluster')},
	]);
	expect((await streams.info(stream)).config).toEqual(config);
});

test.concurrent("JetStream is reached by a context's domain or prefix, and by their flags", async () => {
	const server = await startServer(jetstream('domain: hub'));
	const byContext = fields => ['--context', temporaryFile(JSON.stringify({url: server.url, ...fields}), 'hub.json')];
	const codeWith = async flags => (await cliOn(server).run(['keep', 'on', ...flags])).code;
	const codes = name =>
		Promise.all([
			codeWith(byContext({jetstream_domain: name})),
			codeWith(byContext({jetstream_api_prefix: `$JS.${name}.API`})),
			codeWith([...byContext({jetstream_domain: 'third'}), '--js-domain', name]),
			codeWith(['--js-api-prefix', `$JS.${name}.API`]),
		]);
	await codeWith([]);
	expect([await codes('hub'), await codes('other')]).toEqual([
		[0, 0, 0, 0],
		[2, 2, 2, 2],
	]);
});
