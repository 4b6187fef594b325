import {expect, test} from 'vitest';
import {decodeStats} from '../../../source/core/fleet/stats.js';
import {sendCancelOrder} from '../../../source/library/caller/cancel.js';
import {senderHeaders} from '../../../source/library/caller/request.js';
import {request} from '../../../source/library/connection/messages.js';
import {AgentService, newCallId, RequestRejectedError} from '../../../source/library/index.js';
import {cancelSubjectOf, encodeCancelOrder} from '../../../source/library/protocol/cancel-order.js';
import {decodeError} from '../../../source/library/protocol/chunks.js';
import {lookUp} from '../../support/caller.js';
import {byHand, echoNames, host, promptSubject, rawPrompt, withHost} from '../../support/host.js';
import {hang, startOperators} from '../../support/operating.js';
import {startLimitedServer} from '../../support/secure-servers.js';
import {until} from '../../support/wait.js';

const askStats = nc => nc.request('$SRV.STATS.agents');
const statsOn = async nc => decodeStats((await askStats(nc)).data).stats;
const idsOf = service => service.workload.calls.map(({id}) => id);

test('the statistics list each open call, and nothing that would let a reader follow it', async () => {
	const {handler, at} = byHand();
	const {nc, send, service} = await withHost({maxConcurrentPrompts: 2, stuckAfterMs: 1500}, handler);
	const callId = newCallId();
	const replies = [await send('secret text', {callId}), await send(), await send()];
	void (await at(0)).stream.ask('secret question').catch(() => {});
	await replies[0].query();
	await until(() => service.workload.queued === 1);
	const message = await askStats(nc);
	const call = {id: expect.stringMatching(/^[\da-f]{12}$/), age_s: expect.any(Number)};
	expect(message.json().endpoints[0].data).toEqual({
		...{running: 1, waiting: 1, queued: 1, failures_in_a_row: 0, stuck_after_s: 1.5},
		...{oldest_s: expect.any(Number), longest_silent_s: expect.any(Number)},
		calls: [
			{...call, id: (await at(1)).stream.id, state: 'running', silent_s: expect.any(Number)},
			{...call, state: 'waiting', silent_s: expect.any(Number)},
			{...call, state: 'queued'},
		],
	});
	expect(message.string()).not.toMatch(new RegExp(`secret|_INBOX|${callId}`));
});

test('keep-alives do not end a silence, while output and the end of a wait do', async () => {
	const {handler, at} = byHand();
	const {raw, service} = await withHost({keepAliveMs: 10}, handler);
	const {lines} = raw();
	const {stream} = await at();
	const call = () => service.workload.calls[0];
	const silence = () => until(() => call().silentMs > 100);
	await silence();
	expect(lines.length).toBeGreaterThan(2);
	for (const act of [() => stream.send('x'), () => stream.status('thinking'), () => stream.waitFor(silence())]) {
		await silence();
		const before = performance.now();
		await act();
		expect(call().silentMs).toBeLessThanOrEqual(performance.now() - before);
	}

	void stream.waitFor(new Promise(() => {}));
	expect(service.workload).toMatchObject({running: 0, waiting: 1, longestSilentMs: undefined});
});

test('what a person has open is waiting', async () => {
	const {send, service} = await withHost({agent: 'human'}, hang);
	await send();
	await expect.poll(() => service.workload).toMatchObject({running: 0, waiting: 1});
});

test.each([
	['', 50],
	['max_payload: 2048', 4],
])('a long queue is counted whole, and listed as far as there is room: %s', async (config, least) => {
	const {nc, raw, service} = await withHost({}, hang, config);
	for (let count = 0; count < 80; count++) raw();
	await until(() => service.workload.queued === 79);
	const {workload} = await statsOn(nc);
	expect(workload).toMatchObject({running: 1, queued: 79});
	expect(workload.calls.length).toBeGreaterThanOrEqual(least);
	expect(workload.calls.map(({id}) => id)).toEqual(idsOf(service).slice(0, Math.min(50, workload.calls.length)));
});

test('only error 500 adds to the run of failures, and only a success ends it', async () => {
	const {nc, raw, send} = await withHost({}, async ({prompt}, stream) => {
		if (prompt === 'fail') throw new Error('secret');
		if (prompt === 'decline') throw new RequestRejectedError(409, 'secret');
		if (prompt === 'hang') await hang(undefined, stream);
	});
	for (const text of ['fail', 'decline', '{"prompt":7}']) await raw(text).done();
	const cancelled = await send('hang');
	await cancelled.stream.cancel();
	await cancelled.ended;
	await raw('fail').done();
	const stats = await statsOn(nc);
	expect(stats).toMatchObject({lastError: 'handler threw (error 500)', workload: {failuresInARow: 2}});
	expect(Date.now() - stats.lastErrorAt).toBeLessThan(30_000);
	await raw('ok').done();
	expect((await statsOn(nc)).workload.failuresInARow).toBe(0);
});

test('a request that is sent again counts once, and neither it nor a refusal lowers the mean time', async () => {
	const {handler, at} = byHand();
	const {nc, raw, service} = await withHost({}, handler);
	const payload = JSON.stringify({prompt: 'Deploy?', call_id: newCallId()});
	for (const _ of [1, 2, 3]) {
		const {lines} = raw(payload);
		await until(() => lines.length > 0);
	}

	await until(() => service.workload.calls[0].silentMs > 100);
	(await at()).finish();
	await raw(payload).done();
	expect(await statsOn(nc)).toMatchObject({requests: 1, errors: 0});
	await raw('{"prompt":7}').done();
	const {requests, averageMs} = await statsOn(nc);
	expect([requests, averageMs > 100]).toEqual([2, true]);
});

test('past maxKeptReplyBytes, the oldest reply is dropped, and its request is still not run again', async () => {
	let runs = 0;
	const {raw} = await withHost({maxKeptReplyBytes: 150}, (_envelope, stream) => stream.send(`${++runs}`.repeat(100)));
	const [older, newer] = [1, 2].map(() => JSON.stringify({prompt: 'Go', call_id: newCallId()}));
	for (const payload of [older, newer]) await raw(payload).done();
	expect((await raw(newer).done()).join()).toContain('2'.repeat(100));
	expect([(await raw(older).done()).at(-2), runs]).toEqual([expect.stringMatching(/^409 .*not kept/), 2]);
});

test('a host obeys the sender, its own key and its operators, and nobody else', async () => {
	const team = await startOperators();
	const {bob, carol} = team.users;
	const orders = [];
	const {service} = await team.host({
		operators: [carol.user],
		nameOfKey: () => 'x',
		onCancel: each => orders.push(each),
	});
	const replies = [await team.send('alice'), await team.send('alice'), await team.send('alice')];
	const ids = idsOf(service);
	const cancelAs = async (name, order) => {
		const nc = await team.connect(name);
		return sendCancelOrder(nc, await lookUp(nc), order);
	};

	expect(await cancelAs('bob', 'all')).toEqual({ended: [], stopping: [], refused: ids});
	expect(orders).toEqual([{by: bob.user, cancelled: [], refused: ids}]);
	for (const [index, name] of ['alice', 'agent', 'carol'].entries()) {
		expect(idsOf(service)).toEqual(ids.slice(index));
		expect(await cancelAs(name, [ids[index], 'absent'])).toEqual({ended: [ids[index]], stopping: [], refused: []});
		expect(await replies[index].ended).toMatchObject({
			reason: 'cancelled',
			message: expect.stringMatching(/^error 409: cancelled by x \(U/),
			details: {by: team.users[name].user},
		});
	}
});

test('an order stops nothing if it is replayed, unsigned, malformed or meant for another instance', async () => {
	const team = await startOperators();
	const {service} = await team.host({operators: () => true});
	const nc = await team.connect('carol');
	const subject = cancelSubjectOf(promptSubject, service.instanceId);
	const data = encodeCancelOrder('all');
	const sign = (sub, payload = data) => senderHeaders(nc, {sub, payload, limit: 1e6});
	const codeOf = async outgoing =>
		decodeError(await request(nc, subject, {data, timeoutMs: 20_000, ...outgoing}))?.code;
	const headers = await sign(subject);
	expect(await codeOf({headers})).toBeUndefined();

	const {lines} = rawPrompt(nc, 'go');
	await until(() => lines.length > 0);
	const malformed = Buffer.from('{"type":"cancel","ids":"all"}');
	const attempts = [
		{headers},
		{},
		{headers: await sign(cancelSubjectOf(promptSubject, 'other'))},
		{data: malformed, headers: await sign(subject, malformed)},
	];
	expect(await Promise.all(attempts.map(codeOf))).toEqual([401, 401, 401, 400]);
	expect([lines, service.workload.running]).toEqual([['ack'], 1]);
});

test('a request that was cancelled by its ID is not run when it is sent again', async () => {
	const team = await startOperators();
	const {service} = await team.host({operators: () => true});
	const nc = await team.connect('carol');
	const payload = JSON.stringify({prompt: 'Deploy?', call_id: newCallId()});
	rawPrompt(nc, payload);
	await until(() => service.workload.running === 1);
	await sendCancelOrder(nc, await lookUp(nc), 'all');
	expect((await rawPrompt(nc, payload).done()).at(-2)).toMatch(/^409 cancelled by U/);
	expect(await statsOn(nc)).toMatchObject({requests: 1, errors: 0, workload: {running: 0}});
});

test('a test for operators that throws, or gives a promise, admits nobody', async () => {
	const team = await startOperators();
	const verdicts = [() => Promise.resolve(false), () => JSON.parse('')];
	const {service, errors} = await team.host({operators: () => verdicts.shift()()});
	await team.send('alice');
	const nc = await team.connect('bob');
	for (const _ of [1, 2]) expect((await sendCancelOrder(nc, await lookUp(nc), 'all')).refused).toEqual(idsOf(service));
	expect([service.workload.running, errors.length]).toEqual([1, 1]);
	expect(() => new AgentService({nc, ...echoNames, operators: ['carol']})).toThrow('public user keys');
});

test('a host that may not subscribe to its cancel subject runs, and says so only if it has operators', async () => {
	const {limited} = await startLimitedServer('subscribe: {deny: "agents.cancel.>"}');
	const nc = await limited();
	const [plain, operated] = [await host(nc), await host(nc, {name: 'other', operators: () => true})];
	expect(await rawPrompt(nc, 'hi').done()).toContain('response hi');
	expect([...plain.errors, ...operated.errors].map(({message}) => message)).toEqual([
		expect.stringContaining('may not subscribe to agents.cancel.echo.me.other.*'),
	]);
});
