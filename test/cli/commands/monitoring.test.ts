import {expect, test} from 'vitest';
import {SeriesTable} from '../../../source/cli/commands/metrics/series.js';
import {Tracker} from '../../../source/library/caller/tracker.js';
import {afterTest} from '../../support/cleanup.js';
import {cliOn, hostile, liveControl} from '../../support/cli.js';
import {withHost} from '../../support/host.js';
import {mockAgent} from '../../support/mock-agent.js';
import {startServer} from '../../support/nats.js';
import {reservePort} from '../../support/ports.js';
import {connectWith, newUser, startLimitedServer} from '../../support/secure-servers.js';
import {countingAgent, startExporter} from '../../support/stats.js';
import {eventually, until} from '../../support/wait.js';

test('list --stats gives the figures of a real host, and its status', async () => {
	const {server, raw} = await withHost({heartbeatExtras: () => ({queue: 7})}, ({prompt}) => {
		if (prompt === 'fail') throw new Error('secret');
	});
	for (const text of ['ok', 'ok', 'ok', 'fail']) await raw(text).done();
	const cli = cliOn(server);
	const [table, json, plain] = await Promise.all(
		[['--stats'], ['--stats', '--json'], ['--json']].map(flags => cli.run(['list', ...flags])),
	);
	expect(table.stdout).toMatch(
		/UPTIME +REQUESTS +ERRORS.*\n.* \d+s +4 +25% +\S+ms +\ds ago: handler threw \(error 500\) +queue=7/,
	);
	const [{stats, status, instanceId}] = JSON.parse(json.stdout);
	expect(stats).toEqual({
		requests: 4,
		errors: 1,
		averageMs: expect.any(Number),
		lastError: 'handler threw (error 500)',
		lastErrorAt: expect.stringMatching(/Z$/),
		started: expect.stringMatching(/Z$/),
	});
	expect(status).toMatchObject({instance_id: instanceId, queue: 7});
	expect(JSON.parse(plain.stdout)[0]).not.toHaveProperty('stats');
});

test('list --stats shows dashes for silence, defuses text, and gives each instance its own status', async () => {
	const server = await startServer();
	const {seed} = newUser();
	await mockAgent(server, {name: 'mute'});
	for (const _ of [1, 2, 3]) await countingAgent(server, {num_requests: 2, last_error: `${hostile} ${seed}`});
	const deep = await mockAgent(server, {name: 'zdeep', endpoints: [{name: 'status', subject: 'deep.status'}]});
	const cli = cliOn(server);
	const runs = Promise.all([cli.run(['list', '--stats']), cli.run(['list', '--stats', '--json'])]);
	const nested = deep.beatPayload({x: 0}).replace('"x":0', `"x":${'['.repeat(7000)}${']'.repeat(7000)}`);
	for (const _ of [1, 2]) (await deep.nextRequest()).raw(nested);
	const [table, json] = await runs;
	expect(table.stdout).toMatch(/mock\/alice\/mute .* 1\.0\.0( +-){6}\n/);
	expect(table.stdout + json.stdout).not.toMatch(liveControl);
	expect(table.stdout + json.stdout).not.toContain(seed);
	const rows = JSON.parse(json.stdout);
	expect(rows.map(({stats}) => stats?.requests ?? stats)).toEqual([2, 2, 2, null, null]);
	expect(rows.map(({status}) => status?.instance_id)).toEqual([
		...rows.slice(0, 4).map(row => row.instanceId),
		undefined,
	]);
});

test('health gives a line for each reason, and an exit code', async () => {
	const server = await startServer();
	await countingAgent(server, {num_requests: 100, num_errors: 5}, {agent: 'worker', name: 'prod-old'});
	await countingAgent(server, {num_requests: 2, num_errors: 2}, {agent: 'worker', name: 'two'});
	await countingAgent(server, {num_requests: 2}, {agent: 'worker', name: 'two'});
	await mockAgent(server);
	const run = (...args) => cliOn(server).run(['health', ...args]);
	const [bare, met, unmet, json, nobody] = await Promise.all([
		run(),
		run('--require', 'worker=3', '--require', 'mock', '--max-errors', '50%'),
		run('--require', 'worker=4', '--require', 'worker/alice/prod', '--max-errors', '5'),
		run('two', '--max-errors', '0', '--json'),
		run('nobody'),
	]);
	expect(bare).toMatchObject({
		code: 0,
		stdout: expect.stringMatching(/^Healthy: 4 instances answered. \d agents could not be judged/),
	});
	expect(met).toMatchObject({code: 0, stdout: expect.stringContaining('cannot judge 1 agent')});
	expect([unmet.code, ...unmet.stdout.trimEnd().split('\n')]).toEqual([
		1,
		'"worker" needs 4 instances, and 3 answered.',
		'"worker/alice/prod" needs 1 instance, and 0 answered.',
		'worker/alice/two failed 2 of 4 prompts, which is more than 5%.',
	]);
	expect(JSON.parse(json.stdout)).toMatchObject({
		healthy: false,
		instances: 2,
		reasons: [{type: 'errors', address: 'worker/alice/two', requests: 4, errors: 2}],
	});
	expect(nobody).toMatchObject({code: 1, stdout: expect.stringContaining('"nobody"')});
});

test('health does not take a person’s refusals for faults', async () => {
	const server = await startServer();
	await countingAgent(server, {num_requests: 2, num_errors: 1}, {agent: 'human'});
	const result = await cliOn(server).run(['health', '--require', 'human/', '--max-errors', '5']);
	expect(result).toMatchObject({code: 0, stderr: ''});
});

test('health never passes on an empty bus, a denial, a bad rule or no server', async () => {
	const {server, asLimited} = await startLimitedServer('publish: {deny: "$SRV.STATS.>"}');
	const cli = cliOn(server);
	expect(await cli.run(['health'])).toMatchObject({code: 1, stdout: 'No agent answered.\n'});
	await mockAgent(server);
	const bad = [['--require', 'a=0'], ['--require', '=2'], ['--max-errors', '101'], ['--max-errors', 'x'], ['']];
	const results = await Promise.all([
		cli.run(['health', '--max-errors', '5', ...asLimited]),
		cli.run(['list', '--stats', ...asLimited]),
		cliOn({url: `127.0.0.1:${await reservePort()}`}).run(['health']),
		...bad.map(args => cli.run(['health', ...args])),
	]);
	expect(results.map(({code}) => code)).toEqual([3, 3, 3, 2, 2, 2, 2, 2]);
	expect(results[0].stderr).toContain('may not publish to $SRV.STATS.agents');
});

test('metrics follow a restart, a death and an outage of their own', async () => {
	const server = await startServer();
	const first = await countingAgent(server, {num_requests: 10, num_errors: 2});
	await mockAgent(server, {name: 'mute'});
	await mockAgent(server, {agent: 'other'});
	const {url, scrape} = await startExporter(cliOn(server), ['mock']);
	const shows = (metric, value) =>
		eventually(async () =>
			expect(await scrape()).toContain(`${metric}{agent="mock",owner="alice",name="main"} ${value}\n`),
		);
	expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/metrics$/);
	await shows('agent_requests_total', 10);
	expect((await scrape()).match(/^\w+(?=.*"(mute|other)")/gm)).toEqual(['agent_up', 'agent_instances']);
	expect((await fetch(new URL('/', url))).status).toBe(404);

	await until(() => first.asked.pings.length > 0);
	await first.nc.drain();
	await shows('agent_up', 0);
	await countingAgent(server, {num_requests: 1, num_errors: 1});
	await shows('agent_up', 1);
	await shows('agent_requests_total', 11);
	await shows('agent_errors_total', 3);

	await server.stop();
	await eventually(async () => expect(await scrape()).toContain('agent_console_connected 0'));
	expect(await scrape()).not.toMatch(/^agent_up/m);
});

test('metrics say once that statistics are denied, and refuse a port that cannot be had', async () => {
	const {server, asLimited} = await startLimitedServer('publish: {deny: "$SRV.STATS.>"}');
	await countingAgent(server, {});
	const cli = cliOn(server);
	const {watch, url, scrape} = await startExporter(cli, asLimited);
	await expect.poll(watch.stderr).toContain('left out of the metrics');
	expect(await scrape()).toMatch(/^agent_up.* 1$/m);
	const [taken, ...bad] = await Promise.all(
		[new URL(url).host, '65536', 'http://x:1'].map(value => cli.run(['watch', '--metrics', value])),
	);
	expect(taken).toMatchObject({code: 2, stderr: expect.stringContaining('in use')});
	for (const result of bad) expect(result).toMatchObject({code: 2, stderr: expect.stringContaining('must be a port')});
});

test('a series goes when its agent is forgotten', async () => {
	const server = await startServer();
	const agent = await mockAgent(server);
	const nc = await connectWith({server: server.url});
	const [tracker, table] = [new Tracker(nc), new SeriesTable()];
	afterTest(() => tracker.stop());
	table.follow(tracker, '');
	await tracker.start();
	const [instance] = tracker.instances;
	await tracker.ping(instance);
	await agent.nc.drain();
	await tracker.ping(instance);
	expect(table.byLabels.size).toBe(1);
	tracker.forgetOffline();
	expect(table.byLabels.size).toBe(0);
});
