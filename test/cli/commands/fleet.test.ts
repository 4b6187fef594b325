import {expect, test} from 'vitest';
import {cliOn, hostile, jsonLines, liveControl} from '../../support/cli.js';
import {host} from '../../support/host.js';
import {mockAgent} from '../../support/mock-agent.js';
import {startServer} from '../../support/nats.js';
import {runCli} from '../../support/pty.js';
import {connectWith, newUser, startLimitedServer, startNkeyServer} from '../../support/secure-servers.js';
import {until} from '../../support/wait.js';

test('list shows each instance, flags other versions and defuses their text', async () => {
	const server = await startServer();
	const cli = cliOn(server);
	const {seed} = newUser();
	await mockAgent(server, {agent: 'claude-code', subjectToken: 'cc', name: 'api', description: hostile});
	await mockAgent(server, {agent: 'claude-code', subjectToken: 'cc', name: 'api', description: seed});
	await mockAgent(server, {agent: 'old', owner: 'bob', name: 'web', metadata: {protocol_version: '0.2'}});
	const [table, json, none] = await Promise.all([
		cli.run(['list']),
		cli.run(['list', 'CC', '--json']),
		cli.run(['list', 'nobody']),
	]);
	expect(table.stdout.trimEnd().split('\n')).toHaveLength(4);
	expect(table.stdout).toMatch(/old\/bob\/web .* unsigned +0\.2 \(other version\)/);
	expect(table.stdout).not.toContain(seed);
	expect(table.stdout + json.stdout).not.toMatch(liveControl);
	expect(JSON.parse(json.stdout)).toHaveLength(2);
	expect(JSON.parse(json.stdout)).toContainEqual(expect.objectContaining({description: hostile, compatible: true}));
	expect(none).toMatchObject({code: 0, stdout: '', stderr: expect.stringContaining('No address matches')});
});

test('list checks signatures, and prompt signs', async () => {
	const {url, alice, bob} = await startNkeyServer();
	const nc = await connectWith({server: url, nkey: bob.nkey});
	const {identity} = nc;
	await host(nc, {agent: 'a', owner: 'b', name: 'c', identity, minSenderTrust: 'signed'});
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
	const {server, asLimited} = await startLimitedServer('subscribe: {deny: ">"}');
	const cli = cliOn(server);
	const [empty, ...denied] = await Promise.all([
		cli.run(['list', '--json']),
		...[['list', '--json'], ['watch'], ['prompt', 'a', 'b']].map(args => cli.run([...args, ...asLimited])),
	]);
	expect(empty).toMatchObject({code: 0, stdout: '[]\n', stderr: expect.stringContaining('No agents answered')});
	for (const result of denied) {
		expect(result).toMatchObject({code: 3, stdout: '', stderr: expect.stringContaining('Permission denied')});
	}
});

test('watch follows a death, an outage and an arrival, then ends on SIGINT', async () => {
	const server = await startServer();
	const cli = cliOn(server);
	const first = await mockAgent(server);
	await mockAgent(server, {agent: 'other'});
	const watch = cli.spawn(['watch', 'mock', '--json']);
	const events = () => jsonLines(watch.stdout()).map(({event, address}) => `${event} ${address}`);
	await until(() => first.asked.pings.length > 0);
	await first.nc.drain();
	await expect.poll(events).toEqual(['online mock/alice/main', 'offline mock/alice/main']);
	expect(Object.keys(jsonLines(watch.stdout())[0])).toEqual(['event', 'address', 'instanceId', 'time']);

	await server.restart();
	await expect.poll(watch.stderr).toMatch(/reconnecting.*connected/s);
	await mockAgent(server, {name: 'two'});
	await expect.poll(events).toContain('online mock/alice/two');
	watch.child.kill('SIGINT');
	expect((await watch.exited).code).toBe(0);
});

test('a closed pipe ends list and watch quietly', async () => {
	const server = await startServer();
	const cli = cliOn(server);
	await mockAgent(server);
	const programs = [cli.spawn(['list']), cli.spawn(['watch'])];
	for (const {child} of programs) child.stdout.destroy();
	for (const {exited} of programs) expect(await exited).toMatchObject({code: 0, stderr: ''});
});
