import {expect, test} from 'vitest';
import {listSessions, spawnSession, stopSession} from '../../../source/core/bus/controller.js';
import {maxOpenQueries} from '../../../source/library/caller/questions.js';
import {discover, prompt} from '../../../source/library/index.js';
import {follow, lookUp, withMock} from '../../support/caller.js';
import {mockAgent} from '../../support/mock-agent.js';
import {startServer} from '../../support/nats.js';
import {connectWith, startLimitedServer} from '../../support/secure-servers.js';
import {letPass, until} from '../../support/wait.js';

const file = {filename: 'a.txt', content: Buffer.from('hi')};

test.concurrent('discovery waits for a distant agent, and tells sessions apart', async () => {
	const server = await startServer();
	const options = {agent: 'openclaw', subjectToken: 'oc', metadata: {session: 'default'}};
	await mockAgent(server, {...options, name: 'two', infoDelayMs: 900});
	await mockAgent(server, {...options, name: 'one', infoDelayMs: 315});
	const agents = await discover(await connectWith({server: server.url}));
	expect(agents.map(({address}) => address)).toEqual(['openclaw/alice/one', 'openclaw/alice/two']);
});

test.concurrent('a prompt to an agent that discovery did not find says so', async () => {
	const nc = await connectWith({server: (await startServer()).url});
	for (const agent of [undefined, 'mock/alice/main'])
		await expect(prompt(nc, agent, 'go')).rejects.toThrow('discover()');
});

test.concurrent('an empty bus is an empty list, and a denied one is not', async () => {
	const {server, limited} = await startLimitedServer('publish: {deny: "$SRV.>"}');
	expect(await discover(await connectWith({server: server.url}))).toEqual([]);
	await expect(discover(await limited())).rejects.toThrow('may not publish to $SRV.INFO.agents');
});

test.concurrent('a reply needs no ack, and outlives unknown and malformed chunks', async () => {
	const {reply, request} = await (await withMock()).send('{"looks": "like JSON"}');
	expect(JSON.parse(request.payload)).toEqual({prompt: '{"looks": "like JSON"}'});
	request.text('a');
	request.chunk('thinking', 'hm');
	request.raw('{broken');
	request.chunk('response', 7);
	request.raw('', {traceparent: '1'});
	request.raw('{"type":"response","data":{"text":"b"}}', {traceparent: '1'});
	request.end();
	request.text('after the end');
	expect(await reply.ended).toBeUndefined();
	expect(reply.events.map(({type}) => type)).toEqual(['response', 'warning', 'response']);
	expect(reply.text()).toBe('ab');
});

test.concurrent('an error needs no terminator, keeps partial output and prefers its body', async () => {
	const {reply, request} = await (await withMock()).send();
	request.text('partial');
	request.error(429, 'header', '{"message":"slow down","retry_after_s":3}');
	expect(await reply.ended).toMatchObject({code: 429, description: 'slow down', details: {retry_after_s: 3}});
	expect(reply.text()).toBe('partial');
});

test.concurrent("an agent's own 503 is not no-responders", async () => {
	const {send, mock, nc, agent} = await withMock();
	const {reply, request} = await send();
	request.error(503, 'agent busy');
	expect(await reply.ended).toMatchObject({kind: 'agent', code: 503});
	await mock.nc.drain();
	expect(await follow(await prompt(nc, agent, 'hi')).ended).toMatchObject({kind: 'unreachable'});
});

test.concurrent('what the agent would refuse is refused here, unsent', async () => {
	const {nc, agent, mock, send} = await withMock({promptMetadata: {max_payload: '1KB', attachments_ok: 'false'}});
	const refused = {kind: 'invalid'};
	for (const options of [{attachments: [file]}, {subject: '$SYS.x'}, {idleTimeoutMs: Number.NaN}]) {
		await expect(prompt(nc, agent, 'hi', options)).rejects.toMatchObject(refused);
	}

	for (const text of ['', 'é'.repeat(513)]) await expect(prompt(nc, agent, text)).rejects.toMatchObject(refused);
	const {reply, request} = await send('x'.repeat(1024));
	expect(mock.requests.map(({payload}) => payload.length)).toEqual([1024]);
	request.query('ok?');
	await expect((await reply.query()).answer('y', [file])).rejects.toMatchObject(refused);
});

test.concurrent('a denied prompt or inbox says so', async () => {
	for (const [permissions, words] of [
		['publish: {deny: "agents.prompt.>"}', 'may not publish'],
		['subscribe: {deny: "_INBOX.>"}', '`inboxPrefix`'],
	]) {
		const {server, limited} = await startLimitedServer(permissions);
		const mock = await mockAgent(server);
		const stream = await prompt(await limited(), await lookUp(mock.nc, mock.instanceId), 'hi');
		await expect(stream.text()).rejects.toThrow(words);
	}
});

test.concurrent('stopping, or leaving the loop, drops the subscription', async () => {
	const {send, nc, agent, mock} = await withMock();
	const {reply} = await send();
	reply.stream.stop();
	expect((await reply.ended)?.message).toContain('Stopped listening');
	const text = (await prompt(nc, agent, 'again')).text();
	const request = await mock.nextRequest();
	request.query('ok?');
	await expect(text).rejects.toThrow('asked a question');
	await nc.flush();
	await expect(mock.nc.request(request.reply)).rejects.toThrow('no responders');
});

test.concurrent('silence stalls a stream, and later output resumes one that outlasts stalls', async () => {
	const {send} = await withMock();
	expect(await (await send('a', {idleTimeoutMs: 50})).reply.ended).toMatchObject({kind: 'incomplete'});
	const {reply, request} = await send('b', {idleTimeoutMs: 200, outlastStalls: true});
	await until(() => reply.of('stalled')[0]);
	request.text('late');
	request.end();
	expect(await reply.ended).toBeUndefined();
	expect(reply.events.map(({type}) => type)).toEqual(['stalled', 'resumed', 'response']);
});

test.concurrent('several queries are open at once, each answered once on its own subject', async () => {
	const {reply, request} = await (await withMock()).send();
	const asked = ['a', 'b', 'c'].map(text => request.query(text));
	expect(await (await reply.query(2)).answer('see', [file])).toBe('sent');
	expect(await (await reply.query(1)).answer('{x')).toBe('sent');
	const first = await reply.query(0);
	await expect(first.answer('')).rejects.toThrow('needs some text');
	const [once, twice] = await Promise.allSettled([first.answer('yes'), first.answer('no')]);
	expect([once.status, twice.status]).toEqual(['fulfilled', 'rejected']);
	await until(() => asked[0].answers[0]);
	expect(asked.map(({answers}) => answers)).toEqual([
		['yes'],
		['{"prompt":"{x"}'],
		['{"prompt":"see","attachments":[{"filename":"a.txt","content":"aGk="}]}'],
	]);
});

test.concurrent('an answer is not delivered once the agent stops waiting or ends its reply', async () => {
	const {reply, request} = await (await withMock()).send();
	await request.query('a').close();
	expect(await (await reply.query()).answer('yes')).toBe('not delivered');
	request.query('still subscribed');
	request.end();
	await reply.ended;
	expect(await (await reply.query(1)).answer('yes')).toBe('not delivered');
});

test.concurrent('a query with an unsafe subject is shown, cannot be answered and pauses nothing', async () => {
	const {send, mock} = await withMock();
	const {reply, request} = await send('hi', {idleTimeoutMs: 1500});
	const subjects = ['', undefined, 'a.*', 'a b', '$SRV.PING', mock.promptSubject];
	for (const reply_subject of subjects) request.query('ok?', {reply_subject});
	await reply.query(subjects.length - 1);
	for (const {query} of reply.of('query')) await expect(query.answer('yes')).rejects.toThrow('safe');
	expect((await reply.ended)?.message).toContain('stalled');
	expect(mock.requests).toHaveLength(1);
});

test.concurrent('the idle clock stops while a query waits, and starts again with its answer', async () => {
	const {nc, agent} = await withMock({onRequest: request => request.query('ok?')});
	const reply = follow(await prompt(nc, agent, 'hi', {idleTimeoutMs: 700}));
	const query = await reply.query();
	expect(await Promise.race([reply.ended, letPass(1600).then(() => 'open')])).toBe('open');
	await query.answer('yes');
	expect((await reply.ended)?.message).toContain('stalled');
});

test.concurrent('open queries are limited, with a warning', async () => {
	const {reply, request} = await (await withMock()).send();
	for (let count = 0; count < maxOpenQueries + 5; count++) request.query('ok?');
	request.end();
	await reply.ended;
	expect([reply.of('query').length, reply.of('warning').length]).toEqual([maxOpenQueries, 1]);
});

test.concurrent("a controller's endpoints are found by name", async () => {
	const endpoints = ['list', 'spawn', 'stop'].map(name => ({name, subject: `elsewhere.${name}`}));
	const {nc, agent} = await withMock({
		endpoints,
		onRequest(request) {
			if (request.subject === 'elsewhere.list') request.raw('{"sessions":[{"session_id":"a"},7]}');
			else if (request.subject === 'elsewhere.spawn') request.raw(request.payload);
			else request.error(404, 'unknown id');
		},
	});
	expect(await listSessions(nc, agent)).toEqual([{session_id: 'a'}]);
	expect(await spawnSession(nc, agent, {session_id: 'b'})).toEqual({session_id: 'b'});
	await expect(stopSession(nc, agent, 'c')).rejects.toMatchObject({code: 404});
});
