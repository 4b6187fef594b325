import {readdirSync, readFileSync, truncateSync} from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {temporaryFolder} from '../support/cleanup.js';
import {startProxy} from '../support/nats.js';
import {cliPath, spawnCli, startConsole} from '../support/pty.js';
import {newUser, temporaryFile} from '../support/secure-servers.js';
import {hostile, jsonLines, obeyed, startBus, type Turn} from './support.js';

const echo = ['prompt', 'echo/me/one'];

test('a piped reply is exact and whole, and the rest goes to stderr, inert', async () => {
	const bus = await startBus();
	const big = 'x'.repeat(900_000);
	await bus.agent(turn => {
		turn.send('status', hostile);
		for (const text of [turn.text, hostile, '\ud83d', '\ude00', big]) turn.say(text);
		turn.end();
	});
	const {code, stdout, stderr} = await bus.run([...echo, '007']);
	expect([code, stdout === `007${hostile}😀${big}`]).toEqual([0, true]);
	expect(stderr).toContain('status: ␛]52');
	expect(stderr).not.toMatch(obeyed);
});

test('in one log, a note starts a line of its own', async () => {
	const bus = await startBus();
	await bus.agent(turn => {
		turn.say('half a line');
		turn.send('status', 'working');
		turn.end();
	});
	const log = path.join(temporaryFolder(), 'log');
	const command = ['sh', '-c', `"$@" >${log} 2>&1`, 'sh', process.execPath, cliPath];
	await startConsole({command, args: [...echo, 'hi', '-s', bus.url]}).exited;
	expect(readFileSync(log, 'utf8')).toBe('half a line\nstatus: working\n');
});

test('on a terminal a reply is inert and hides seeds, however it is split', async () => {
	const bus = await startBus();
	const {seed} = newUser();
	await bus.agent(turn => {
		for (const character of `${hostile} ${seed} YES`) turn.say(character);
		turn.end();
	});
	const terminal = bus.terminal([...echo, 'hi']);
	await terminal.exited;
	expect(terminal.raw()).toMatch(/‹NKEY seed hidden› YES\r\n$/);
	expect(terminal.raw().trimEnd()).not.toMatch(obeyed);
});

test('a target is an address, a subject or a filter with one match', async () => {
	const bus = await startBus();
	await bus.agent(turn => turn.end('api'), {address: 'claude-code/alice/api', token: 'cc'});
	await bus.agent(turn => turn.end('old'), {address: 'claude-code/alice/api-old', token: 'cc'});
	const targets = ['cc/alice/api', 'agents.prompt.cc.alice.api', 'OLD', 'alice', 'cc/alice/ap'];
	const results = await Promise.all(targets.map(target => bus.run(['prompt', target, 'hi'])));
	expect(results.map(({code, stdout}) => `${code}${stdout}`)).toEqual(['0api', '0api', '0old', '2', '3']);
	expect(results[3]?.stderr).toContain('\n  claude-code/alice/api\n  claude-code/alice/api-old\n');
});

test('stdin is the prompt, if it is text that fits', async () => {
	const bus = await startBus();
	const agent = await bus.agent(undefined, {limits: {max_payload: '1KB'}});
	const endless = bus.spawn(echo);
	endless.child.stdin.write('x'.repeat(2000));
	const inputs = ['\ufeffa\n\r\n', '\n', Buffer.from([0xff])];
	const results = await Promise.all([...inputs.map(input => bus.run(echo, {input})), endless.exited]);
	expect(results.map(({code}) => code)).toEqual([0, 2, 2, 2]);
	expect(agent.prompts).toEqual(['a\n']);
});

test('files are checked before they are sent, and saved only on request', async () => {
	const bus = await startBus();
	const agent = await bus.agent(turn => {
		const attachments = [{...JSON.parse(turn.text).attachments[0], filename: '../\x1b[2J.txt'}];
		turn.send('response', {text: 'here', attachments});
		turn.end();
	});
	await bus.agent(undefined, {address: 'plain/me/one', limits: {attachments_ok: 'false'}});
	const [file, huge, cwd] = [temporaryFile('content'), temporaryFile(''), temporaryFolder()];
	truncateSync(huge, 8 * 1024 ** 3);
	const [listed, saved, ...refused] = await Promise.all([
		bus.run([...echo, 'hi', '--attach', file], {cwd}),
		bus.run([...echo, 'hi', '--attach', file, '--save-to', 'out'], {cwd}),
		bus.run([...echo, 'hi', '--attach', huge]),
		bus.run([...echo, 'hi', '--save-to', file]),
		bus.run(['prompt', 'plain/me/one', 'hi', '--attach', file]),
	]);
	expect(listed.stderr).toContain('file: ../␛[2J.txt (7 B), not saved');
	expect(saved).toMatchObject({code: 0, stdout: 'here'});
	expect(readdirSync(cwd)).toEqual(['out']);
	expect(readFileSync(path.join(cwd, 'out/_[2J.txt'), 'utf8')).toBe('content');
	expect([...refused.map(({code}) => code), agent.prompts.length]).toEqual([2, 2, 2, 2]);
});

test('--json ends with the outcome, whatever it is', async () => {
	const bus = await startBus();
	await bus.agent(turn => {
		turn.say(hostile);
		if (turn.text === 'fail') turn.fail(429, hostile);
		if (turn.text === 'ok') turn.end();
	});
	const deaf = await bus.agent(undefined, {address: 'deaf/me/one'});
	await deaf.endpoint.drain();
	const lines = [['ok'], ['fail'], ['ok', '--expect=yes'], ['stall', '--idle-timeout=0.2'], ['ok', '--attach=.']];
	const all = [...lines.map(args => [...echo, ...args]), ['prompt', 'deaf/me/one', 'hi']];
	const results = await Promise.all(all.map(args => bus.run([...args, '--json'])));
	const ends = results.map(({stdout}) => jsonLines(stdout).at(-1));
	expect(results.map(({code}) => code)).toEqual([0, 1, 1, 4, 2, 3]);
	expect(ends.map(({exitCode}) => exitCode)).toEqual([0, 1, 1, 4, 2, 3]);
	expect(ends.map(({outcome}) => outcome).join()).toBe('complete,error,mismatch,incomplete,invalid,unreachable');
	expect(jsonLines(results[1]?.stdout ?? '')).toMatchObject([{type: 'response', text: hostile}, {code: 429}]);
	for (const {stdout, stderr} of results) expect(stdout + stderr).not.toMatch(obeyed);
});

test('a gate passes only on the whole reply, read or not', async () => {
	const bus = await startBus();
	await bus.agent(turn => {
		for (const part of turn.text.split('|')) {
			if (part === 'junk') turn.request.respond('{');
			else if (part === 'end') turn.end();
			else turn.say(part);
		}
	});
	async function unread(reply: string, ...flags: string[]) {
		const {child, exited} = bus.spawn([...echo, reply, ...flags]);
		child.stdout.destroy();
		return exited;
	}

	const replies = [' Y|eS|\n |end', 'yes|  |, but no|end', 'end', 'yes|junk|end', 'no, and more'];
	const [stalled, ungated, ...results] = await Promise.all([
		unread('yes', '--expect=yes', '--idle-timeout=0.3'),
		unread('more to come'),
		...replies.map(reply => unread(reply, '--expect=yes')),
	]);
	expect([stalled, ...results].map(({code}) => code)).toEqual([4, 0, 1, 1, 4, 1]);
	expect(ungated).toMatchObject({code: 0, stderr: ''});
});

test('an agent that dies at once is reported long before the idle timeout', async () => {
	const bus = await startBus();
	const agent = await bus.agent(turn => {
		turn.say('half');
		return agent.nc.drain();
	});
	const result = await bus.run([...echo, 'hi']);
	expect(result).toMatchObject({code: 4, stdout: 'half', stderr: expect.stringContaining('went offline')});
});

test('a reply that crosses a disconnect is incomplete, even with its terminator', async () => {
	const bus = await startBus();
	const proxy = await startProxy(bus.server.port);
	const turns: Turn[] = [];
	await bus.agent(turn => turns.push(turn) && turn.say('yes'));
	const program = spawnCli([...echo, 'hi', '--expect', 'yes', '-s', proxy.url]);
	await expect.poll(program.stdout).toBe('yes');
	proxy.cut();
	await expect.poll(program.stderr).toContain('broke here');
	proxy.mend();
	const endAgain = () => turns[0]?.end() ?? program.child.exitCode;
	await expect.poll(endAgain).toBe(4);
	expect((await program.exited).stderr).toContain('may be missing');
});
