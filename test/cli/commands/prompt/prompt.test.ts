import {readdirSync, readFileSync, truncateSync} from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {temporaryFolder} from '../../../support/cleanup.js';
import {cliOn, hostile, jsonLines, liveControl} from '../../../support/cli.js';
import {mockAgent} from '../../../support/mock-agent.js';
import {startProxy, startServer} from '../../../support/nats.js';
import {cliPath, spawnCli, startConsole} from '../../../support/pty.js';
import {newUser, startLimitedServer, temporaryFile} from '../../../support/secure-servers.js';

const prompt = ['prompt', 'mock/alice/main'];

test('a piped reply is exact and whole, and the rest goes to stderr, inert', async () => {
	const server = await startServer();
	const cli = cliOn(server);
	const big = 'x'.repeat(900_000);
	await mockAgent(server, {
		onRequest(request) {
			request.status(hostile);
			for (const text of [request.payload, hostile, '\ud83d', '\ude00', big]) request.text(text);
			request.end();
		},
	});
	const {code, stdout, stderr} = await cli.run([...prompt, '007']);
	expect([code, stdout === `007${hostile}😀${big}`]).toEqual([0, true]);
	expect(stderr).toContain('status: ␛]52');
	expect(stderr).not.toMatch(liveControl);
});

test('a full address is looked up directly, and by discovery where its status may not be asked', async () => {
	const {server, asLimited} = await startLimitedServer('publish: {deny: "agents.status.>"}');
	const mock = await mockAgent(server, {onRequest: request => request.end('hello')});
	expect(await cliOn(server).run([...prompt, 'hi'])).toMatchObject({code: 0, stdout: 'hello', stderr: ''});
	expect(mock.asked.lookups).toHaveLength(1);
	const denied = await cliOn(server).run([...prompt, 'hi', ...asLimited]);
	expect(denied).toMatchObject({code: 0, stdout: 'hello', stderr: ''});
	expect(mock.asked.lookups).toHaveLength(1);
});

test('in one log, a note starts a line of its own', async () => {
	const server = await startServer();
	await mockAgent(server, {
		onRequest(request) {
			request.text('half a line');
			request.status('working');
			request.end();
		},
	});
	const log = path.join(temporaryFolder(), 'log');
	const command = ['sh', '-c', `"$@" >${log} 2>&1`, 'sh', process.execPath, cliPath];
	await startConsole({command, args: [...prompt, 'hi', '-s', server.url]}).exited;
	expect(readFileSync(log, 'utf8')).toBe('half a line\nstatus: working\n');
});

test('on a terminal a reply is inert and hides seeds, however it is split', async () => {
	const server = await startServer();
	const cli = cliOn(server);
	const {seed} = newUser();
	await mockAgent(server, {
		onRequest(request) {
			for (const character of `${hostile} ${seed} YES`) request.text(character);
			request.end();
		},
	});
	const terminal = cli.terminal([...prompt, 'hi']);
	await terminal.exited;
	expect(terminal.raw()).toMatch(/‹NKEY seed hidden› YES\r\n$/);
	expect(terminal.raw().trimEnd()).not.toMatch(liveControl);
});

test('a target is an address, a subject or a filter with one match', async () => {
	const server = await startServer();
	const cli = cliOn(server);
	await mockAgent(server, {
		agent: 'claude-code',
		subjectToken: 'cc',
		name: 'api',
		onRequest: request => request.end('api'),
	});
	await mockAgent(server, {
		agent: 'claude-code',
		subjectToken: 'cc',
		name: 'api-old',
		onRequest: request => request.end('old'),
	});
	const targets = ['cc/alice/api', 'agents.prompt.cc.alice.api', 'OLD', 'alice', 'cc/alice/ap'];
	const results = await Promise.all(targets.map(target => cli.run(['prompt', target, 'hi'])));
	expect(results.map(({code, stdout}) => `${code}${stdout}`)).toEqual(['0api', '0api', '0old', '2', '3']);
	expect(results[3]?.stderr).toContain('\n  claude-code/alice/api\n  claude-code/alice/api-old\n');
});

test('stdin is the prompt, if it is text that fits', async () => {
	const server = await startServer();
	const cli = cliOn(server);
	const agent = await mockAgent(server, {promptMetadata: {max_payload: '1KB'}, onRequest: request => request.end()});
	const endless = cli.spawn(prompt);
	endless.child.stdin.write('x'.repeat(2000));
	const inputs = ['\ufeffa\n\r\n', '\n', Buffer.from([0xff])];
	const results = await Promise.all([...inputs.map(input => cli.run(prompt, {input})), endless.exited]);
	expect(results.map(({code}) => code)).toEqual([0, 2, 2, 2]);
	expect(agent.payloads()).toEqual(['a\n']);
});

test('files are checked before they are sent, and saved only on request', async () => {
	const server = await startServer();
	const cli = cliOn(server);
	const agent = await mockAgent(server, {
		promptMetadata: {max_payload: undefined, attachments_ok: undefined},
		onRequest(request) {
			const attachments = [{...JSON.parse(request.payload).attachments[0], filename: '../\x1b[2J.txt'}];
			request.chunk('response', {text: 'here', attachments});
			request.end();
		},
	});
	await mockAgent(server, {name: 'plain', promptMetadata: {attachments_ok: 'false'}});
	const [file, huge, cwd] = [temporaryFile('content'), temporaryFile(''), temporaryFolder()];
	truncateSync(huge, 8 * 1024 ** 3);
	const [listed, saved, ...refused] = await Promise.all([
		cli.run([...prompt, 'hi', '--attach', file], {cwd}),
		cli.run([...prompt, 'hi', '--attach', file, '--save-to', 'out'], {cwd}),
		cli.run([...prompt, 'hi', '--attach', huge]),
		cli.run([...prompt, 'hi', '--save-to', file]),
		cli.run(['prompt', 'mock/alice/plain', 'hi', '--attach', file]),
	]);
	expect(listed.stderr).toContain('file: ../␛[2J.txt (7 B), not saved');
	expect(saved).toMatchObject({code: 0, stdout: 'here'});
	expect(readdirSync(cwd)).toEqual(['out']);
	expect(readFileSync(path.join(cwd, 'out/_[2J.txt'), 'utf8')).toBe('content');
	expect([...refused.map(({code}) => code), agent.requests.length]).toEqual([2, 2, 2, 2]);
});

test('--json ends with the outcome, whatever it is', async () => {
	const server = await startServer();
	const cli = cliOn(server);
	await mockAgent(server, {
		onRequest(request) {
			request.text(hostile);
			if (request.payload === 'fail') request.error(429, 'failed', JSON.stringify({message: hostile}));
			if (request.payload === 'ok') request.end();
		},
	});
	const deaf = await mockAgent(server, {name: 'deaf'});
	await deaf.stopServing();
	const lines = [
		['ok'],
		['fail'],
		['ok', '--expect=yes', '--unverified'],
		['stall', '--idle-timeout=0.2'],
		['ok', '--attach=.'],
	];
	const all = [...lines.map(args => [...prompt, ...args]), ['prompt', 'mock/alice/deaf', 'hi']];
	const results = await Promise.all(all.map(args => cli.run([...args, '--json'])));
	const ends = results.map(({stdout}) => jsonLines(stdout).at(-1));
	expect(results.map(({code}) => code)).toEqual([0, 1, 1, 4, 2, 3]);
	expect(ends.map(({exitCode}) => exitCode)).toEqual([0, 1, 1, 4, 2, 3]);
	expect(ends.map(({outcome}) => outcome).join()).toBe('complete,error,mismatch,incomplete,invalid,unreachable');
	expect(jsonLines(results[1]?.stdout ?? '')).toMatchObject([{type: 'response', text: hostile}, {code: 429}]);
	for (const {stdout, stderr} of results) expect(stdout + stderr).not.toMatch(liveControl);
});

test('a gate passes only on the whole reply, read or not', async () => {
	const server = await startServer();
	const cli = cliOn(server);
	await mockAgent(server, {
		onRequest(request) {
			for (const part of request.payload.split('|')) {
				if (part === 'junk') request.raw('{');
				else if (part === 'end') request.end();
				else request.text(part);
			}
		},
	});
	async function unread(reply: string, ...flags: string[]) {
		const {child, exited} = cli.spawn([...prompt, reply, ...flags]);
		child.stdout.destroy();
		return exited;
	}

	const replies = [' Y|eS|\n |end', 'yes|  |, but no|end', 'end', 'yes|junk|end', 'no, and more'];
	const [stalled, ungated, ...results] = await Promise.all([
		unread('yes', '--expect=yes', '--unverified', '--idle-timeout=0.3'),
		unread('more to come'),
		...replies.map(reply => unread(reply, '--expect=yes', '--unverified')),
	]);
	expect([stalled, ...results].map(({code}) => code)).toEqual([4, 0, 1, 1, 4, 1]);
	expect(ungated).toMatchObject({code: 0, stderr: ''});
});

test('an agent that dies at once is reported long before the idle timeout', async () => {
	const server = await startServer();
	const cli = cliOn(server);
	const agent = await mockAgent(server, {
		onRequest(request) {
			request.text('half');
			return agent.nc.drain();
		},
	});
	const result = await cli.run([...prompt, 'hi']);
	expect(result).toMatchObject({code: 4, stdout: 'half', stderr: expect.stringContaining('went offline')});
});

test('a reply that crosses a disconnect is incomplete, even with its terminator', async () => {
	const server = await startServer();
	const proxy = await startProxy(server.port);
	const agent = await mockAgent(server, {onRequest: request => request.text('yes')});
	const program = spawnCli([...prompt, 'hi', '--expect', 'yes', '--unverified', '-s', proxy.url]);
	await expect.poll(program.stdout).toBe('yes');
	proxy.cut();
	await expect.poll(program.stderr).toContain('broke here');
	proxy.mend();
	const endAgain = () => agent.requests[0]?.end() ?? program.child.exitCode;
	await expect.poll(endAgain).toBe(4);
	expect((await program.exited).stderr).toContain('may be missing');
});
