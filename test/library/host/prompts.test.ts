import {AsyncLocalStorage} from 'node:async_hooks';
import {once} from 'node:events';
import {expect, test} from 'vitest';
import {type Interceptor, ProtocolError, RequestRejectedError} from '../../../source/library/index.js';
import {byHand, rawPrompt, withHost} from '../../support/host.js';
import {until} from '../../support/wait.js';

const file = {filename: 'a.txt', content: Buffer.from('hi')};

function fail(error: unknown): never {
	throw error;
}

test.concurrent('a reply is an ack, its chunks and the terminator', async () => {
	const {raw} = await withHost();
	for (const text of ['hi', '[1]', '42']) expect(await raw(text).done()).toEqual(['ack', `response ${text}`, 'end']);
});

test.concurrent('a bad request gets 400 and the terminator, with no ack', async () => {
	const {raw} = await withHost({attachmentsOk: false, maxPayload: 100});
	const attached = (content: string) => JSON.stringify({prompt: 'a', attachments: [{filename: 'f', content}]});
	for (const payload of ['', '{not json', attached('aGk='), attached('aGk'), 'x'.repeat(101)]) {
		expect(await raw(payload).done()).toEqual([expect.stringMatching(/^400 /), 'end']);
	}
});

test.concurrent('attachments and unknown fields travel both ways', async () => {
	const {send} = await withHost({}, ({attachments, extras}, stream) =>
		stream.send({text: `${extras.trace}`, attachments}),
	);
	const reply = await send('hi', {attachments: [file], extras: {trace: 7}});
	expect(await reply.ended).toBeUndefined();
	expect([reply.text(), reply.of('response').flatMap(({attachments}) => attachments)]).toEqual(['7', [file]]);
});

test.concurrent("an exception's text stays off the wire, and a refusal's goes on one line", async () => {
	const {raw, errors} = await withHost({}, async ({prompt}, stream) => {
		await stream.send('partial');
		throw prompt === 'refuse' ? new RequestRejectedError(403, 'a\nb', {big: 1n}) : new Error('secret');
	});
	expect(await raw().done()).toEqual(['ack', 'response partial', '500 internal error', 'end']);
	expect(await raw('refuse').done()).toEqual(['ack', 'response partial', '403 a b', 'end']);
	expect(errors).toMatchObject([{message: 'secret'}]);
});

test.concurrent('nothing exceeds max_payload: text is split, and a file, status or question is refused', async () => {
	const long = '"😀\n'.repeat(3000);
	const {send, agent} = await withHost(
		{maxPayload: 1e6},
		async (_envelope, stream) => {
			await stream.send(long);
			const big = {attachments: [{filename: 'f', content: Buffer.alloc(2000)}]};
			const results = await Promise.allSettled([stream.send(big), stream.status(long), stream.ask(long)]);
			throw new RequestRejectedError(409, results.map(({status}) => status).join() + long);
		},
		'max_payload: 2048',
	);
	const reply = await send();
	expect(await reply.ended).toMatchObject({code: 409, description: expect.stringMatching(/^(rejected,?){3}/)});
	expect([reply.text(), agent.prompt?.maxPayload]).toEqual([long, 2048]);
});

test.concurrent('interceptors nest in order before the ack, and their async context reaches a queued handler', async () => {
	const storage = new AsyncLocalStorage();
	const log: unknown[] = [];
	const gate = byHand();
	const outer: Interceptor = async (context, next) => {
		log.push(context);
		await storage.run(context.envelope.prompt, next);
		log.push('outer done');
	};

	const inner: Interceptor = async (_context, next) => {
		log.push('inner');
		await next();
		log.push('inner done');
	};

	const {nc, raw} = await withHost({interceptors: [outer, inner]}, async (envelope, stream) => {
		if (envelope.prompt === 'slow') await gate.handler(envelope, stream);
		await stream.send(`${storage.getStore()}`);
	});
	await rawPrompt(nc, '{"prompt":"a","trace":1}', {Trace: 't'}).done();
	const context = {envelope: {extras: {trace: 1}}, sender: {trust: 'unsigned'}, subject: 'agents.prompt.echo.me.main'};
	expect(log).toMatchObject([{...context, headers: {Trace: ['t']}}, 'inner', 'inner done', 'outer done']);
	const [, queued] = [raw('slow'), raw('queued')];
	await until(() => queued.lines[0]);
	(await gate.at()).finish();
	expect(await queued.done()).toContain('response queued');
});

const whole = ['ack', 'response hi', 'end'];
const cases: [string, Interceptor, string[], number][] = [
	['refuses with its code', () => fail(new RequestRejectedError(403, 'no')), ['403 no', 'end'], 0],
	['finds a protocol error', () => fail(new ProtocolError('bad')), ['400 bad', 'end'], 0],
	['throws anything else', () => fail('secret'), ['500 internal error', 'end'], 1],
	['never calls next', () => {}, ['500 internal error', 'end'], 1],
	['calls next twice', (_context, next) => next().then(next), whole, 1],
	['throws after next', (_context, next) => next().then(() => fail(new RequestRejectedError(403, 'late'))), whole, 1],
	['does not await next', (_context, next) => void next(), whole, 0],
];
for (const [name, interceptor, lines, reports] of cases) {
	test.concurrent(`an interceptor that ${name}`, async () => {
		const {raw, errors} = await withHost({interceptors: [interceptor]});
		expect([await raw().done(), errors.length]).toEqual([lines, reports]);
	});
}

test.concurrent("an interceptor cannot turn a handler's failure into success", async () => {
	const {raw} = await withHost({interceptors: [(_context, next) => next().catch(() => {})]}, () => fail('boom'));
	expect(await raw().done()).toEqual(['ack', '500 internal error', 'end']);
});

test.concurrent('prompts wait their turn, acked and kept alive, and overflow gets 429', async () => {
	const {handler, requests, at} = byHand();
	const {raw, send} = await withHost({maxQueuedPrompts: 2, keepAliveMs: 30}, handler);
	const [, , last] = ['a', 'b', 'c'].map(text => raw(text));
	const overflow = await send();
	expect([await overflow.ended, overflow.events]).toMatchObject([{code: 429, details: {retry_after_s: 5}}, []]);
	await until(() => last.lines.length > 2);
	expect(requests).toHaveLength(1);
	for (const index of [0, 1, 2]) (await at(index)).finish();
	expect(new Set(await last.done())).toEqual(new Set(['ack', 'end']));
	expect(requests.map(({prompt}) => prompt)).toEqual(['a', 'b', 'c']);
});

test.concurrent('promptTimeoutMs aborts a handler and frees its slot, even one that never looks', async () => {
	const {raw} = await withHost({promptTimeoutMs: 50}, async ({prompt}, stream) => {
		if (prompt === 'next') return;
		await once(stream.signal, 'abort');
		let hasYielded = false;
		setImmediate(() => (hasYielded = true));
		while (!hasYielded) await stream.send('too late');
	});
	const [slow, next] = [raw(), raw('next')];
	expect(await next.done()).toEqual(['ack', 'end']);
	expect(slow.lines).toEqual(['ack', '500 the prompt timed out', 'end']);
});

test.concurrent('stop() gives the running and the queued an error, then the terminator', async () => {
	const {handler, requests, at} = byHand();
	const {raw, service, hostNc, send, errors} = await withHost({}, handler);
	const replies = [raw(), raw()];
	await until(() => replies[1].lines[0]);
	const asked = (await at()).stream.ask('ok?').catch(error => error.code);
	await service.stop();
	expect(await (await send()).ended).toMatchObject({kind: 'unreachable'});
	await hostNc.close();
	for (const {done} of replies) expect((await done()).slice(-2)).toEqual([expect.stringMatching(/^500 /), 'end']);
	expect([await asked, requests.map(({stream}) => stream.signal.aborted), errors]).toEqual([500, [true], []]);
});

test.concurrent('each question goes to its own caller', async () => {
	const {handler, at} = byHand();
	const {send} = await withHost({maxConcurrentPrompts: 2}, handler);
	const [first, second] = [await send('A'), await send('B')];
	await at(1);
	const answer = (await at(0)).stream.ask('for A', {attachments: [file]});
	expect(await first.query()).toMatchObject({prompt: 'for A', attachments: [file]});
	await (await first.query()).answer('{yes');
	expect([(await answer).prompt, second.of('query')]).toEqual(['{yes', []]);
});

test.concurrent('an unanswered question rejects, and a late answer is not delivered', async () => {
	const {handler, at} = byHand();
	const {send, hostNc} = await withHost({}, handler);
	const reply = await send();
	await expect((await at()).stream.ask('ok?', {timeoutMs: 20})).rejects.toThrow('No answer');
	await hostNc.flush();
	expect(await (await reply.query()).answer('yes')).toBe('not delivered');
});

test.concurrent('deliver() ends a stream once, and frees its slot', async () => {
	const {handler, at} = byHand();
	const {raw} = await withHost({}, handler);
	const [reply] = [raw(), raw()];
	const {stream, finish} = await at();
	const results = [await stream.probe(), await stream.deliver('a'), await stream.deliver('b', {isFinal: true})];
	expect([...results, await stream.deliver('c')]).toEqual(['sent', 'sent', 'sent', 'not delivered']);
	finish();
	await at(1);
	expect(await reply.done()).toEqual(['ack', 'ack', 'response a', 'response b', 'end']);
});

test.concurrent('probe() and deliver() tell when the caller has left, and leave the stream open', async () => {
	const {handler, at} = byHand();
	const {send, nc} = await withHost({}, handler);
	await send();
	const {stream} = await at();
	await nc.close();
	await until(async () => (await stream.probe()) === 'not delivered');
	expect([await stream.deliver('a', {isFinal: true}), stream.signal.aborted]).toEqual(['not delivered', false]);
});
