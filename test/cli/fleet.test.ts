import {expect, test} from 'vitest';
import {AgentService} from '../../source/library/index.js';
import {afterTest} from '../support/cleanup.js';
import {runCli} from '../support/pty.js';
import {connectWith, newUser, startNkeyServer} from '../support/secure-servers.js';
import {asLimited, hostile, jsonLines, limitedUser, obeyed, startBus} from './support.js';

test('list shows each instance, flags other versions and defuses their text', async () => {
	const bus = await startBus();
	const {seed} = newUser();
	await bus.agent(undefined, {address: 'claude-code/alice/api', token: 'cc', description: hostile});
	await bus.agent(undefined, {address: 'claude-code/alice/api', token: 'cc', description: seed});
	await bus.agent(undefined, {address: 'old/bob/web', metadata: {protocol_version: '0.2'}});
	const [table, json, none] = await Promise.all([
		bus.run(['list']),
		bus.run(['list', 'CC', '--json']),
		bus.run(['list', 'nobody']),
	]);
	expect(table.stdout.trimEnd().split('\n')).toHaveLength(4);
	expect(table.stdout).toMatch(/old\/bob\/web .* unsigned +0\.2 \(other version\)/);
	expect(table.stdout).not.toContain(seed);
	expect(table.stdout + json.stdout).not.toMatch(obeyed);
	expect(JSON.parse(json.stdout)).toHaveLength(2);
	expect(JSON.parse(json.stdout)).toContainEqual(expect.objectContaining({description: hostile, compatible: true}));
	expect(none).toMatchObject({code: 0, stdout: '', stderr: expect.stringContaining('No address matches')});
});

test('list checks signatures, and prompt signs', async () => {
	const {url, alice, bob} = await startNkeyServer();
	const nc = await connectWith({server: url, nkey: bob.nkey});
	const {identity} = nc;
	const service = new AgentService({nc, agent: 'a', owner: 'b', name: 'c', identity, minSenderTrust: 'signed'});
	service.onPrompt((_envelope, stream) => stream.send('yes'));
	await service.start();
	afterTest(() => service.stop());
	const run = (...args: string[]) => runCli([...args, '-s', url, '--nkey', alice.nkey]);
	const [list, signed, unsigned] = await Promise.all([
		run('list', '--json'),
		run('prompt', 'a/b/c', 'hi'),
		run('prompt', 'a/b/c', 'hi', '--sender-identity', 'off'),
	]);
	expect(JSON.parse(list.stdout)).toMatchObject([{address: 'a/b/c', trust: 'verified'}]);
	expect([signed.code, unsigned.code]).toEqual([0, 2]);
});

test('an empty fleet explains itself, and a denial never looks like one', async () => {
	const bus = await startBus(limitedUser('subscribe: {deny: ">"}'));
	const [empty, ...denied] = await Promise.all([
		bus.run(['list', '--json']),
		...[['list', '--json'], ['watch'], ['prompt', 'a', 'b']].map(args => bus.run([...args, ...asLimited])),
	]);
	expect(empty).toMatchObject({code: 0, stdout: '[]\n', stderr: expect.stringContaining('No agents answered')});
	for (const result of denied) {
		expect(result).toMatchObject({code: 3, stdout: '', stderr: expect.stringContaining('Permission denied')});
	}
});

test('watch follows a death, an outage and an arrival, then ends on SIGINT', async () => {
	const bus = await startBus();
	const first = await bus.agent();
	await bus.agent(undefined, {address: 'other/me/one'});
	const pinged = new Promise(callback => first.nc.subscribe(`$SRV.PING.agents.${first.id}`, {callback}));
	const watch = bus.spawn(['watch', 'echo', '--json']);
	const events = () => jsonLines(watch.stdout()).map(({event, address}) => `${event} ${address}`);
	await pinged;
	await first.nc.drain();
	await expect.poll(events).toEqual(['online echo/me/one', 'offline echo/me/one']);
	expect(Object.keys(jsonLines(watch.stdout())[0])).toEqual(['event', 'address', 'instanceId', 'time']);

	await bus.server.restart();
	await expect.poll(watch.stderr).toMatch(/reconnecting.*connected/s);
	(await bus.agent(undefined, {address: 'echo/me/two'})).beat(30);
	await expect.poll(events).toContain('online echo/me/two');
	watch.child.kill('SIGINT');
	expect((await watch.exited).code).toBe(0);
});

test('a closed pipe ends list and watch quietly', async () => {
	const bus = await startBus();
	await bus.agent();
	const programs = [bus.spawn(['list']), bus.spawn(['watch'])];
	for (const {child} of programs) child.stdout.destroy();
	for (const {exited} of programs) expect(await exited).toMatchObject({code: 0, stderr: ''});
});
