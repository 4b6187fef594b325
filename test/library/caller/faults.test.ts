import {expect, test} from 'vitest';
import {closeConnection} from '../../../source/library/connection/connect.js';
import {ConnectionState} from '../../../source/library/connection/state.js';
import {prompt} from '../../../source/library/index.js';
import {follow, lookUp, track, withMock} from '../../support/caller.js';
import {byHand, host} from '../../support/host.js';
import {mockAgent} from '../../support/mock-agent.js';
import {startCluster, startProxy, startServer} from '../../support/nats.js';
import {connectWith} from '../../support/secure-servers.js';
import {letPass, until} from '../../support/wait.js';

/** The caller goes through a proxy, and the agent does not. */
async function behindProxy(options?: Parameters<typeof mockAgent>[1]) {
	const server = await startServer();
	const proxy = await startProxy(server.port);
	const mock = await mockAgent(server, options);
	const nc = await connectWith({server: proxy.url});
	const link = ConnectionState.of(nc);
	return {server, proxy, mock, nc, link, agent: await lookUp(nc, mock.instanceId)};
}

/** The host goes through a proxy, and has one request open. */
async function hostBehindProxy(config?: string) {
	const server = await startServer(config);
	const proxy = await startProxy(server.port);
	const [hostNc, nc] = [await connectWith({server: proxy.url}), await connectWith({server: server.url})];
	const {handler, at} = byHand();
	const {service} = await host(hostNc, {}, handler);
	const reply = follow(await prompt(nc, await lookUp(nc, service.instanceId), 'hi'));
	return {proxy, hostNc, nc, reply, ...(await at())};
}

// The slowest come first, since only a few run at a time.
test.concurrent('a silent network is noticed within 15 s, and an answer into it is unconfirmed', async () => {
	const {proxy, mock, nc, link, agent} = await behindProxy();
	const reply = follow(await prompt(nc, agent, 'hi'));
	(await mock.nextRequest()).query('ok?');
	const query = await reply.query();
	proxy.freeze();
	const frozenAt = performance.now();
	expect(await query.answer('yes')).toBe('unconfirmed');
	expect(performance.now() - frozenAt).toBeLessThan(15_000);
	expect(link.isUp).toBe(false);
});

test.concurrent('a visible row that dies shows within 15 s, under ten pings a second', async () => {
	const server = await startServer();
	const mocks = await Promise.all(Array.from({length: 40}, (_, id) => mockAgent(server, {name: `n${id}`})));
	const {tracker, becomes} = await track(await connectWith({server: server.url}));
	const startedAt = performance.now();
	tracker.watch(() => mocks.map(({address}) => address), {isUrgent: false});
	tracker.watch(() => [mocks[0].address]);
	const victim = await until(() => mocks.slice(1).find(({asked}) => asked.pings.length > 0));
	await victim.nc.flush();
	await victim.kill();
	await becomes(victim, 'offline', 15_000);
	const pings = mocks.flatMap(({asked}) => asked.pings);
	expect(pings.length).toBeGreaterThan(40);
	expect(pings.length).toBeLessThanOrEqual((performance.now() - startedAt) / 100);
});

test.concurrent('agents are unknown during our outage, and only the dead one is offline after it', async () => {
	const {server, proxy, mock, nc} = await behindProxy({intervalSeconds: 2, beats: false});
	const victim = await mockAgent(server, {name: 'victim'});
	const {becomes, changes, problems} = await track(nc);
	proxy.cut();
	await becomes(mock, 'unknown');
	await victim.kill();
	const newcomer = await mockAgent(server, {name: 'new'});
	proxy.mend();
	await becomes(newcomer, 'online');
	await becomes(victim, 'offline');
	expect([changes(mock), changes(victim), problems()]).toEqual([['unknown', 'online'], ['unknown', 'offline'], []]);
});

test.concurrent('reconnecting outlasts the ten attempts that nats.js allows', async () => {
	const {proxy, nc, link} = await behindProxy();
	proxy.cut();
	let attempts = 0;
	for await (const {type} of nc.status()) if (type === 'reconnecting' && ++attempts > 11) break;
	proxy.mend();
	await until(() => link.isUp);
});

test.concurrent('no-responders is death only for an instance that has answered a ping', async () => {
	const {server, nc, mock} = await withMock();
	const unexported = await mockAgent(server, {name: 'unexported', pings: false});
	const {tracker, becomes, changes} = await track(nc);
	expect(await tracker.ping(tracker.at(unexported.address)[0])).toBe('no responders');
	await tracker.ping(tracker.at(mock.address)[0]);
	tracker.watch(() => [mock.address, unexported.address]);
	await mock.kill();
	await becomes(mock, 'offline', 5000);
	await mockAgent(server, {instanceId: mock.instanceId});
	await becomes(mock, 'online');
	expect(changes(unexported)).toEqual([]);
});

test.concurrent('an agent that dies mid-stream is reported within seconds', async () => {
	const {nc, mock, send} = await withMock();
	const {tracker} = await track(nc);
	const [plain, patient] = [await send('a', {tracker}), await send('b', {tracker, outlastStalls: true})];
	plain.request.text('partial');
	await until(() => plain.reply.text());
	await mock.kill();
	await until(() => patient.reply.of('stalled')[0]?.isAgentGone, 5000);
	expect(await plain.reply.ended).toMatchObject({kind: 'incomplete', message: expect.stringContaining('offline')});
	expect(plain.reply.text()).toBe('partial');
});

test.concurrent('the death of one of two instances warns, and does not lift a stall', async () => {
	const {server, nc, agent} = await withMock();
	const twin = await mockAgent(server);
	const {tracker} = await track(nc);
	const reply = follow(await prompt(nc, agent, 'hi', {tracker, outlastStalls: true, idleTimeoutMs: 50}));
	await until(() => twin.asked.pings[0] && reply.of('stalled')[0]);
	await twin.nc.flush();
	await twin.kill();
	await until(() => reply.events[1]);
	expect(reply.events.map(({type}) => type)).toEqual(['stalled', 'warning']);
	reply.stream.stop();
});

test.concurrent('a stream that crosses an outage is incomplete, and nothing is sent during one', async () => {
	const {proxy, mock, nc, link, agent} = await behindProxy();
	const reply = follow(await prompt(nc, agent, 'hi'));
	const request = await mock.nextRequest();
	const asked = request.query('ok?');
	const query = await reply.query();
	proxy.cut();
	await until(() => !link.isUp);
	await expect(query.answer('early')).rejects.toMatchObject({kind: 'unreachable'});
	await expect(prompt(nc, agent, 'early')).rejects.toMatchObject({kind: 'unreachable'});
	proxy.mend();
	await until(() => link.isUp);
	expect(await query.answer('yes')).toBe('sent');
	request.text('after');
	request.end();
	expect(await reply.ended).toMatchObject({kind: 'incomplete'});
	expect(reply.events.map(({type}) => type)).toEqual(['query', 'gap', 'response']);
	await until(() => asked.answers[0]);
	expect([asked.answers, mock.requests.length]).toEqual([['yes'], 1]);
});

test.concurrent('a host holds its output through an outage, split for the limit it last knew', async () => {
	const {proxy, hostNc, nc, reply, stream, finish} = await hostBehindProxy('max_payload: 2048');
	const beats = nc.subscribe('agents.hb.>');
	proxy.cut();
	await until(() => !hostNc.info);
	await expect(stream.probe()).rejects.toMatchObject({kind: 'unreachable'});
	await expect(stream.deliver('early')).rejects.toMatchObject({kind: 'unreachable'});
	const sent = stream.send('x'.repeat(5000));
	proxy.mend();
	await sent;
	finish();
	expect(await reply.ended).toBeUndefined();
	expect([reply.text().length, beats.getReceived()]).toEqual([5000, 1]);
});

for (const ending of ['return', 'deliver']) {
	test.concurrent(`a host that may have lost output ends with an error, on ${ending}`, async () => {
		const {proxy, hostNc, reply, stream, finish} = await hostBehindProxy();
		proxy.freeze();
		await stream.send('lost');
		const delivery = stream.deliver('lost too', {isFinal: ending === 'deliver'});
		proxy.cut();
		expect(await delivery).toBe('unconfirmed');
		proxy.mend();
		await until(() => ConnectionState.of(hostNc).isUp);
		if (ending === 'return') finish();
		else await stream.deliver('again', {isFinal: true});
		expect(await reply.ended).toMatchObject({
			reason: 'not whole',
			message: expect.stringContaining('lost its connection'),
		});
	});
}

test.concurrent('with the server gone or silent, stopping and closing take under 2 s', async () => {
	for (const fault of ['cut', 'freeze'] as const) {
		const {proxy, nc, agent} = await behindProxy();
		const {service} = await host(nc);
		const reply = follow(await prompt(nc, agent, 'hi'));
		proxy[fault]();
		const quit = service.stop().then(() => closeConnection(nc));
		await Promise.race([quit, letPass(2000)]);
		expect(nc.isClosed()).toBe(true);
		expect(await reply.ended).toMatchObject({kind: 'incomplete'});
	}
});

test.concurrent('when our node of a cluster dies, a waiting request and a waiting query can still be answered', async () => {
	const nodes = await startCluster();
	const ours = await connectWith({server: nodes[0].url});
	await until(() => ours.getServers().length === 3);
	const mock = await mockAgent(nodes[2]);
	const {handler, at} = byHand();
	const {service} = await host(ours, {}, handler);
	const incoming = follow(await prompt(mock.nc, await lookUp(mock.nc, service.instanceId), 'Deploy?'));
	const outgoing = follow(await prompt(ours, await lookUp(ours, mock.instanceId), 'hi'));
	const asked = (await mock.nextRequest()).query('ok?');
	const [{stream}, query] = [await at(), await outgoing.query()];
	// Every pair of nodes must have met, whichever we move to.
	await lookUp(await connectWith({server: nodes[1].url}), mock.instanceId);

	await nodes[0].stop();
	await until(() => ConnectionState.of(ours).outages > 0 && ConnectionState.of(ours).isUp);
	expect(await stream.deliver('yes', {isFinal: true})).toBe('sent');
	expect([await incoming.ended, incoming.text()]).toEqual([undefined, 'yes']);
	expect(await query.answer('no')).toBe('sent');
	await until(() => asked.answers[0] === 'no');
});
