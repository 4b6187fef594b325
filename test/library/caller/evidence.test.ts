import {describe, expect, test} from 'vitest';
import {Backlog} from '../../../source/library/caller/backlog.js';
import {BeatVerifier, type HeardBeat} from '../../../source/library/caller/beat-verifier.js';
import {TrackedInstance} from '../../../source/library/caller/instance.js';
import {InstanceTable} from '../../../source/library/caller/instance-table.js';
import {Recovery} from '../../../source/library/caller/recovery.js';
import {UnknownBeats} from '../../../source/library/caller/unknown-beats.js';
import {newUserSeed, signerFromSeed} from '../../../source/library/identity/keys.js';
import {signSender, timestamp} from '../../../source/library/identity/sender-header.js';
import type {Agent} from '../../../source/library/protocol/agent.js';
import {until} from '../../support/wait.js';

const epoch = Date.UTC(2026, 0, 1);
const subject = 'agents.hb.a.o.n';
const [signer, other] = [signerFromSeed(newUserSeed()), signerFromSeed(newUserSeed())];

const instance = (instanceId = 'i', address = 'a/o/n', bytes = 100) =>
	new TrackedInstance({instanceId, address, metadata: {}, endpoints: []} as unknown as Agent, bytes, 0);

function heard(
	at: number,
	{instanceId = 'i', by = undefined as typeof signer | undefined, sub = subject, skew = 0, size = 2} = {},
): HeardBeat {
	const ts = timestamp(epoch + at);
	const data = Buffer.alloc(size);
	const headers = by && {'Agent-Sender': [signSender({signer: by, account: 'A'}, {sub, payload: data, ts})]};
	const beat = {instanceId, ts, intervalSeconds: 10, extras: {}};
	return {beat, message: {subject, data, headers, isNoResponders: false}, at, wallTime: epoch + at + skew};
}

describe('liveness', () => {
	test('is late after one and a half intervals, and offline after three', () => {
		const one = instance();
		one.takeBeat(heard(1000));
		expect([15_999, 16_000, 30_999, 31_000].map(now => one.judge(now))).toEqual(['online', 'late', 'late', 'offline']);
	});

	test('of an agent that never beat goes by the advised 30 s', () => {
		expect([44_999, 89_999, 90_000].map(now => instance().judge(now))).toEqual(['online', 'late', 'offline']);
	});

	test('after an outage stays unknown through several looks, unless it was offline already', () => {
		const [lost, dead] = [instance('lost'), instance('dead')];
		dead.offlineAt = 0;
		for (const each of [lost, dead]) each.isInDoubt = true;
		const recovery = new Recovery(0);
		const step = (now: number) => [recovery.step([lost, dead], now), lost.judge(now), dead.judge(now)];
		expect([0, 250, 1250, 3000, 5500, 7000, 9000].map(step)).toEqual([
			['everyone', 'unknown', 'unknown'],
			[undefined, 'unknown', 'unknown'],
			[['lost'], 'unknown', 'offline'],
			[['lost'], 'unknown', 'offline'],
			[['lost'], 'unknown', 'offline'],
			[[], 'offline', 'offline'],
			[undefined, 'offline', 'offline'],
		]);
	});
});

describe('a signed heartbeat', () => {
	test('binds later ones to its key, and cannot be used twice', () => {
		const verifier = new BeatVerifier(undefined);
		const first = heard(1000, {by: signer});
		const tampered = heard(2000, {by: signer});
		tampered.message.data[0] = 1;
		const beats = [heard(0), first, first, tampered, heard(3000), heard(4000, {by: other})];
		beats.push(heard(5000, {by: signer, sub: 'other'}), {...first, at: 90_000, wallTime: epoch + 90_000});
		expect(beats.map(beat => verifier.check(beat)?.reason.match(/replay|bad|unsigned|another \w+|time/)?.[0])).toEqual([
			undefined,
			undefined,
			'replay',
			'bad',
			'unsigned',
			'another key',
			'another message',
			'replay',
		]);
		expect(verifier.check(heard(100_000, {by: signer}))).toBeUndefined();
		expect(verifier.check({...first, at: 101_000, wallTime: epoch + 101_000})?.reason).toContain('time');
	});

	test("must come from the registration's key", () => {
		expect(new BeatVerifier(signer.user).check(heard(0, {by: other}))?.reason).toContain('another key');
	});

	test('blames the clocks at first, and survives a later change of ours', () => {
		const verifier = new BeatVerifier(signer.user);
		expect(verifier.check(heard(0, {by: signer, skew: 60_000}))?.skewMs).toBe(-60_000);
		expect(verifier.check(heard(1000, {by: signer}))).toBeUndefined();
		expect(verifier.check(heard(11_000, {by: signer, skew: -3_600_000}))).toBeUndefined();
	});
});

describe('unknown', () => {
	test('are looked up once their burst is over, and a crowd can be put off', () => {
		const unknown = new UnknownBeats();
		for (const instanceId of ['a', 'b', 'a', 'not.a.token']) unknown.add(heard(0, {instanceId}));
		expect([unknown.takeDue(100), unknown.takeDue(300, 1), unknown.takeDue(400), unknown.takeDue(900)]).toEqual([
			[],
			[],
			['a', 'b'],
			[],
		]);
		expect(unknown.claim('a')?.at).toBe(0);
	});

	test('are held within a memory budget, the newest last to go', () => {
		const unknown = new UnknownBeats();
		for (let id = 0; id < 3000; id++) unknown.add(heard(0, {instanceId: `${id}`, size: 16_000}));
		const held = unknown.takeDue(1000);
		expect(held.length).toBeLessThan(1100);
		expect(held).toContain('2999');
	});
});

describe('the roster', () => {
	function bury(roster: InstanceTable, dead: TrackedInstance) {
		dead.liveness = 'offline';
		roster.file(dead, 0);
	}

	test('makes room by forgetting the offline, and no one else', () => {
		const roster = new InstanceTable(() => {});
		const [first, second] = ['a', 'b'].map(id => instance(id, id, 40 * 1024 * 1024));
		expect([roster.add(first), roster.add(second)]).toEqual([true, false]);
		bury(roster, first);
		expect([roster.add(second), roster.has(first)]).toEqual([true, false]);
	});

	test('forgets a replaced instance, and keeps the last of an address', () => {
		const roster = new InstanceTable(() => {});
		for (const each of [instance('a'), instance('b')]) {
			roster.add(each);
			bury(roster, each);
		}

		roster.tidy(3_600_000);
		expect([...roster.byId.keys()]).toEqual(['b']);
	});
});

test('the backlog runs in order, and drops what would outgrow its memory', async () => {
	const backlog = new Backlog();
	const ran: number[] = [];
	for (const id of [1, 2, 3]) backlog.add(() => ran.push(id), 12 * 1024 * 1024);
	await until(() => ran.length > 1);
	backlog.add(() => ran.push(4), 12 * 1024 * 1024);
	await expect.poll(() => ran).toEqual([1, 2, 4]);
});
