import {expect, test} from 'vitest';
import {cliOn, hostile, jsonLines, liveControl} from '../../../support/cli.js';
import {mockAgent} from '../../../support/mock-agent.js';
import {startServer} from '../../../support/nats.js';
import {cliPath, startConsole} from '../../../support/pty.js';
import {letPass, until} from '../../../support/wait.js';

const prompt = ['prompt', 'mock/alice/main', 'hi'];

/** A prompt on a terminal, with the agent's side in the test's hands. */
async function startTurn() {
	const server = await startServer();
	const agent = await mockAgent(server);
	const terminal = cliOn(server).terminal(prompt);
	return {agent, terminal, request: await agent.nextRequest()};
}

test('with no terminal, only --answer answers', async () => {
	const server = await startServer();
	const cli = cliOn(server);
	const agent = await mockAgent(server, {onRequest: request => request.query(hostile, {id: hostile})});
	const unanswered = await cli.run(prompt, {input: 'yes\n'});
	const answering = cli.run([...prompt, '--answer', 'no', '--json']);
	await until(() => agent.answers.length > 0);
	agent.requests[1]?.end();
	const answered = await answering;
	expect(unanswered).toMatchObject({code: 4, stderr: expect.stringContaining('┃ ␛]52')});
	expect(answered).toMatchObject({code: 0, stderr: expect.stringContaining('Answer sent.')});
	expect(jsonLines(answered.stdout)).toContainEqual({type: 'answer', id: hostile, delivery: 'sent'});
	expect(unanswered.stderr + answered.stderr).not.toMatch(liveControl);
	expect(agent.answers).toEqual(['no']);
});

test('an answer that cannot arrive never ends in 0', async () => {
	const server = await startServer();
	const cli = cliOn(server);
	const agent = await mockAgent(server, {onRequest: request => request.query('Go?', {reply_subject: request.payload})});
	const answerOn = (subject: string) => cli.spawn(['prompt', 'mock/alice/main', subject, '--answer', 'yes']);
	const [late, unsafe] = [answerOn('_INBOX.nobody'), answerOn(agent.promptSubject)];
	await expect.poll(late.stderr).toContain('Answer not delivered');
	agent.requests.find(({payload}) => payload === '_INBOX.nobody')?.end('done');
	expect(await late.exited).toMatchObject({code: 4, stdout: 'done'});
	expect((await unsafe.exited).code).toBe(4);
	expect(agent.payloads()).not.toContain('yes');
});

test('type-ahead and empty lines answer nothing, and questions take turns while the reply flows', async () => {
	const {agent, terminal, request} = await startTurn();
	terminal.type('yes\ryes, and');
	await terminal.waitFor('yes, and');
	const questions = [request.query('First *one*?'), request.query('Second?')];
	await terminal.waitFor(/┃ First \*one\*\?\nAnswer:/);
	terminal.type('\r');
	await terminal.waitFor(/Answer:\nAnswer:/);
	request.text('still flowing');
	await terminal.waitFor(/still flowing\nAnswer:/);
	expect(terminal.screen()).not.toContain('Second?');
	terminal.type('no\ryes\r');
	await terminal.waitFor(/Second\?\nAnswer:/);
	terminal.type('nx\x7fever\r');
	await until(() => questions.every(({answers}) => answers.length > 0));
	request.end();
	expect((await terminal.exited).exitCode).toBe(0);
	expect(agent.answers).toEqual(['no', 'never']);
});

test('an answer longer than a terminal would take arrives whole, and output in the middle of it loses nothing', async () => {
	const {terminal, request} = await startTurn();
	const {answers} = request.query('Why?');
	await terminal.waitFor('Answer:');
	terminal.type('because');
	await terminal.waitFor('Answer: because');
	request.text('meanwhile');
	await terminal.waitFor(/meanwhile\nAnswer: because/);
	terminal.type(`${' é'.repeat(2000)}\r`);
	expect(await until(() => answers[0])).toBe(`because${' é'.repeat(2000)}`);
});

test.each(['end of input', 'hang-up', 'interrupt', 'end of the reply'])('%s leaves a typed yes unsent', async how => {
	const {agent, terminal, request} = await startTurn();
	request.query('Go?');
	await terminal.waitFor('Answer:');
	terminal.type('yes');
	await terminal.waitFor('Answer: yes');
	if (how === 'hang-up') terminal.hangUp();
	else if (how === 'end of the reply') request.end();
	else terminal.type(how === 'interrupt' ? '\x03' : '\x04\x04');
	const {exitCode, signal} = await terminal.exited;
	if (how.startsWith('end')) expect(exitCode).toBe(4);
	else expect(signal || exitCode).not.toBe(0);
	await agent.nc.flush();
	expect(agent.answers).toEqual([]);
});

test('the terminal is asked when stdin carried the prompt, and waiting is not idling', async () => {
	const server = await startServer();
	const agent = await mockAgent(server);
	const args = [process.execPath, cliPath, 'prompt', 'mock/alice/main', '--idle-timeout', '0.5', '-s', server.url];
	const terminal = startConsole({command: ['/bin/sh', '-c', 'echo hi | "$@"', 'sh'], args});
	const request = await agent.nextRequest();
	const {answers} = request.query('Delete *all*?');
	await letPass(1200);
	request.status('later');
	await terminal.waitFor('status: later');
	terminal.type('no\r');
	request.end(`got ${await until(() => answers[0])}`);
	expect((await terminal.exited).exitCode).toBe(0);
	expect(terminal.screen()).toContain('got no');
	expect(agent.payloads()).toEqual(['hi']);
});
