import {readFileSync, writeFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {until} from '../../../../support/wait.js';
import {named, servingAgent} from './support.js';

test('a turn with no text and no step is no success', async () => {
	const {ask} = await servingAgent();
	const nothing = {code: 500, description: 'the agent said and did nothing'};
	expect((await ask(`update('agent_thought_chunk', {content: {type: 'text', text: 'Hm'}})`)).error).toMatchObject(
		nothing,
	);
	expect((await ask(`say('\\n')`)).error).toMatchObject(nothing);
	expect(
		(await ask(`update('tool_call', {toolCallId: '1', title: 'Look', status: 'completed'})`)).error,
	).toBeUndefined();
});

test('words that come just after the end are part of the reply, and later ones are logged', async () => {
	const {ask, host, folder} = await servingAgent();
	const script = `say('one '); setImmediate(say, 'two');
		const timer = setInterval(() => fs.existsSync('go') && (clearInterval(timer), say('three')), 10)`;
	expect(await ask(script, named('a'))).toMatchObject({text: 'one two', error: undefined});
	writeFileSync(`${folder}/go`, '');
	await until(() => host.stderr().includes('After its reply had ended, the agent said: three'));
});

test("a message is read after an escape that sets the terminal's title", async () => {
	const {ask} = await servingAgent();
	const script = String.raw`process.stdout.write('\x1b]0;büsy {"now"}\x07\x1b[?25l'); say('read')`;
	expect(await ask(script)).toMatchObject({text: 'read', error: undefined});
});

test('a usage limit is error 429, with the time to its end', async () => {
	const {ask} = await servingAgent();
	const inAnHour = `{resetsAt: new Date(Date.now() + 3600_000).toISOString()}`;
	const {error} = await ask(`throw rpcError(-32003, 'Limit reached', ${inAnHour})`);
	expect(error).toMatchObject({code: 429, description: expect.stringContaining('Limit reached')});
	expect(error.details.retry_after_s).toBeCloseTo(3600, -2);
	expect((await ask(`throw rpcError(429, 'Slow')`)).error).toMatchObject({code: 429, details: {retry_after_s: 60}});
});

test('an agent that can only resume keeps its conversation over a restart', async () => {
	const served = await servingAgent({quirks: {capabilities: {sessionCapabilities: {resume: {}}}}});
	await served.ask(`say(session.memory.word = 'kept')`, named('a'));
	expect((await (await served.restart()).ask('say(session.memory.word)', named('a'))).text).toBe('kept');
});

test('an agent that waits to be told to log in is given a method that needs no person', async () => {
	const {ask, home} = await servingAgent({quirks: {needsLogin: true, logins: ['browser', 'api-key']}});
	expect([(await ask('say(1)')).text, readFileSync(`${home}/logins`, 'utf8')]).toEqual(['1', 'api-key\n']);
});

test('a session that the agent has lost starts anew, unless the prompt had begun to run', async () => {
	const {ask} = await servingAgent();
	await ask(`say(session.memory.isLost = true)`, named('a'));
	const lose = `if (session.memory.isLost) throw rpcError(-32603, 'thread not found: 1')`;
	expect(await ask(`say('Begun.'); ${lose}`, named('a'))).toMatchObject({text: 'Begun.', error: {code: 500}});
	expect(await ask(`${lose}; say(session.memory.word = 'new')`, named('a'))).toMatchObject({
		text: expect.stringMatching(/^\(The earlier conversation .*\n\nnew$/),
		error: undefined,
	});
	expect((await ask('say(session.memory.word)', named('a'))).text).toBe('new');
});
