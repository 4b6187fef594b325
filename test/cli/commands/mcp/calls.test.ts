import {existsSync, readFileSync, rmSync, symlinkSync, writeFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {AgentService} from '../../../../source/library/index.js';
import {afterTest, temporaryFolder} from '../../../support/cleanup.js';
import {hostile, liveControl} from '../../../support/cli.js';
import {mockAgent} from '../../../support/mock-agent.js';
import {connectWith, newUser, temporaryFile} from '../../../support/secure-servers.js';
import {until} from '../../../support/wait.js';
import {eras, refusal, withAgent} from './support.js';

test.each(eras)('a %s client lists the tools, finds an agent and prompts it', async era => {
	const {client, use, ask, mock, server} = await withAgent({era});
	const {tools} = await client.listTools();
	expect(tools.map(({name, inputSchema}) => `${name}(${Object.keys(inputSchema.properties ?? {})})`)).toEqual([
		'discover_agents(agent,owner,name)',
		'prompt_agent(address,prompt,attachments,conversation,label,wait)',
		'wait_agent(call_ids,timeout_ms)',
		'answer_agent(call_id,answer,wait)',
		'cancel_agent(call_ids)',
		'list_agent_calls()',
		'confirm_with_people(text,attachments,from,need,within)',
	]);
	const onRequest = request => request.end('hi');
	for (const _ of [1, 2]) await mockAgent(server, {owner: 'bob', beats: false, onRequest});
	expect((await use('discover_agents', {owner: 'bob'})).agents).toEqual([
		{
			address: 'agents.prompt.mock.bob.main',
			...{agent: 'mock', owner: 'bob', name: 'main', description: '', identity: null, identity_verified: false},
			...{requires_signed_prompts: false, accepts_attachments: true, instances: 2},
		},
	]);
	const result = await ask({address: 'mock/bob/main', label: 'mine'});
	expect(result).toEqual({call_id: expect.any(String), state: 'completed', label: 'mine', reply: 'hi'});
	expect(await use('wait_agent', {call_ids: [result.call_id]})).toEqual({...result, remaining: []});
	expect((await use('list_agent_calls')).calls).toMatchObject([
		{call_id: result.call_id, address: 'agents.prompt.mock.bob.main', ended_at: expect.stringMatching(/Z$/)},
	]);
	expect(mock.requests).toEqual([]);
});

test("an agent's error is a result, and bad input is refused with nothing sent", async () => {
	const {use, ask, mock} = await withAgent();
	expect(await ask({address: 'mock/alice/other'})).toEqual(refusal('discover_agents'));
	expect(await ask({address: 'mock'})).toEqual(refusal('Did you mean mock/alice/main?'));
	expect(await use('wait_agent', {call_ids: ['x']})).toEqual(refusal('list_agent_calls'));
	expect(await ask({prompt: ' '})).toEqual(refusal('`prompt`: It needs some text.'));

	const result = ask();
	const request = await mock.nextRequest();
	request.text('half');
	request.error(429, 'busy');
	expect(await result).toMatchObject({state: 'failed', error: 'error 429: busy', partial_reply: 'half'});
	expect(mock.prompts()).toEqual(['hello']);
});

test("a call outlasts the client's timeout, and wait_agent collects the first to finish", async () => {
	const {use, ask, mock} = await withAgent({flags: ['--max-wait', '1.5s']});
	const impatient = {timeout: 5000};
	const slow = await ask({}, impatient);
	const quick = await ask({wait: false});
	expect([slow, quick]).toMatchObject([{state: 'running'}, {state: 'running', open_calls: 2}]);
	const call_ids = [slow.call_id, quick.call_id];
	for (const timeout_ms of [0, undefined, 600_000]) {
		expect(await use('wait_agent', {call_ids, timeout_ms}, impatient)).toMatchObject({state: 'running', call_ids});
	}

	await until(() => mock.requests.length === 2);
	mock.requests[1].end('quick');
	expect(await use('wait_agent', {call_ids})).toMatchObject({reply: 'quick', remaining: [slow.call_id]});
	mock.requests[0].end('slow');
	expect(await use('wait_agent', {call_ids: [slow.call_id]})).toMatchObject({state: 'completed', reply: 'slow'});
	expect(await use('wait_agent', {call_ids})).toMatchObject({
		reply: 'slow',
		remaining: [],
		also_ended: [quick.call_id],
	});
});

async function patientAgent(server) {
	const service = new AgentService({nc: await connectWith({server: server.url}), agent: 'a', owner: 'b', name: 'c'});
	const signals: AbortSignal[] = [];
	afterTest(() => service.stop());
	service.onPrompt(async (_envelope, {send, signal}) => {
		await send('so far');
		signals.push(signal);
		await new Promise(resolve => signal.addEventListener('abort', resolve));
	});
	await service.start();
	return {address: service.address, running: (index = 0) => until(() => signals[index])};
}

test('cancel_agent stops an agent that can be stopped, and says so of one that cannot', async () => {
	const {use, ask, server} = await withAgent();
	const {address, running} = await patientAgent(server);
	const call_ids = [(await ask({address, wait: false})).call_id, (await ask({wait: false})).call_id, 'unknown'];
	const signal = await running();
	const {calls} = await use('cancel_agent', {call_ids});
	expect(calls).toEqual([
		{call_id: call_ids[0], state: 'cancelled', partial_reply: 'so far'},
		{call_id: call_ids[1], state: 'cancelled', warnings: ['The agent may still be working.']},
		{call_id: 'unknown', ...refusal('No call')},
	]);
	expect(signal.aborted).toBe(true);
	expect((await use('cancel_agent', {call_ids})).calls).toEqual(calls);
});

test.each(eras)('a %s client that abandons a prompt cancels it, and one that abandons a wait does not', async era => {
	const {use, ask, server, client} = await withAgent({era});
	const {address, running} = await patientAgent(server);
	const [first, second] = [new AbortController(), new AbortController()];
	ask({address}, first).catch(() => {});
	const signal = await running();
	first.abort();
	await until(() => signal.aborted);

	const {call_id} = await ask({address, wait: false});
	use('wait_agent', {call_ids: [call_id]}, second).catch(() => {});
	const next = await running(1);
	second.abort();
	expect((await use('list_agent_calls')).calls).toMatchObject([{state: 'cancelled'}, {state: 'running'}]);
	await client.close();
	await until(() => next.reason?.reason === 'the assistant has gone');
});

test('a call expires at the time limit', async () => {
	const {ask, server} = await withAgent({flags: ['--time-limit', '0.5s']});
	const {address, running} = await patientAgent(server);
	expect(await ask({address})).toMatchObject({state: 'expired', partial_reply: 'so far', ...refusal('time limit')});
	expect((await running()).aborted).toBe(true);
});

test('no seed or control reaches a result, and a long reply is cut with a note', async () => {
	const {use, ask, mock, server} = await withAgent();
	const {seed} = newUser();
	await mockAgent(server, {name: 'leaky', description: `${'x'.repeat(270)} ${seed}`});
	const pending = ask({label: seed});
	const request = await mock.nextRequest();
	for (const text of [`${hostile} ${seed.slice(0, 30)}`, `${seed.slice(30)} `, 'x'.repeat(39_900), ` ${seed} `])
		request.text(text);
	request.end('y'.repeat(500_000));
	const result = await pending;
	expect(result.reply).toMatch(
		/\[Cut here: these are the first 37\d{3} of 5\d{5} characters\. All are in reply_file\.]$/,
	);
	expect(result.reply).not.toMatch(liveControl);
	const everything = [
		result,
		readFileSync(result.reply_file, 'utf8'),
		await use('discover_agents'),
		await use('list_agent_calls'),
		await ask({address: seed}),
	];
	expect(JSON.stringify(everything)).not.toContain(seed.slice(0, 12));
});

test('files are sent only from under a root, and files that come back are saved', async () => {
	const [root, outside] = [temporaryFolder(), temporaryFile('private')];
	writeFileSync(`${root}/notes.txt`, 'notes');
	writeFileSync(`${root}/key.nk`, newUser().seed);
	writeFileSync(`${root}-beside`, 'private');
	afterTest(() => rmSync(`${root}-beside`));
	symlinkSync(outside, `${root}/link`);
	const {ask, mock, client} = await withAgent({flags: ['--root', root]});
	for (const file of [outside, `${root}/link`, `${root}/../..${outside}`, `${root}-beside`]) {
		expect(await ask({attachments: [file]})).toEqual(refusal('Cannot attach'));
	}

	expect(await ask({attachments: ['notes.txt']})).toEqual(refusal(`Give a full path, under: ${root}`));
	expect(await ask({attachments: [`${root}/key.nk`]})).toEqual(refusal('NKEY seed'));
	expect(await (await withAgent()).ask({attachments: [`${root}/notes.txt`]})).toEqual(refusal('--root'));

	const pending = ask({attachments: [`${root}/notes.txt`]});
	const request = await mock.nextRequest();
	expect(JSON.parse(request.payload).attachments).toEqual([{filename: 'notes.txt', content: btoa('notes')}]);
	request.chunk('response', {text: 'see', attachments: [{filename: '../out.txt', content: btoa('back')}]});
	request.end();
	const [{path, size_bytes}] = (await pending).attachments;
	expect([path, size_bytes, readFileSync(path, 'utf8')]).toEqual([
		expect.stringMatching(/mcp-\w+\/out\.txt$/),
		4,
		'back',
	]);
	await client.close();
	expect(existsSync(path)).toBe(false);
});

test('a file that an agent returned can be passed on with no root, and nothing else in its folder can', async () => {
	const {ask, mock} = await withAgent();
	const pending = ask();
	const request = await mock.nextRequest();
	const attachments = [{filename: 'out.txt', content: btoa('back')}];
	request.chunk('response', {text: 'see', attachments});
	request.end();
	const [{path}] = (await pending).attachments;
	await ask({attachments: [path], wait: false});
	expect(JSON.parse((await mock.nextRequest()).payload).attachments).toEqual(attachments);

	writeFileSync(`${path}.other`, 'private');
	rmSync(path);
	symlinkSync(temporaryFile('private'), path);
	for (const file of [`${path}.other`, path])
		expect(await ask({attachments: [file]})).toEqual(refusal('Cannot attach'));
});

test('256 calls are tracked, and only one that has ended makes room', async () => {
	const {use, ask, mock} = await withAgent();
	const results = await Promise.all(Array.from({length: 257}, () => ask({wait: false})));
	expect(results.filter(({error}) => error)).toEqual([refusal('256 calls are open')]);
	const {call_id} = results.findLast(({error}) => !error);
	await use('cancel_agent', {call_ids: [call_id]});
	expect(await ask({wait: false})).toMatchObject({state: 'running', open_calls: 256});
	expect(await use('wait_agent', {call_ids: [call_id]})).toEqual(refusal('No call'));
	await until(() => mock.requests.length === 257);
});

test('a result that was not collected outlasts those that were, and a dropped ID does not fail a wait', async () => {
	const {use, ask, server} = await withAgent();
	const {address} = await mockAgent(server, {name: 'quick', onRequest: request => request.end('done')});
	const unread = await ask({address, wait: false});
	const read = await ask({address});
	for (let count = 0; count < 255; count++) await ask({address});
	expect(await use('wait_agent', {call_ids: [read.call_id, unread.call_id]})).toMatchObject({
		call_id: unread.call_id,
		reply: 'done',
		warnings: [`No call has the ID "${read.call_id}". See list_agent_calls.`],
	});
});

test('a large fleet is summarised', async () => {
	const {use, server} = await withAgent();
	await Promise.all(Array.from({length: 60}, (_, index) => mockAgent(server, {agent: 'worker', name: `n${index}`})));
	const fleet = await use('discover_agents');
	expect(fleet).toMatchObject({total: 61, by_agent: {worker: 60, mock: 1}, note: expect.stringContaining('Filter')});
	expect(fleet.agents).toHaveLength(50);
});
