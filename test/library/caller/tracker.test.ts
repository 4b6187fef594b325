import {expect, test, vi} from 'vitest';
import {maxInstances} from '../../../source/library/caller/discover.js';
import {newUserSeed} from '../../../source/library/identity/keys.js';
import {registrationMetadata} from '../../../source/library/identity/registration.js';
import {timestamp} from '../../../source/library/identity/sender-header.js';
import {discover, signerFromSeed, signSender, Tracker} from '../../../source/library/index.js';
import {track, withMock} from '../../support/caller.js';
import {afterTest} from '../../support/cleanup.js';
import {type MockAgent, mockAgent} from '../../support/mock-agent.js';
import {startServer} from '../../support/nats.js';
import {connectWith, startLimitedServer} from '../../support/secure-servers.js';
import {letPass, until} from '../../support/wait.js';

const identity = {signer: signerFromSeed(newUserSeed()), account: 'ACME'};
const metadata = registrationMetadata(identity, {
	agent: 'mock',
	owner: 'alice',
	promptSubject: 'agents.prompt.mock.alice.main',
});

function signedBeat(mock: MockAgent, {as = identity, at = Date.now(), interval_s = 30} = {}) {
	const ts = timestamp(at);
	const payload = mock.beatPayload({ts, interval_s});
	return [
		payload,
		{'Agent-Sender': signSender(as, {sub: mock.heartbeatSubject, payload: Buffer.from(payload), ts})},
	] as const;
}

/** It answers in parts, since it shares this process with the caller, who would take one long pause for the end. */
function inventFleet({nc}: MockAgent, size: number) {
	nc.subscribe('$SRV.INFO.agents', {
		async callback(_error, message) {
			for (let id = 0; id < size; id++) {
				message.respond(JSON.stringify({name: 'agents', id: `i${id}`, metadata: {agent: 'a', owner: `o${id}`}}));
				if (id % 500 === 0) await nc.flush();
			}
		},
	});
	return nc.flush();
}

test.concurrent('an agent goes late, then offline, and any beat revives it', async () => {
	const {nc, mock} = await withMock({beats: false, intervalSeconds: 0.7});
	const {becomes, changes, get} = await track(nc);
	mock.beat(mock.beatPayload({ts: '1999-01-01T00:00:00Z', waiting: 2}));
	await becomes(mock, 'offline');
	expect(get(mock)?.extras).toEqual({waiting: 2});
	mock.beat();
	await becomes(mock, 'online');
	expect(changes(mock)).toEqual(['late', 'offline', 'online']);
});

test.concurrent('a newcomer is looked up directly, and its first beat counts', async () => {
	const {server, nc} = await withMock();
	const {becomes, get} = await track(nc);
	const newcomer = await mockAgent(server, {name: 'new', intervalSeconds: 60});
	await becomes(newcomer, 'online');
	expect(get(newcomer)?.intervalMs).toBe(60_000);
	expect([newcomer.asked.lookups.length, newcomer.asked.discoveries.length]).toEqual([1, 0]);
});

test.concurrent('where direct subjects are denied, discovery finds a newcomer and pings stop', async () => {
	const {server, limited} = await startLimitedServer('publish: {deny: "$SRV.*.agents.*"}');
	const {becomes, problems, tracker} = await track(await limited());
	const newcomer = await mockAgent(server);
	tracker.watch(() => [newcomer.address]);
	await becomes(newcomer, 'online');
	await until(() => problems()[0]);
	expect(problems()).toMatchObject([{kind: 'pings'}]);
});

test.concurrent('a burst of newcomers costs one discovery', async () => {
	const server = await startServer();
	const {tracker} = await track(await connectWith({server: server.url}));
	const mocks = await Promise.all(
		Array.from({length: 12}, (_, id) => mockAgent(server, {name: `n${id}`, beats: false})),
	);
	const beats = mocks.map(mock => [mock.heartbeatSubject, mock.beatPayload()]);
	for (const [subject, payload] of beats) mocks[0].nc.publish(subject, payload);
	await until(() => tracker.instances.length === 12);
	for (const {asked} of mocks) expect([asked.discoveries.length, asked.lookups.length]).toEqual([1, 0]);
});

test('in a large fleet a few newcomers are looked up directly, and a crowd is counted until it is known', async () => {
	const {server, nc, mock} = await withMock();
	await inventFleet(mock, 10_000);
	const {tracker} = await track(nc);
	const few = await Promise.all(Array.from({length: 20}, (_, id) => mockAgent(server, {name: `n${id}`})));
	await until(() => tracker.instances.length === 10_021);
	for (const {asked} of few) expect([asked.discoveries.length, asked.lookups.length]).toEqual([0, 1]);
	expect(tracker.unidentified).toBe(0);

	for (let id = 0; id < 500; id++) mock.beat(mock.beatPayload({instance_id: `crowd${id}`}));
	await until(() => tracker.unidentified === 500);
});

test.concurrent('junk is ignored, and a later record cannot rewrite an instance', async () => {
	const {nc, mock} = await withMock();
	const {tracker, get} = await track(nc);
	const rewritten = {
		name: 'agents',
		id: mock.instanceId,
		metadata: {agent: 'evil', owner: 'e'},
		endpoints: [{name: 'prompt', subject: 'e'}],
	};
	const junk = ['', 'null', '{', '[]', '{"name":"agents","id":7}', '\0', JSON.stringify(rewritten)];
	mock.nc.subscribe('$SRV.INFO.agents', {callback: (_error, message) => void junk.map(each => message.respond(each))});
	for (const each of junk) mock.beat(each);
	await mock.nc.flush();
	await tracker.refresh();
	expect(tracker.instances).toHaveLength(1);
	expect(get(mock)).toMatchObject({
		liveness: 'online',
		agent: {address: mock.address, prompt: {subject: mock.promptSubject}},
	});
});

test.concurrent('an agent on 0.2 is listed, and its beats are heard', async () => {
	const {nc, mock} = await withMock({
		metadata: {protocol_version: '0.2'},
		promptSubject: 'agents.mock.alice.old',
		beats: false,
	});
	const {get} = await track(nc);
	mock.nc.publish('agents.mock.alice.old.heartbeat', mock.beatPayload());
	await until(() => get(mock)?.beats.length);
	expect(get(mock)?.agent.address).toBe('mock/alice/old');
});

test.concurrent('a denied subscription is a problem, not an empty fleet', async () => {
	const {limited} = await startLimitedServer('subscribe: {deny: "agents.>"}');
	const {problems} = await track(await limited());
	expect(problems()).toMatchObject([
		{kind: 'denied', message: expect.stringContaining('may not subscribe to agents.hb')},
	]);
});

test.concurrent('a ping that is pending when the tracker stops still settles', async () => {
	const {tracker} = await track((await withMock()).nc);
	expect(await tracker.ping(tracker.instances[0])).toBeTypeOf('number');
	const pending = Array.from({length: 10}, () => tracker.ping(tracker.instances[0])).at(-1);
	tracker.stop();
	expect([await pending, await tracker.ping(tracker.instances[0])]).toEqual(['no reply', 'no reply']);
});

test.concurrent('registrations are verified, claimed or unsigned', async () => {
	const {server, nc, mock} = await withMock({metadata});
	const [copier, plain] = [await mockAgent(server, {name: 'copy', metadata}), await mockAgent(server, {name: 'plain'})];
	const {get} = await track(nc);
	expect([mock, copier, plain].map(each => get(each)?.trust)).toEqual(['verified', 'claimed', 'unsigned']);
});

test.concurrent('unsigned, foreign, replayed and altered beats do not keep a signer online', async () => {
	const {nc, mock} = await withMock({metadata, beats: false});
	const {becomes, get} = await track(nc);
	const good = signedBeat(mock, {interval_s: 0.3});
	mock.beat(...good);
	const stranger = {...identity, signer: signerFromSeed(newUserSeed())};
	await until(() => {
		mock.beat();
		mock.beat(...good);
		mock.beat(...signedBeat(mock, {as: stranger}));
		mock.beat(mock.beatPayload({ts: timestamp(), more: 1}), signedBeat(mock)[1]);
		return get(mock)?.liveness === 'offline';
	});
	expect(get(mock)).toMatchObject({signsBeats: true, beats: {length: 1}});
	mock.beat(...signedBeat(mock));
	await becomes(mock, 'online');
});

test.concurrent('a clock that makes beats fail is named, once', async () => {
	const {nc, mock} = await withMock({metadata, beats: false});
	const {problems, events} = await track(nc);
	events.length = 0;
	for (const ahead of [300_000, 301_000]) mock.beat(...signedBeat(mock, {at: Date.now() + ahead}));
	await until(() => events.filter(({type}) => type === 'heartbeat').length === 2);
	expect(problems()).toMatchObject([{kind: 'clock', message: expect.stringMatching(/clock is \d+ s behind/)}]);
});

test('a change of the wall clock changes no one', async () => {
	const {nc, mock} = await withMock({metadata, beats: false});
	const {get, changes, problems} = await track(nc);
	const at = Date.now();
	afterTest(() => vi.restoreAllMocks());
	for (const [index, jump] of [0, 86_400_000, -86_400_000].entries()) {
		vi.spyOn(Date, 'now').mockReturnValue(at + jump);
		await letPass(index && 300);
		mock.beat(...signedBeat(mock, {at}));
		await until(() => get(mock)?.beats.length === index + 1);
	}

	expect([changes(mock), problems()]).toEqual([[], []]);
});

test.concurrent('a heartbeat prefix that is no subject is refused', async () => {
	const {nc} = await withMock();
	for (const heartbeatPrefix of ['partner.', '.a', 'a b', '*']) {
		expect(() => new Tracker(nc, {heartbeatPrefix})).toThrow('plain subject');
	}
});

test('100,000 invented ids add no rows, cost few requests and hide no newcomer', async () => {
	const {server, nc, mock} = await withMock();
	const {tracker, becomes} = await track(nc);
	const before = nc.stats();
	for (let id = 0; id < 100_000; id++) {
		mock.beat(`{"agent":"a","owner":"o","instance_id":"i${id}","ts":"","interval_s":30}`);
		if (id % 5000 === 0) await mock.nc.flush();
	}

	await mock.nc.flush();
	await becomes(await mockAgent(server, {name: 'real'}), 'online');
	expect(tracker.instances).toHaveLength(2);
	expect(nc.stats().inMsgs - before.inMsgs).toBeGreaterThan(100_000);
	expect(nc.stats().outMsgs - before.outMsgs).toBeLessThan(100);
});

test('past the limit on instances, the tracker says so once and discovery fails', async () => {
	const {nc, mock} = await withMock();
	await inventFleet(mock, maxInstances + 100);
	const {tracker, problems} = await track(nc);
	const failure = await discover(nc).catch(error => error);
	expect(tracker.instances).toHaveLength(maxInstances);
	expect(problems()).toMatchObject([{kind: 'limit'}]);
	expect(failure.message).toContain(`More than ${maxInstances}`);
});
