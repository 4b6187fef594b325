import {setFlagsFromString} from 'node:v8';
import {runInNewContext} from 'node:vm';
import {expect, test} from 'vitest';
import {furtherFields} from '../../../source/core/inbox/contents.js';
import {toNatsHeaders} from '../../../source/library/connection/messages.js';
import {newCallId, prompt, signSender} from '../../../source/library/index.js';
import {threadOf} from '../../../source/library/trace/thread.js';
import {TraceLog} from '../../../source/library/trace/trace-log.js';
import {lookUp} from '../../support/caller.js';
import {host} from '../../support/host.js';
import {startServer} from '../../support/nats.js';
import {connectWith, newUser, startNkeyServer} from '../../support/secure-servers.js';

const id = (number: number) => number.toString(16).padStart(32, '0');

/** A log on an open server, and the means to publish any record there. Thread 1 is the root. */
async function startLog() {
	const {url} = await startServer();
	const nc = await connectWith({server: url});
	const log = new TraceLog(nc);
	const [alice, planner, mallory] = [newUser(), newUser(), newUser()];
	function publish(by, thread, parent, {signer = by.signer, nonce = undefined, ...changes} = {}) {
		const fields = {version: 1, kind: 'edge', record_id: newCallId(), agent: `$G.${by.user}`, thread_id: id(thread)};
		const payload = Buffer.from(
			JSON.stringify({...fields, parent_id: parent && id(parent), root_id: id(1), ...changes}),
		);
		const header = signSender({signer, account: '$G'}, {sub: 'TRACE.edges', payload, nonce: nonce ?? fields.record_id});
		// In a forger's header, the key that it claims stands in place of its own.
		nc.publish('TRACE.edges', payload, {
			headers: toNatsHeaders({'Agent-Sender': header.replace(signer.user, by.user)}),
		});
	}

	async function chainOf(thread, by, trust = 'verified') {
		await nc.flush();
		return log.chainOf({extras: {thread_id: id(thread), root_id: id(1)}}, {trust, id: {user: by.user}});
	}

	return {nc, publish, chainOf, alice, planner, mallory};
}

test("a chain ends in the request's own verified sender, and starts with unknown where a record is missing", async () => {
	const {publish, chainOf, alice, planner, mallory} = await startLog();
	publish(planner, 2, 1);
	expect(await chainOf(2, planner)).toEqual([null, planner.user]);
	publish(alice, 1, null);
	publish(planner, 2, 1);
	expect(await chainOf(2, planner)).toEqual([alice.user, planner.user]);
	expect(await chainOf(2, mallory)).toEqual([null]);
	expect(await chainOf(2, planner, 'claimed')).toEqual([null]);
});

test('a forged record is no link, and hides no true one', async () => {
	const {publish, chainOf, alice, planner, mallory} = await startLog();
	publish(alice, 1, null, {signer: mallory.signer});
	publish(mallory, 3, 1, {agent: `$G.${planner.user}`});
	publish(planner, 4, 1, {nonce: 'another'});
	publish(planner, 5, 1, {root_id: id(9)});
	publish(planner, 6, null);
	publish(planner, 7, 1, {kind: 'served'});
	expect(await chainOf(1, alice)).toEqual([null]);
	expect(await chainOf(3, mallory)).toEqual([null]);
	for (const thread of [3, 4, 5, 6, 7]) expect(await chainOf(thread, planner)).toEqual([null]);

	publish(alice, 1, null);
	publish(planner, 1, null, {signer: mallory.signer});
	expect(await chainOf(1, alice)).toEqual([alice.user]);
});

test('a doubled or circular record is unknown', async () => {
	const {publish, chainOf, alice, planner, mallory} = await startLog();
	publish(mallory, 1, null);
	publish(alice, 1, null);
	publish(mallory, 1, null);
	publish(planner, 2, 1);
	expect(await chainOf(2, planner)).toEqual([null, planner.user]);
	publish(mallory, 2, 1);
	expect([await chainOf(2, planner), await chainOf(2, mallory)]).toEqual([[null], [null]]);

	publish(mallory, 3, 3);
	publish(planner, 4, 5);
	publish(mallory, 5, 4);
	expect([await chainOf(3, mallory), await chainOf(4, planner)]).toEqual([[null], [null]]);
	for (let thread = 10; thread <= 40; thread++) publish(mallory, thread, thread - 1);
	expect(await chainOf(40, mallory)).toEqual([null, ...Array(16).fill(mallory.user)]);
});

test('100,000 records take no more memory than 20,000', async () => {
	const {nc, publish, chainOf, alice} = await startLog();
	setFlagsFromString('--expose-gc');
	const headers = toNatsHeaders({'Agent-Sender': 'x'.repeat(350)});
	async function heapAfter(from: number, to: number) {
		for (let thread = from; thread < to; thread++) {
			const record = {version: 1, kind: 'edge', thread_id: id(thread), parent_id: id(1), root_id: id(1)};
			nc.publish('TRACE.edges', JSON.stringify(record), {headers});
			if (thread % 1000 === 0) await nc.flush();
		}

		await nc.flush();
		runInNewContext('gc()');
		return process.memoryUsage().heapUsed;
	}

	const before = await heapAfter(2, 20_002);
	expect((await heapAfter(20_002, 100_002)) - before).toBeLessThan(4e6);
	publish(alice, 1, null);
	expect(await chainOf(1, alice)).toEqual([alice.user]);
});

/** Alice calls a relay, which is Bob's and calls a last agent. That one keeps what it gets. */
async function startRelay({permissions = undefined, relay = async () => ({})} = {}) {
	const {url, alice, bob} = await startNkeyServer({permissions});
	const [nc, bobs] = [
		await connectWith({server: url, nkey: alice.nkey}),
		await connectWith({server: url, nkey: bob.nkey}),
	];
	const log = new TraceLog(bobs);
	const got = [];
	const last = await host(bobs, {name: 'last'}, (envelope, {sender}) => void got.push({envelope, sender}));
	const lastAgent = await lookUp(bobs, last.service.instanceId);
	const first = await host(bobs, {}, async (envelope, {sender}) => {
		await (await prompt(bobs, lastAgent, envelope.prompt, await relay(log, envelope, sender))).text();
	});
	const agent = await lookUp(nc, first.service.instanceId);
	const send = async (options = {}, text = 'go') => (await prompt(nc, agent, text, options)).text();
	const chain = (reader = log) => reader.chainOf(got.at(-1).envelope, got.at(-1).sender);
	return {nc, alice, bob, send, chain, got};
}

test('a call in the handler of a traced prompt is traced, and no other', async () => {
	const {alice, bob, send, chain, got} = await startRelay();
	const again = {trace: true, callId: newCallId()};
	await send(again);
	await send(again);
	expect([chain(), got.length]).toEqual([[alice.user, bob.user], 1]);
	for (const options of [{}, {extras: {thread_id: id(10).toUpperCase(), root_id: id(1)}}]) {
		await send(options);
		expect([chain(), threadOf(got.at(-1).envelope)]).toEqual([undefined, undefined]);
	}
});

test('neither a denied subject nor a lack of room fails a call', async () => {
	const permissions = 'publish: {deny: "TRACE.>"}, subscribe: {deny: "TRACE.>"}';
	const {nc, bob, send, chain} = await startRelay({permissions});
	const denied = new TraceLog(nc);
	await send({trace: true});
	expect([chain(), chain(denied)]).toEqual([[null, bob.user], undefined]);
	await send({trace: true}, 'x'.repeat(1024 * 1024 - 500));
	expect(chain()).toBeUndefined();
});

test('a request that is passed on brings its records to someone who comes later', async () => {
	const relay = async (log, envelope, sender) => ({extras: await log.passOn(envelope, sender)});
	const {nc, alice, bob, send, chain, got} = await startRelay({relay});
	await send({trace: true});
	expect(chain(new TraceLog(nc))).toEqual([alice.user, bob.user]);
	const [{envelope}] = got;
	expect(furtherFields(envelope)).toEqual({});
	const decision = {...envelope, extras: {...envelope.extras, confirm: true}};
	expect(Object.keys(furtherFields(decision))).toEqual(['trace_records']);
});
