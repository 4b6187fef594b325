import {expect, test} from 'vitest';
import {track} from '../../../source/core/bus/bus.js';
import {sendKept} from '../../../source/core/kept/calls.js';
import {listCalls} from '../../../source/core/kept/list.js';
import {encodeStart} from '../../../source/core/kept/records.js';
import {KeptStream} from '../../../source/core/kept/stream.js';
import {settingsOf} from '../../../source/library/connection/connect.js';
import {toNatsHeaders} from '../../../source/library/connection/messages.js';
import {lookUp} from '../../support/caller.js';
import {afterTest} from '../../support/cleanup.js';
import {jetstream, keeping, limitedAccount} from '../../support/keeping.js';
import {mockAgent} from '../../support/mock-agent.js';
import {startServer} from '../../support/nats.js';
import {connectWith} from '../../support/secure-servers.js';
import {until} from '../../support/wait.js';

/** `start` sends a kept prompt from this process, which is far cheaper than running the program for each. */
async function setUp(config = jetstream()) {
	const server = await startServer(config);
	const [agent, nc, me] = [await mockAgent(server), await connectWith({server: server.url}), await keeping(server.url)];
	const [connection, record] = [track(nc), await lookUp(nc)];
	afterTest(() => connection.tracker.stop());
	const send = (text: string) => sendKept(connection, settingsOf(nc), record, {text, mustKeep: true});
	async function start(text = 'job') {
		const {id, reply} = await send(text);
		reply.stop();
		return {id, request: await agent.nextRequest()};
	}

	const list = async (...flags) => {
		await agent.nc.flush();
		const {stdout, stderr} = await me.run('resume', '--json', ...flags);
		return {calls: JSON.parse(stdout), stderr};
	};

	return {nc, agent, me, send, start, list};
}

test.concurrent('the list tells how each call stands', async () => {
	const {agent, me, send, start, list} = await setUp();
	const [open, ended, failed, cancelled] = [await start(), await start(), await start(), await start()];
	ended.request.end('done');
	cancelled.request.error(409, 'cancelled', '{"error":"cancelled"}');
	failed.request.error(500, 'it broke');
	for (let count = 0; count < 50; count++) open.request.text('more');
	failed.request.end();
	await agent.stopServing();
	const unheard = await send('anyone?');
	await expect(unheard.reply.text()).rejects.toMatchObject({reason: 'no responders'});
	expect((await list()).calls.map(({state}) => state)).toEqual(['open', 'ended', 'failed', 'cancelled', 'unheard']);
	expect(await me.run('resume', unheard.id)).toMatchObject({code: 3, stderr: expect.stringContaining('No agent took')});
});

test.concurrent('an open call is listed however old, and the start of an ID finds one call or none', async () => {
	const {me, start, list} = await setUp();
	const long = await start('the long job');
	for (let count = 0; count < 103; count++) (await start()).request.end(`reply ${count}`);
	const {calls, stderr} = await list();
	expect([calls.length, calls[0]]).toMatchObject([101, {id: long.id, state: 'open'}]);
	expect(stderr).toMatch(/3 earlier calls.*--all/);
	expect((await list('--all')).calls).toHaveLength(104);

	expect(await me.run('resume', calls.at(-1).id.slice(0, 8))).toMatchObject({code: 0, stdout: 'reply 102'});
	const firstDigits = calls.map(({id}) => id[0]);
	const shared = firstDigits.find((digit, index) => firstDigits.indexOf(digit) < index);
	expect(await me.run('resume', shared)).toMatchObject({code: 2, stderr: expect.stringContaining('Give more of it')});
	expect(await me.run('resume', '*')).toMatchObject({code: 2, stderr: expect.stringContaining('No call with that ID')});
});

test.concurrent('a long list misses no ending, however their sizes differ', async () => {
	const {nc} = await setUp();
	const stream = await KeptStream.open(nc, settingsOf(nc));
	const agent = {agent: 'a', owner: 'o', name: 'n', subject: 's', extensions: [], attachmentsOk: true};
	for (let count = 0; count < 400; count++) {
		const {id, record} = encodeStart({gist: 'job', agent, request: {digest: ''}});
		nc.publish(stream.subject(id, 'call'), record);
		const headers = toNatsHeaders({'Nats-Service-Error': 'x'.repeat(count + 1)});
		nc.publish(stream.subject(id, 'reply'), '', {headers});
	}

	await stream.store('last', 'note', 'The stream has stored all that came before this.');
	const {calls} = await listCalls(stream, Number.POSITIVE_INFINITY);
	expect(calls.map(({state}) => state)).toEqual(Array(400).fill('failed'));
});

test.concurrent('one consumer serves several readers, and the list', async () => {
	const {me, start, list} = await setUp(limitedAccount('max_consumers: 1'));
	const calls = [await start(), await start(), await start()];
	const readers = calls.map(({id}) => me.spawn('resume', id));
	for (const {request} of calls) request.text('one ');
	await until(() => readers.every(reader => reader.stdout()));
	expect((await list()).calls).toHaveLength(3);
	for (const {request} of calls) request.end('two');
	for (const {exited} of readers) expect(await exited).toMatchObject({code: 0, stdout: 'one two'});
	for (let count = 0; count < 25; count++) (await start()).request.end('done');
	expect((await list()).calls.map(({state}) => state)).toEqual(Array(28).fill('ended'));
});
