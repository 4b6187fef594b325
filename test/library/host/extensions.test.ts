import {once} from 'node:events';
import {expect, test} from 'vitest';
import {ConnectionState} from '../../../source/library/connection/state.js';
import {sha256} from '../../../source/library/identity/reply-digest.js';
import {CancelledError, newCallId, prompt, signReceipt} from '../../../source/library/index.js';
import {follow, lookUp, withMock} from '../../support/caller.js';
import {byHand, host, rawPrompt, withHost} from '../../support/host.js';
import {startProxy, startServer} from '../../support/nats.js';
import {connectWith, newUser, startNkeyServer} from '../../support/secure-servers.js';
import {until} from '../../support/wait.js';

const file = {filename: 'plan.txt', content: Buffer.from('step 1')};
const optedIn = (fields = {}) => JSON.stringify({prompt: 'hi', call_id: newCallId(), ...fields});

async function byHandWithKey(options = {}) {
	const key = newUser();
	const hand = byHand();
	return {key, ...hand, ...(await withHost({signingKey: key.signer, ...options}, hand.handler))};
}

test.concurrent('a receipt covers the text, the files and the questions, and an error too', async () => {
	const {send, at, key, agent} = await byHandWithKey();
	expect([agent.prompt.extensions, agent.metadata.signing_nkey]).toEqual([
		['cancel', 'checkpoint', 'receipt'],
		key.user,
	]);
	const reply = await send();
	const {stream, finish} = await at();
	await stream.send({text: 'one ', attachments: [file]});
	const answer = stream.ask('Which?');
	await (await reply.query()).answer('this');
	await stream.send((await answer).prompt);
	await stream.ask('Unheard?', {timeoutMs: 1}).catch(() => {});
	finish();
	expect(await reply.ended).toBeUndefined();
	expect(reply.stream.receipt.claims).toMatchObject({
		by: key.user,
		reply: sha256('one this'),
		files: [{filename: 'plan.txt', sha256: sha256('step 1')}],
		questions: [{answer: sha256('this')}, {answer: null}],
	});

	const failing = await withHost({signingKey: key.signer}, () => Promise.reject(new Error('broken')));
	const failed = await failing.send();
	expect([(await failed.ended).code, failed.stream.receipt.claims.error]).toEqual([500, 500]);
});

test.concurrent('a request without a call ID sees none of it', async () => {
	const {raw} = await withHost({signingKey: newUser().signer});
	expect(await raw('hi').done()).toEqual(['ack', 'response hi', 'end']);
	expect(await raw('{"prompt":"hi","call_id":"short"}').done()).toEqual(['ack', 'response hi', 'end']);
	const kinds = (await raw(optedIn()).done()).map(line => line.split(' ')[0]);
	expect(kinds).toEqual(['ack', 'control', 'response', 'checkpoint', 'receipt', 'end']);
});

test.concurrent('a cancel aborts the handler, and is confirmed only once that has ended', async () => {
	const {send, at} = await byHandWithKey();
	const [running, queued] = [await send(), await send()];
	const {stream, finish} = await at();
	await queued.stream.cancel();
	expect(await queued.ended).toMatchObject({code: 409, reason: 'cancelled', details: {error: 'cancelled'}});

	const aborted = once(stream.signal, 'abort');
	expect(await running.stream.cancel('changed my mind')).toBe('sent');
	await aborted;
	expect(stream.signal.reason).toEqual(new CancelledError('changed my mind'));
	await stream.send('cleaning up');
	await until(() => running.text() === 'cleaning up');
	finish();
	expect([(await running.ended).reason, running.stream.receipt.claims.error]).toEqual(['cancelled', 409]);
});

test.concurrent('after a signed request, only the same key can answer or cancel', async () => {
	const {server, alice, bob} = await startNkeyServer();
	const [hostNc, nc] = await Promise.all([alice, bob].map(({nkey}) => connectWith({server: server.url, nkey})));
	const {handler, at} = byHand();
	await host(hostNc, {identity: hostNc.identity}, handler);
	const chunks = [];
	const onMessage = ({data}) => chunks.push(JSON.parse(Buffer.from(data).toString() || '{}'));
	const reply = follow(await prompt(nc, await lookUp(nc), 'go', {onMessage}));
	const {stream, finish} = await at();
	const answer = stream.ask('May I?');
	const query = await reply.query();
	const dataOf = type => chunks.find(chunk => chunk.type === type).data;
	hostNc.publish(dataOf('query').reply_subject, 'yes');
	hostNc.publish(dataOf('control').subject, '{"type":"cancel"}');
	await hostNc.flush();
	await query.answer('no');
	expect([(await answer).prompt, stream.signal.aborted]).toEqual(['no', false]);
	finish();
	expect([await reply.ended, reply.stream.receipt.claims.from]).toEqual([undefined, bob.user]);
});

test.concurrent('a signed answer or cancel counts for no other question or call', async () => {
	const {server, alice, bob} = await startNkeyServer();
	const [hostNc, nc] = await Promise.all([alice, bob].map(({nkey}) => connectWith({server: server.url, nkey})));
	const {handler, at} = byHand();
	await host(hostNc, {maxConcurrentPrompts: 2}, handler);
	const seen = [];
	hostNc.subscribe('_INBOX.>', {callback: (_error, message) => seen.push(message)});
	const agent = await lookUp(nc);
	const first = follow(await prompt(nc, agent, 'go'), {answer: 'yes'});
	await (await at()).stream.ask('May I?');
	await first.stream.cancel();
	const followUps = await until(() => {
		const signed = seen.filter(({headers}) => headers?.has('Agent-Sender'));
		return signed.some(message => message.string().includes('"cancel"')) && signed;
	});

	const chunks = [];
	const onMessage = ({data}) => chunks.push(JSON.parse(Buffer.from(data).toString() || '{}').data);
	const second = follow(await prompt(nc, agent, 'go', {onMessage}));
	const {stream} = await at(1);
	const answer = stream.ask('May I?');
	const query = await second.query();
	for (const subject of chunks.flatMap(data => data?.reply_subject ?? data?.subject ?? []))
		for (const {data, headers} of followUps) hostNc.publish(subject, data, {headers});
	await hostNc.flush();
	await query.answer('no');
	expect([(await answer).prompt, stream.signal.aborted]).toEqual(['no', false]);
});

test.concurrent('a request that is sent again moves while it waits, and is repeated once decided', async () => {
	const {nc, at, requests} = await byHandWithKey();
	const payload = optedIn({confirm: true});
	const first = rawPrompt(nc, payload);
	const {stream} = await at();
	await stream.send('so far. ');
	const second = rawPrompt(nc, payload);
	await until(() => second.responses.length > 0);
	expect(await stream.decide('approve', {note: 'go on'})).toBe('sent');
	const third = rawPrompt(nc, payload);
	await Promise.all([second.done(), third.done()]);
	expect([first, second, third].map(({responses}) => responses.join(''))).toEqual([
		'so far. ',
		'so far. yes: go on',
		'so far. yes: go on',
	]);
	expect(requests).toHaveLength(1);
});

test.concurrent('a decision that cannot be stored is not made', async () => {
	const {send, at} = await byHandWithKey();
	const reply = await send('Deploy?', {confirm: true});
	const {stream} = await at();
	const onSigned = () => {
		throw new Error('disk full');
	};

	await expect(stream.decide('approve', {onSigned})).rejects.toThrow('disk full');
	await stream.decide('reject');
	expect([await reply.ended, reply.text(), reply.stream.receipt.claims.decision]).toEqual([undefined, 'no', 'reject']);
});

test.concurrent.each([
	['another request', {request: sha256('other')}],
	['another reply', {reply: sha256('no')}],
	['a decision that nobody asked for', {decision: 'approve'}],
	['a question that was never asked', {questions: [{prompt: sha256('?'), answer: null}]}],
])('a receipt for %s means incomplete', async (_name, change) => {
	const {send} = await withMock();
	const {reply, request} = await send('hi', {callId: newCallId()});
	const facts = {subject: request.subject, from: null, request: sha256(request.payload), reply: sha256('yes')};
	const rest = {at: '2026-01-01T00:00:00Z', files: [], questions: [], decision: null, error: null};
	request.text('yes');
	request.chunk('receipt', signReceipt(newUser().signer, {...facts, ...rest, ...change}).envelope);
	request.end();
	expect([(await reply.ended)?.reason, reply.stream.receipt]).toEqual(['not whole', undefined]);
});

test.concurrent.each([
	['nothing', undefined],
	['something', 'incomplete'],
])('with %s lost in an outage, the receipt tells whether the reply is whole', async (lost, kind) => {
	const {server, agent, at, hostNc} = await byHandWithKey();
	const proxy = await startProxy(server.port);
	const nc = await connectWith({server: proxy.url});
	const reply = follow(await prompt(nc, agent, 'go'));
	const {stream, finish} = await at();
	await until(() => reply.stream.canCancel && reply.events.length > 0);
	proxy.cut();
	await until(() => reply.of('gap').length > 0);
	await until(async () => (await stream.probe()) === 'not delivered');
	if (lost === 'something') await stream.send('lost');
	await hostNc.flush();
	proxy.mend();
	await until(async () => (await stream.probe()) === 'sent');
	await stream.send('the end');
	finish();
	expect((await reply.ended)?.kind).toBe(kind);
});

test.concurrent('text that is sent again after it had arrived never passes as a whole reply', async () => {
	const server = await startServer();
	const proxy = await startProxy(server.port);
	const [hostNc, nc] = [await connectWith({server: proxy.url}), await connectWith({server: server.url})];
	const {handler, at} = byHand();
	await host(hostNc, {}, handler);
	const reply = follow(await prompt(nc, await lookUp(nc), 'go'));
	const {stream} = await at();
	proxy.freeze();
	const first = stream.deliver('yes', {isFinal: true});
	// What reached the server before the link broke.
	nc.publish(reply.stream.request.replySubject, '{"type":"response","data":"yes"}');
	await until(() => reply.text() === 'yes');
	proxy.cut();
	expect(await first).toBe('unconfirmed');
	proxy.mend();
	await until(() => ConnectionState.of(hostNc).isUp);
	await stream.deliver('yes', {isFinal: true});
	expect([(await reply.ended).reason, reply.text()]).toEqual(['not whole', 'yesyes']);
});

test.concurrent('a paused instance leaves prompts to the other, and keeps its own', async () => {
	const {nc, hostNc, service, send, at, requests} = await byHandWithKey({maxConcurrentPrompts: 30});
	await send();
	const {stream} = await at();
	const other = await host(nc);
	service.setPaused(true);
	await hostNc.flush();
	await Promise.all(Array.from({length: 20}, () => rawPrompt(nc, 'hi').done()));
	expect([requests.length, stream.signal.aborted]).toEqual([1, false]);
	await other.service.stop();
	service.setPaused(false);
	await hostNc.flush();
	await send('back');
	expect((await at(1)).prompt).toBe('back');
});

test.concurrent('the idle timeout runs again once an agent has moved on from its question', async () => {
	const {send} = await withMock();
	const {reply, request} = await send('hi', {idleTimeoutMs: 300});
	request.query('May I?');
	request.text('No answer, so I go on.');
	expect((await reply.ended).message).toContain('stalled');
});
