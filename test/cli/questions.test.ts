import {expect, test} from 'vitest';
import {cliPath, startConsole} from '../support/pty.js';
import {hostile, jsonLines, obeyed, startBus, type Turn} from './support.js';

const prompt = ['prompt', 'echo/me/one', 'hi'];
const asking = async (turn: Turn) => turn.end(`got ${await turn.ask('Delete *all*?')}`);

/** A prompt on a terminal, with the agent's side in the test's hands. */
async function startTurn() {
	const bus = await startBus();
	const turns: Turn[] = [];
	const agent = await bus.agent(turn => turns.push(turn));
	const terminal = bus.terminal(prompt);
	await expect.poll(() => turns).toHaveLength(1);
	return {agent, terminal, turn: turns[0] as Turn};
}

test('with no terminal, only --answer answers', async () => {
	const bus = await startBus();
	const agent = await bus.agent(async turn => turn.end(await turn.ask(hostile)));
	const [unanswered, answered] = await Promise.all([
		bus.run(prompt, {input: 'yes\n'}),
		bus.run([...prompt, '--answer', 'no', '--json']),
	]);
	expect(unanswered).toMatchObject({code: 4, stderr: expect.stringContaining('┃ ␛]52')});
	expect(answered).toMatchObject({code: 0, stderr: expect.stringContaining('Answer sent.')});
	expect(jsonLines(answered.stdout)).toContainEqual({type: 'answer', id: hostile, delivery: 'sent'});
	expect(unanswered.stderr + answered.stderr).not.toMatch(obeyed);
	expect(agent.answers).toEqual(['no']);
});

test('an answer that cannot arrive never ends in 0', async () => {
	const bus = await startBus();
	const turns: Turn[] = [];
	const agent = await bus.agent(turn => {
		if (turn.text === '_INBOX.nobody') turns.push(turn);
		turn.send('query', {id: 'q', reply_subject: turn.text, prompt: 'Go?'});
	});
	const answerOn = (subject: string) => bus.spawn(['prompt', 'echo/me/one', subject, '--answer', 'yes']);
	const [late, unsafe] = [answerOn('_INBOX.nobody'), answerOn('agents.prompt.echo.me.one')];
	await expect.poll(late.stderr).toContain('Answer not delivered');
	turns[0]?.end('done');
	expect(await late.exited).toMatchObject({code: 4, stdout: 'done'});
	expect((await unsafe.exited).code).toBe(4);
	expect(agent.prompts).not.toContain('yes');
});

test('type-ahead and empty lines answer nothing, and questions take turns while the reply flows', async () => {
	const {agent, terminal, turn} = await startTurn();
	terminal.type('yes\ryes, and');
	await terminal.waitFor('yes, and');
	const answers = Promise.all([turn.ask('First *one*?'), turn.ask('Second?')]);
	await terminal.waitFor(/┃ First \*one\*\?\nAnswer:/);
	terminal.type('\r');
	await terminal.waitFor(/Answer:\nAnswer:/);
	turn.say('still flowing');
	await terminal.waitFor(/still flowing\nAnswer:/);
	expect(terminal.screen()).not.toContain('Second?');
	terminal.type('no\ryes\r');
	await terminal.waitFor(/Second\?\nAnswer:/);
	terminal.type('nx\x7fever\r');
	await answers;
	turn.end();
	expect((await terminal.exited).exitCode).toBe(0);
	expect(agent.answers).toEqual(['no', 'never']);
});

test.each(['end of input', 'hang-up', 'interrupt', 'end of the reply'])('%s leaves a typed yes unsent', async how => {
	const {agent, terminal, turn} = await startTurn();
	void turn.ask('Go?');
	await terminal.waitFor('Answer:');
	terminal.type('yes');
	await terminal.waitFor('Answer: yes');
	if (how === 'hang-up') terminal.hangUp();
	else if (how === 'end of the reply') turn.end();
	else terminal.type(how === 'interrupt' ? '\x03' : '\x04\x04');
	const {exitCode, signal} = await terminal.exited;
	if (how.startsWith('end')) expect(exitCode).toBe(4);
	else expect(signal || exitCode).not.toBe(0);
	await agent.nc.flush();
	expect(agent.answers).toEqual([]);
});

test('the terminal is asked when stdin carried the prompt, and waiting is not idling', async () => {
	const bus = await startBus();
	const agent = await bus.agent(turn => {
		setTimeout(turn.send, 1200, 'status', 'later');
		return asking(turn);
	});
	const args = [process.execPath, cliPath, 'prompt', 'echo/me/one', '--idle-timeout', '0.5', '-s', bus.url];
	const terminal = startConsole({command: ['/bin/sh', '-c', 'echo hi | "$@"', 'sh'], args});
	await terminal.waitFor('status: later');
	terminal.type('no\r');
	expect((await terminal.exited).exitCode).toBe(0);
	expect(terminal.screen()).toContain('got no');
	expect(agent.prompts).toEqual(['hi']);
});
