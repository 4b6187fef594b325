import {expect, test} from 'vitest';
import {clickOn, command, consoleOn, send} from '../support/console.js';
import {host} from '../support/host.js';
import {mockAgent} from '../support/mock-agent.js';
import {startServer} from '../support/nats.js';
import {reservePort} from '../support/ports.js';
import {connectWith, startNkeyServer} from '../support/secure-servers.js';

const rowsOf = ui => ui.lines().flatMap(line => /^│[ ›+][●◐○◌?] (\S+)/.exec(line)?.[1] ?? []);

test('agents come, go late, go offline and keep their row', async () => {
	const server = await startServer();
	const ui = consoleOn(server);
	await ui.waitFor('No agents answered');
	const agent = await mockAgent(server, {intervalSeconds: 1, pings: false});
	await ui.waitFor('1 online');
	await agent.kill();
	await ui.waitFor('1 late');
	await ui.waitFor(/○ mock\/alice\/main +offline/);
	ui.type('L');
	await ui.waitFor(/mock\/alice\/main joined.*mock\/alice\/main left/s);
	ui.press('escape');
	ui.type('X');
	await ui.waitFor('Cleared 1 row');
	expect(rowsOf(ui)).toEqual([]);
});

test('a selected agent shows offline within seconds, whatever its interval', async () => {
	const server = await startServer();
	const agent = await mockAgent(server, {intervalSeconds: 3600});
	const ui = consoleOn(server);
	await ui.waitFor('1 online');
	ui.type('p');
	await ui.waitFor(/Ping mock\/alice\/main: [\d.]+ ms/);
	await agent.kill();
	await ui.waitFor('1 offline');
	expect(ui.screen()).not.toContain('online');
});

test('filters, sorts, groups instances and flags another protocol version', async () => {
	const server = await startServer();
	await mockAgent(server, {
		agent: 'claude-code',
		subjectToken: 'cc',
		owner: 'zed',
		name: 'w10',
		description: 'Tidies up',
	});
	for (const _ of [1, 2]) await mockAgent(server, {agent: 'claude-code', subjectToken: 'cc', owner: 'zed', name: 'w2'});
	await mockAgent(server, {agent: 'old', metadata: {protocol_version: '0.2'}});
	const ui = consoleOn(server);
	await ui.waitFor('3 online');
	await ui.waitFor('claude-code/zed/w2 ×2');
	expect(rowsOf(ui)).toEqual(['claude-code/zed/w2', 'claude-code/zed/w10', 'old/alice/main']);
	expect(ui.screen()).toMatch(/old\/alice\/main +v0\.2/);

	ui.type('s');
	await expect.poll(() => rowsOf(ui)[0]).toBe('old/alice/main');
	send(ui, '/cc w10');
	await expect.poll(() => rowsOf(ui)).toEqual(['claude-code/zed/w10']);
	ui.type('d');
	await ui.waitFor(/description +Tidies up/);
	expect(ui.screen()).toContain('agents.prompt.cc.zed.w10');
	ui.press('escape', 'escape');
	await expect.poll(() => rowsOf(ui)).toHaveLength(3);

	clickOn(ui, 'old/alice/main');
	await ui.waitFor('protocol 0.2');
});

test('with no server it says what it tried, and connects once there is one', async () => {
	const port = await reservePort();
	const ui = consoleOn({url: `127.0.0.1:${port}`});
	await ui.waitFor('reconnecting');
	expect(ui.screen()).toContain(`127.0.0.1:${port}`);
	expect(ui.screen()).toContain('agent-console demo');
	await mockAgent(await startServer(undefined, {port}));
	await ui.waitFor('1 online');
	ui.type('q');
	expect((await ui.exited).exitCode).toBe(0);
});

test('a denied subscription does not look like an empty fleet', async () => {
	const {server, alice} = await startNkeyServer({permissions: 'subscribe: {deny: ["agents.>"]}'});
	const ui = consoleOn(server, ['--nkey', alice.nkey]);
	await ui.waitFor('may not subscribe to agents.hb');
	expect(ui.screen()).toContain('not permitted to see the fleet');
});

test('shows each registration’s trust, and flags an address whose keys differ or change', async () => {
	const {server, alice, bob} = await startNkeyServer();
	const hostAs = async user => {
		const nc = await connectWith({server: server.url, nkey: user.nkey});
		return host(nc, {agent: 'a', owner: 'o', name: 'n', identity: nc.identity, heartbeatSeconds: 1});
	};

	const first = await hostAs(alice);
	const ui = consoleOn(server, ['--nkey', alice.nkey]);
	await ui.waitFor(/a\/o\/n +online.* verified/);
	await hostAs(bob);
	await ui.waitFor('keys differ');
	await first.service.stop();
	await ui.waitFor('key changed');
	ui.type('d');
	await ui.waitFor(bob.user);
	expect(ui.screen()).toContain('beats verified');
});

test('a broadcast is confirmed with its count, and its questions wait like any other', async () => {
	const server = await startServer();
	const requests = [];
	for (let number = 0; number < 10; number++) {
		await mockAgent(server, {name: `w${number}`, onRequest: request => requests.push(request)});
	}

	const outsider = await mockAgent(server, {agent: 'other'});
	const ui = consoleOn(server, [], {rows: 40});
	await ui.waitFor('11 online');
	send(ui, '/mock');
	await ui.waitForGone('other/alice');
	send(ui, 'abstatus?');
	await ui.waitFor('Send this prompt to 10 agents?');
	ui.type('y');
	await ui.waitFor('10 prompted');
	await expect.poll(() => requests.length).toBe(10);

	requests[0].text('first\nall good');
	requests[0].end();
	requests[1].error(500, 'broke');
	const query = requests[2].query('May I?');
	for (const text of ['all good', 'error 500: broke', '1 waiting ^O']) await ui.waitFor(text);
	ui.press('ctrl+o');
	send(ui, 'yes');
	await expect.poll(() => query.answers).toEqual(['yes']);
	expect(new Set(requests.map(({payload}) => payload))).toEqual(new Set(['status?']));
	expect(outsider.requests).toEqual([]);

	await command(ui, 'needs-me');
	await expect.poll(() => rowsOf(ui)).toHaveLength(2);
	expect(ui.screen()).toMatch(/unread|failed/);
});

test('agents that ask, hang or stay silent hold up nobody else’s prompt', async () => {
	const server = await startServer();
	const requests = [];
	const habits = [request => request.query('May I?'), request => request.status('ack'), () => {}];
	for (let number = 0; number < 70; number++) {
		const onRequest = request => requests.push(request) && habits[number % 3](request);
		await mockAgent(server, {name: `w${number}`, onRequest});
	}

	const ui = consoleOn(server);
	await ui.waitFor('70 online');
	send(ui, 'abstatus?');
	await ui.waitFor('Send this prompt to 70 agents?');
	ui.type('y');
	await ui.waitFor('24 waiting · 23 no output yet · 23 prompted');
	await expect.poll(() => requests.length).toBe(70);
	expect(new Set(requests.map(({subject}) => subject)).size).toBe(70);
});

test('a controller spawns, lists and stops sessions on the subjects that it advertises', async () => {
	const server = await startServer();
	const endpoints = ['spawn', 'list', 'stop'].map(name => ({name, subject: `elsewhere.${name}`}));
	const controller = await mockAgent(server, {name: 'control', metadata: {role: 'controller'}, endpoints});
	const ui = consoleOn(server);
	await ui.waitFor('1 online');

	await command(ui, 'spawn /srv/my app max_turns=5 allowed_tools=Read,Grep');
	const spawn = await controller.nextRequest();
	expect(JSON.parse(spawn.payload)).toEqual({cwd: '/srv/my app', max_turns: 5, allowed_tools: ['Read', 'Grep']});
	const child = await mockAgent(server, {name: 'sess-1'});
	const session = {session_id: 'sess-1', subject: child.promptSubject, cwd: '/srv/my app'};
	spawn.raw(JSON.stringify(session));
	await ui.waitFor('Spawned sess-1');
	send(ui, 'hello');
	expect((await child.nextRequest()).payload).toBe('hello');

	await command(ui, 'stop');
	(await controller.nextRequest()).raw(JSON.stringify({sessions: [session]}));
	await ui.waitFor(/sess-1 +\/srv\/my app/);
	ui.press('enter');
	await ui.waitFor('Stop session sess-1');
	expect(controller.requests).toHaveLength(2);
	ui.type('y');
	const stop = await controller.nextRequest();
	expect([stop.subject, stop.payload]).toEqual(['elsewhere.stop', '{"session_id":"sess-1"}']);
	stop.error(404, 'unknown session');
	await ui.waitFor('error 404: unknown session');
});

test('a broadcast that reaches nobody returns to the draft', async () => {
	const server = await startServer();
	await mockAgent(server, {promptMetadata: {min_sender_trust: 'signed'}});
	const ui = consoleOn(server);
	await ui.waitFor('1 online');
	ui.press('a', 'b');
	send(ui, 'to everyone');
	await ui.waitFor('Send this prompt');
	ui.press('y');
	await ui.waitFor(/1 not sent.*> to everyone/s);
});
