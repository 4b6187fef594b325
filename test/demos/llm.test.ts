import {once} from 'node:events';
import type {ServerResponse} from 'node:http';
import {setImmediate} from 'node:timers/promises';
import {expect, test} from 'vitest';
import {prompt} from '../../source/library/index.js';
import {decodeActivity} from '../../source/library/protocol/activity.js';
import {follow, talk} from '../support/caller.js';
import {newUser} from '../support/secure-servers.js';
import {done, event, key, startModel} from './mock-model.js';
import {serveDemo} from './support.js';

test('local streams a reply with no key, and a cancel ends the HTTP request', async () => {
	let closed: Promise<unknown> | undefined;
	const model = await startModel(response => {
		closed = once(response, 'close');
		response.write(event({content: 'part'}));
	});
	const args = ['--url', model.env.LLM_BASE_URL, '--model', 'tiny'];
	const {nc, agent} = await serveDemo('local', {args, env: model.env});
	const reply = follow(await prompt(nc, agent, 'go'));
	await expect.poll(reply.text).toBe('part');
	await reply.stream.cancel();
	expect(await reply.ended).toMatchObject({reason: 'cancelled'});
	await closed;
	expect(model.requests[0]?.body).toMatchObject({model: 'tiny'});
	expect(model.requests[0]?.headers.authorization).toBeUndefined();
});

test('llm spends nothing on a sender that is not allowed', async () => {
	const model = await startModel(response => response.end(event({content: 'hi'}) + done));
	const [friend, stranger] = [newUser(), newUser()];
	const {nc, agent} = await serveDemo('llm', {...model, args: ['--allow', `${newUser().user},${friend.user}`]});
	const askAs = async ({signer}) => (await prompt(nc, agent, 'go', {identity: {signer, account: '$G'}})).text();
	expect((await talk(nc, agent, 'go')).error).toMatchObject({code: 401});
	await expect(askAs(stranger)).rejects.toMatchObject({code: 403});
	expect([await askAs(friend), model.requests.length]).toEqual(['hi', 1]);
});

test('llm reads a reply however its bytes are chunked', async () => {
	const events = [': waiting\n\n', event({content: 'héllo '}), event({content: '世界 🙂'}), event({}, 'stop'), done];
	const bytes = Buffer.from(events.join('').replaceAll('\n', '\r\n'));
	const model = await startModel(async (response, {messages}) => {
		const size = Number(messages[0]?.content);
		for (let start = 0; start < bytes.length; start += size) {
			response.write(bytes.subarray(start, start + size));
			await setImmediate();
		}

		response.end();
	});
	const {nc, agent} = await serveDemo('llm', {env: {...model.env, OPENROUTER_API_KEY: 'for-another-host'}});
	for (const size of ['1', '2', '7', '1000']) {
		expect(await talk(nc, agent, size)).toMatchObject({text: 'héllo 世界 🙂', error: undefined});
	}

	expect(model.requests[0]).toMatchObject({
		url: '/v1/chat/completions',
		headers: {authorization: `Bearer ${key}`},
		body: {model: 'mock', stream: true, messages: [{role: 'user', content: '1'}]},
	});
});

test('llm never passes a broken reply for a whole one, nor shows its key', async () => {
	const part = event({content: 'part'});
	const faults: [(response: ServerResponse) => unknown, string, string][] = [
		[response => response.end(part), 'part', 'cut the reply short'],
		[response => response.write(part, () => response.socket?.end()), 'part', 'cut the reply short'],
		[response => response.end(part + event({}, 'length') + done), 'part', '(length)'],
		[response => response.end(`${part}data: {"error":"${key}"}\n\n${done}`), 'part', 'an error mid-reply'],
		[response => response.end(`data: ${key}\n\n`), '', 'not JSON'],
		[response => response.writeHead(401).end(`bad key ${key}`), '', 'HTTP 401: check the API key'],
		[response => response.writeHead(307, {location: '/elsewhere'}).end(), '', 'HTTP 307'],
		[response => response.destroy(), '', 'cannot be reached'],
	];
	const model = await startModel((response, {messages}) => faults[Number(messages[0]?.content)]?.[0](response));
	const {demo, nc, agent} = await serveDemo('llm', model);
	for (const [index, [, expected, message]] of faults.entries()) {
		const {text, error} = await talk(nc, agent, String(index));
		expect(error).toMatchObject({code: 500, message: expect.stringContaining(message)});
		expect(error?.message).not.toContain(key);
		expect(text).toBe(expected);
	}

	expect(await demo.interrupt()).toBe(0);
	expect(demo.output()).not.toContain(key);
});

test('llm streams at once, and Ctrl+C ends an open HTTP request and tells the caller', async () => {
	const model = await startModel(response => response.write(event({content: 'part'})));
	const {demo, nc, agent} = await serveDemo('llm', model);
	const listen = async () => {
		for await (const {type} of await prompt(nc, agent, 'go')) if (type === 'response') void demo.interrupt();
	};

	await expect(listen()).rejects.toThrow('the agent stopped');
	expect(await demo.exited).toBe(0);
});

const call = (index: number, name: string, args: string) =>
	event({tool_calls: [{index, id: `call${index}`, function: {name, arguments: args}}]});

test('tools calls the micro service, reports each call and hands the model every result', async () => {
	const calls = [
		call(0, 'current_time', '{"timeZone":'),
		call(1, 'current_time', '{"timeZone":"Nowhere"}'),
		event({tool_calls: [{index: 0, function: {arguments: '"Asia/Tokyo"}'}}]}),
		call(2, 'other', '{'),
		event({}, 'tool_calls'),
	];
	const model = await startModel((response, {messages}) =>
		response.end((messages.length === 1 ? calls.join('') : event({content: 'It is late.'})) + done),
	);
	const {demo, nc, agent} = await serveDemo('tools', model);
	const {text, statuses} = await talk(nc, agent, 'time?');
	expect(text).toBe('It is late.');
	expect(statuses.map(decodeActivity)).toMatchObject([
		{type: 'tool_use', id: 'call0', name: 'current_time', input: {timeZone: 'Asia/Tokyo'}},
		{type: 'tool_result', id: 'call0', output: expect.stringContaining('GMT+9'), isError: false},
		{type: 'tool_use', id: 'call1'},
		{type: 'tool_result', output: expect.stringContaining('IANA'), isError: true},
		{type: 'tool_use', name: 'other', input: '{'},
		{type: 'tool_result', isError: true},
	]);
	expect(model.requests[1]?.body.messages.map(({role}) => role).join()).toBe('user,assistant,tool,tool,tool');
	expect((await nc.request('$SRV.STATS.clock')).json()).toMatchObject({endpoints: [{num_requests: 2}]});
	expect(await demo.interrupt()).toBe(0);
	expect(demo.output()).not.toMatch(/^\s+at /m);
});

test('tools gives up on a model that never stops calling', async () => {
	const model = await startModel(response => response.end(call(0, 'current_time', '{"timeZone":"UTC"}') + done));
	const {nc, agent} = await serveDemo('tools', model);
	expect((await talk(nc, agent, 'time?')).error?.message).toContain('after 5 rounds');
});
