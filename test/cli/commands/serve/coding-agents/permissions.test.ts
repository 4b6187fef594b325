import {readdirSync, writeFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {jetstream, keeping} from '../../../../support/keeping.js';
import {startServer} from '../../../../support/nats.js';
import {callerOf} from '../../../../support/serving.js';
import {until} from '../../../../support/wait.js';
import {named, servingAgent} from './support.js';

const touch = (name: string) => `say(await touch('${name}'))`;

test('only a plain yes allows, and only once', async () => {
	const {ask, folder} = await servingAgent();
	const answering = (answer: string, name = 'refused') => ask(touch(name), {answer, ...named('a')});
	for (const answer of ['no', 'yes but wait', 'always', 'ok', 'yes\nno', '{"prompt":']) {
		const reason = answer === 'no' ? '' : `\n\nHeard: Your step was not allowed. The user says: ${answer}`;
		expect([answer, (await answering(answer)).text]).toEqual([answer, `reject_once${reason}`]);
	}

	expect((await answering('sure')).activities).toContainEqual({
		type: 'progress',
		text: expect.stringContaining('plain yes'),
	});
	expect(await answering(' Yes. ', 'made')).toMatchObject({
		text: 'allow_once',
		questions: [`Run this command in ${folder}?\n\ntouch made\n\nAnswer yes or no.`],
	});
	expect(readdirSync(folder)).toEqual(['made']);
});

test("yes never picks a lasting option, and what cannot be shown whole isn't asked", async () => {
	const {ask} = await servingAgent();
	const lasting = await ask(`say(await ask({toolCallId: '1'}, ['allow_always', 'reject_always']))`, {answer: 'yes'});
	expect(lasting).toMatchObject({text: 'cancelled', questions: []});
	const huge = await ask(`say(await ask({toolCallId: '1', rawInput: {command: 'x'.repeat(2e6)}}))`, {answer: 'yes'});
	expect(huge).toMatchObject({text: 'reject_once', questions: [], error: undefined});
});

test('an edit is asked as a diff of the whole file, merged from earlier updates', async () => {
	const {ask, folder} = await servingAgent();
	writeFileSync(`${folder}/a.txt`, 'one\ntwo\nthree\n');
	const script = `
		update('tool_call', {toolCallId: '1', title: 'Edit', kind: 'edit', content: [{type: 'diff', path: '${folder}/a.txt', oldText: 'two', newText: '2'}]});
		await ask({toolCallId: '1', title: 'Edit files'})`;
	const diff = '--- a/a.txt\n+++ b/a.txt\n@@ -1,3 +1,3 @@\n one\n-two\n+2\n three\n';
	expect(await ask(script, {answer: 'no'})).toMatchObject({
		questions: [`Edit a.txt in ${folder}?\n\n${diff}\nAnswer yes or no.`],
		activities: [{input: {path: 'a.txt', diff}}, {type: 'tool_result'}],
	});
});

test('with --allow-always, the question quotes the option, and allowing all edits may change the mode', async () => {
	const quirks = {agentInfo: {name: '@agentclientprotocol/claude-agent-acp', version: '1'}};
	const {ask} = await servingAgent({flags: ['--allow-always'], quirks});
	const script = (kind: string, mode: string) =>
		`say(await ask({toolCallId: '1', kind: '${kind}'})); update('current_mode_update', {currentModeId: '${mode}'})`;
	expect(await ask(script('edit', 'acceptEdits'), {answer: 'always'})).toMatchObject({
		text: 'allow_always',
		error: undefined,
		questions: [expect.stringContaining('always for "Option allow_always"')],
	});
	expect((await ask(script('edit', 'auto'), {answer: 'always'})).error.description).toContain('mode auto');
	expect((await ask(script('edit', 'acceptEdits'), {answer: 'yes'})).error.description).toContain('mode acceptEdits');
	expect((await ask(script('switch_mode', 'default'), {answer: 'always'})).text).toMatch(/^reject_once/);
});

test('an agent that stops at a rejection has not failed, and the card of its step is closed', async () => {
	const {ask} = await servingAgent();
	const script = `say('Editing.'); await ask({toolCallId: '1', kind: 'edit'}); return 'cancelled'`;
	expect(await ask(script, {answer: 'no'})).toMatchObject({
		text: expect.stringMatching(/^Editing\.\n\n\(The agent stopped, as the step was not allowed/),
		activities: [{type: 'tool_use'}, {type: 'tool_result', id: '1', output: 'Not allowed.', isError: true}],
		error: undefined,
	});
	expect((await ask(script, {answer: 'yes'})).error).toMatchObject({code: 500});
});

test('two questions may be open at once, and each answer goes to its own', async () => {
	const {send, folder} = await servingAgent();
	const reply = await send(`await Promise.all([touch('first'), touch('second')])`);
	const [first, second] = [await reply.query(0), await reply.query(1)];
	await second.answer('yes');
	await until(() => readdirSync(folder).length > 0);
	await first.answer('no');
	expect([await reply.ended, readdirSync(folder)]).toEqual([undefined, ['second']]);
});

test('no answer in time rejects, and a late yes changes nothing', async () => {
	const {send, folder} = await servingAgent({flags: ['--answer-within', '1s']});
	const reply = await send(`${touch('late')}; await cancelled()`);
	const query = await reply.query();
	await until(() => reply.text() === 'reject_once');
	expect(await query.answer('yes')).toBe('not delivered');
	expect(readdirSync(folder)).toEqual([]);
});

test('a cancel withdraws the question, and the session goes on', async () => {
	const {send, ask, folder} = await servingAgent();
	const reply = await send(`session.memory.choice = await touch('a'); return 'cancelled'`, named('a'));
	await reply.query();
	await reply.stream.cancel();
	expect(await reply.ended).toMatchObject({reason: 'cancelled'});
	expect([(await ask('say(session.memory.choice)', named('a'))).text, readdirSync(folder)]).toEqual(['cancelled', []]);
});

test('a caller that has gone rejects, while an unanswered question holds up nobody else', async () => {
	const {server, agent, ask, folder} = await servingAgent();
	const leaving = await callerOf(server, agent.address);
	await (await leaving.send(`session.memory.choice = await touch('a')`, named('a'))).query();
	expect((await ask('say("free")')).text).toBe('free');
	await leaving.nc.close();
	expect([(await ask('say(session.memory.choice)', named('a'))).text, readdirSync(folder)]).toEqual([
		'reject_once',
		[],
	]);
});

test('the question of a kept call waits out its time, though no caller is running', async () => {
	const server = await startServer(jetstream());
	const {agent, folder} = await servingAgent({server, flags: ['--answer-within', '5s']});
	const script = `const start = Date.now(); const choice = await touch('a');
		fs.mkdirSync(choice + ' ' + (Date.now() - start))`;
	await (await keeping(server.url)).run('prompt', agent.address, script, '--detach');
	const [choice, waitedMs] = (await until(() => readdirSync(folder)[0])).split(' ');
	expect([choice, Number(waitedMs) > 4900]).toEqual(['reject_once', true]);
});

test('a request between prompts has nobody to ask, and is not allowed', async () => {
	const {ask, folder} = await servingAgent();
	const script = `const timer = setInterval(async () => {
		if (!fs.existsSync('go')) return;
		clearInterval(timer);
		fs.writeFileSync(await touch('a'), '');
	}, 10)`;
	await ask(script, {answer: 'yes', ...named('a')});
	writeFileSync(`${folder}/go`, '');
	await until(() => readdirSync(folder).length > 1);
	expect(readdirSync(folder)).toEqual(['cancelled', 'go']);
});
