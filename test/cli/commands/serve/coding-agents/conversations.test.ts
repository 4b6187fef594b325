import {readdirSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {isRunning} from '../../../../support/processes.js';
import {startNkeyServer} from '../../../../support/secure-servers.js';
import {callerOf} from '../../../../support/serving.js';
import {until} from '../../../../support/wait.js';
import {firstWords, serving, sh} from '../support.js';
import {named, servingAgent} from './support.js';

const remember = (word: string) => `session.memory.word = '${word}'; say(process.pid)`;
const recall = 'say(session.memory.word + " " + session.mode)';

const storedFiles = (home: string) =>
	readdirSync(home, {recursive: true})
		.filter(name => /conversations\/.+/.test(String(name)))
		.map(name => `${home}/${name}`);

test('a conversation keeps its process, outlives a restart, and is loaded in the mode that asks', async () => {
	const served = await servingAgent();
	expect(served.agent.prompt.extensions).toContain('conversation');
	const {text: pid} = await served.ask(remember('plum'), named('a'));
	expect((await served.ask('say(process.pid)', named('a'))).text).toBe(pid);
	expect((await served.ask(recall, named('new'))).text).toBe('undefined default');

	const again = await served.restart();
	expect(isRunning(Number(pid))).toBe(false);
	expect((await again.ask(recall, named('a'))).text).toBe('plum default');
	const stored = storedFiles(served.home).map(file => JSON.parse(readFileSync(file, 'utf8')));
	expect(stored).toEqual(Array(2).fill({v: 1, session: expect.any(String), cost: 0}));
});

test('with no conversation, each prompt has a new session, whose process then ends', async () => {
	const {ask, home} = await servingAgent();
	const {text: pid} = await ask(remember('plum'));
	expect([(await ask(recall)).text, storedFiles(home)]).toEqual(['undefined default', []]);
	await until(() => !isRunning(Number(pid)));
});

test("two senders never see each other's conversation", async () => {
	const {server, alice, bob} = await startNkeyServer();
	const {ask, agent} = await servingAgent({server, flags: ['--nkey', bob.nkey], login: {nkey: alice.nkey}});
	await ask(remember('plum'), named('same'));
	for (const login of [{nkey: bob.nkey}, {nkey: alice.nkey, senderIdentity: 'off'}]) {
		const other = await callerOf(server, agent.address, login);
		expect((await other.ask(recall, named('same'))).text).toBe('undefined default');
	}

	expect((await ask(recall, named('same'))).text).toBe('plum default');
});

test('a plain program gets a stable ID for each sender and name, and a bad name is refused', async () => {
	const {server, alice, bob} = await startNkeyServer();
	const options = {server, flags: ['--allow-anyone', '--nkey', bob.nkey], login: {nkey: alice.nkey}};
	const {ask, agent} = await serving(sh('printf %s "$AGENT_CONVERSATION"'), {
		...options,
		env: {AGENT_CONVERSATION: 'x'},
	});
	const [signed, unsigned] = await Promise.all(
		[{}, {senderIdentity: 'off'}].map(more => callerOf(server, agent.address, {nkey: bob.nkey, ...more})),
	);
	const replies = [
		ask('go', {conversation: 'a'}),
		ask('go', {conversation: 'a'}),
		ask('go', {conversation: 'b'}),
		signed.ask('go', {conversation: 'a'}),
	];
	const ids = (await Promise.all(replies)).map(({text}) => text);
	expect(ids).toEqual([expect.stringMatching(/^[\da-f]{32}$/), ids[0], ids[2], ids[3]]);
	expect([new Set(ids).size, (await ask()).text]).toEqual([3, '']);
	expect((await unsigned.ask('go', {conversation: 'a'.repeat(21)})).error).toMatchObject({code: 400});
	for (const conversation of ['', '../a', 'a'.repeat(65), 7]) {
		expect((await ask('go', {extras: {conversation}})).error).toMatchObject({code: 400});
	}
});

test('where a session cannot be loaded, the reply says so first', async () => {
	const served = await servingAgent();
	for (const name of ['a', 'b']) await served.ask(remember('plum'), named(name));
	const [damaged] = storedFiles(served.home);
	writeFileSync(damaged, '{"v":2}');
	for (const name of readdirSync(served.home)) if (name.startsWith('session-')) rmSync(`${served.home}/${name}`);
	const {ask} = await served.restart();
	for (const name of ['a', 'b']) {
		expect((await ask(recall, named(name))).text).toMatch(
			/^\(The earlier conversation could not be loaded.*\n\nundefined/,
		);
		expect((await ask(recall, named(name))).text).toBe('undefined default');
	}
});

test('a conversation takes one prompt at a time, and its queue holds up no other', async () => {
	const {send, ask} = await servingAgent({flags: ['--concurrency', '2']});
	const first = await send(
		`say('\\n'); await cancelled(); session.memory.word = 'late'; return 'cancelled'`,
		named('a'),
	);
	const second = await send(recall, named('a'));
	await firstWords(first);
	expect([(await ask('say("free")', named('b'))).text, second.text()]).toEqual(['free', '']);
	await first.stream.cancel();
	expect([await second.ended, second.text()]).toEqual([undefined, 'late default']);
});

test('idle sessions are closed oldest first, and loaded again on demand', async () => {
	const {ask} = await servingAgent();
	const pids = [];
	for (const name of 'abcde') pids.push(Number((await ask(remember(name), named(name))).text));
	await until(() => !isRunning(pids[0]));
	expect(pids.map(isRunning)).toEqual([false, true, true, true, true]);
	expect((await ask(recall, named('a'))).text).toBe('a default');
});

test('--budget refuses prompts once the day has cost that much, also after a restart', async () => {
	const served = await servingAgent({flags: ['--budget', '1']});
	for (const total of [0.7, 0.8])
		expect((await served.ask(`say(1); cost(${total})`, named('a'))).error).toBeUndefined();
	expect((await served.ask('say(1); cost(0.2)')).error).toBeUndefined();
	const spent = {code: 429, details: {retry_after_s: expect.any(Number)}};
	expect((await served.ask('say(1)')).error).toMatchObject(spent);
	const again = await served.restart();
	expect((await again.ask('say(1)')).error).toMatchObject(spent);

	const file = readdirSync(served.home, {recursive: true}).find(name => String(name).endsWith('budget.json'));
	writeFileSync(`${served.home}/${file}`, '{"v":1,"day":"2020-01-01","spent":9}');
	expect((await (await again.restart()).ask('say(1); cost(0)')).error).toBeUndefined();
});

test('--budget refuses prompts once the agent turns out to report no cost', async () => {
	const {ask} = await servingAgent({flags: ['--budget', '1']});
	expect((await ask('say(1)')).error).toBeUndefined();
	expect((await ask('say(1)')).error).toMatchObject({code: 403, description: expect.stringContaining('no cost')});
});

test('one prompt with no cost does not stop a team whose agent reports costs', async () => {
	const {ask} = await servingAgent({flags: ['--budget', '1']});
	for (const script of ['say(1); cost(0.1)', 'say(1)', 'say(1); cost(0.1)'])
		expect((await ask(script)).error).toBeUndefined();
});
