import {expect, test} from 'vitest';
import {StatsPoller} from '../../../source/core/fleet/poller.js';
import {keepReading} from '../../../source/core/fleet/watching.js';
import {ConnectionState} from '../../../source/library/connection/state.js';
import {startServer} from '../../support/nats.js';
import {connectWith, startLimitedServer} from '../../support/secure-servers.js';
import {countingAgent, statsReply} from '../../support/stats.js';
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

test('only running instances space out the sweeps, and a reconnect starts one at once', async () => {
	const server = await startServer();
	const nc = await connectWith({server: server.url});
	const fleet = Array.from({length: 2000}, (_, number) => ({agent: {instanceId: `i${number}`}, liveness: 'online'}));
	let sweeps = 0;
	nc.subscribe('$SRV.STATS.agents', {
		callback(_error, message) {
			sweeps++;
			for (const {agent} of fleet) message.respond(statsReply(agent.instanceId, {num_requests: 0}));
		},
	});
	const poller = new StatsPoller(nc, {instances: fleet, find: () => undefined}, {});
	async function sweepsAt(now) {
		poller.sweep(now);
		for (const _ of [1, 2, 3, 4]) await nc.flush();
		return sweeps;
	}

	expect([await sweepsAt(0), await sweepsAt(9000), await sweepsAt(10_000)]).toEqual([1, 1, 2]);
	for (const instance of fleet.slice(5)) instance.liveness = 'offline';
	expect([await sweepsAt(14_000), await sweepsAt(15_000)]).toEqual([2, 3]);

	const state = ConnectionState.of(nc);
	await server.restart();
	await until(() => state.outages > 0 && state.isUp);
	expect(await sweepsAt(15_001)).toBe(4);
});

test('a few running instances are asked one by one, however many have left', async () => {
	const server = await startServer();
	const agent = await countingAgent(server, {});
	const nc = await connectWith({server: server.url});
	const steady = {agent, liveness: 'online'};
	const gone = Array.from({length: 8000}, () => ({agent: {}, liveness: 'offline'}));
	const read = [];
	keepReading(nc, {find: () => steady}, new Set([steady, ...gone]), {onStats: instance => read.push(instance)});
	await until(() => read.length > 0);
	expect(agent.polls).toEqual({single: 1, sweeps: 0});
});
