import {existsSync, readFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {temporaryFolder} from '../../../support/cleanup.js';
import {mockAgent} from '../../../support/mock-agent.js';
import {until} from '../../../support/wait.js';
import {withAgent} from './support.js';

// `use` checks the size of every result.

test('a reply is whole if it fits once escaped, and otherwise is whole in a file', async () => {
	const {ask, mock, client} = await withAgent();
	async function replyOf(...chunks: string[]) {
		const pending = ask();
		const request = await mock.nextRequest();
		for (const chunk of chunks) request.text(chunk);
		request.end();
		return pending;
	}

	const fits = 'x'.repeat(37_000);
	expect(await replyOf(fits)).toEqual({call_id: expect.any(String), state: 'completed', reply: fits});
	const files = [];
	for (const chunks of [['"'.repeat(40_000)], ['語😀'.repeat(8000)], Array(300).fill('a line\n'.repeat(500))]) {
		const {reply, reply_file} = await replyOf(...chunks);
		const [start] = reply.split('\n\n[Cut here');
		expect([start.length > 15_000, start.isWellFormed(), chunks.join('').startsWith(start)]).toEqual([
			true,
			true,
			true,
		]);
		expect(readFileSync(reply_file, 'utf8')).toBe(chunks.join(''));
		files.push(reply_file);
	}

	await client.close();
	expect(files.filter(existsSync)).toEqual([]);
});

test('a long question is whole in a file', async () => {
	const {ask, mock} = await withAgent();
	const pending = ask();
	(await mock.nextRequest()).query('\\'.repeat(30_000));
	expect(readFileSync((await pending).question_file, 'utf8')).toBe('\\'.repeat(30_000));
});

test('a cut reply says so when the rest cannot be saved', async () => {
	const {ask, server} = await withAgent({env: {TMPDIR: `${temporaryFolder()}/missing`}});
	const {address} = await mockAgent(server, {name: 'long', onRequest: request => request.end('x'.repeat(100_000))});
	const {reply, reply_file} = await ask({address});
	expect([reply.slice(-300), reply_file]).toEqual([expect.stringContaining('Not all could be saved'), undefined]);
});

test.each([10, 200])('the limit holds for a cancel of %i calls, and nothing is lost', async count => {
	const {use, ask, mock} = await withAgent();
	const started = await Promise.all(Array.from({length: count}, () => ask({wait: false})));
	const text = 'word '.repeat(1000);
	await until(() => mock.requests.length === count);
	for (const request of mock.requests) request.text(text);
	await mock.nc.flush();
	await use('discover_agents');
	const result = await use('cancel_agent', {call_ids: started.map(({call_id}) => call_id)});
	expect([result.calls.length === count, 'result_file' in result]).toEqual([count === 10, count === 200]);
	const {calls} = result.result_file ? JSON.parse(readFileSync(result.result_file, 'utf8')) : result;
	expect(calls.map(each => readFileSync(each.partial_reply_file, 'utf8'))).toEqual(Array(count).fill(text));
});
