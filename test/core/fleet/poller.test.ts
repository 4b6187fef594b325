import {expect, test} from 'vitest';
import {StatsPoller} from '../../../source/core/fleet/poller.js';
import {connectWith, startLimitedServer} from '../../support/secure-servers.js';
import {until} from '../../support/wait.js';

const instances = Array.from({length: 120}, (_, number) => ({agent: {instanceId: `i${number}`}, liveness: 'online'}));

test('it sends at most 50 requests a second, reaches everyone, and notices silence', async () => {
	const {server} = await startLimitedServer('publish: ">"');
	const nc = await connectWith({server: server.url});
	const asked = [];
	nc.subscribe('$SRV.STATS.>', {callback: (_error, {subject}) => asked.push(subject)});
	const silent = new Set();
	const poller = new StatsPoller(nc, {}, {onStats: instance => silent.add(instance)});
	for (const now of [0, 10, 999]) poller.poll(instances, 5000, now);
	await until(() => asked.length >= 50);
	await nc.flush();
	expect(asked).toHaveLength(50);

	for (const now of [1000, 2000, 3000, 4000]) poller.poll(instances, 5000, now);
	await nc.flush();
	await until(() => asked.length >= 120);
	expect([asked.length, new Set(asked).size, silent.size]).toEqual([120, 120, 0]);
	for (let now = 5000; now < 20_000; now += 1000) poller.poll(instances, 5000, now);
	expect(silent.size).toBe(120);
});

test('a denial costs one request, and is told once', async () => {
	const {limited} = await startLimitedServer('publish: {deny: "$SRV.STATS.>"}');
	const nc = await limited();
	const before = nc.stats().outMsgs;
	const denials = [];
	const poller = new StatsPoller(nc, {instances}, {onDenied: ({reason}) => denials.push(reason)});
	poller.sweep(0);
	poller.poll(instances, 5000, 0);
	await until(() => denials.length > 0);
	poller.sweep(60_000);
	poller.poll(instances, 5000, 60_000);
	await nc.flush();
	await nc.flush();
	expect([nc.stats().outMsgs - before, denials]).toEqual([1, ['denied']]);
});
