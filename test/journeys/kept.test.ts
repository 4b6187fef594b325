import {readdirSync, readFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {servingAgent} from '../cli/commands/serve/coding-agents/support.js';
import {ask, openChat} from '../support/chat.js';
import {temporaryFolder} from '../support/cleanup.js';
import {command, consoleOn, send, stored} from '../support/console.js';
import {jetstream, keeping, limitedAccount} from '../support/keeping.js';
import {mockAgent} from '../support/mock-agent.js';
import {startProxy, startServer} from '../support/nats.js';
import {newUser} from '../support/secure-servers.js';
import {letPass, until} from '../support/wait.js';

async function setUp() {
	const server = await startServer(jetstream());
	const [agent, proxy] = [await mockAgent(server), await startProxy(server.port)];
	const me = await keeping(proxy.url);
	return {agent, proxy, me, open: () => openChat(proxy, agent, {env: me.env, rows: 40})};
}

async function exported(ui) {
	const folder = temporaryFolder();
	await command(ui, `export ${folder}`);
	await ui.waitFor('Exported to');
	return readFileSync(`${folder}/${readdirSync(folder)[0]}`, 'utf8');
}

const lines = (from, to) => Array.from({length: to - from}, (_, index) => `line ${from + index} ${'.'.repeat(90)}\n`);

test.concurrent.each(['SIGKILL', 'SIGTERM'])(
	'after %s mid-reply, the next console completes the transcript once',
	async signal => {
		const {agent, me, open} = await setUp();
		const first = await open();
		const request = await ask(first, agent, 'the long job');
		const early = request.query('First?');
		await first.waitFor('1 waiting');
		first.press('ctrl+o');
		send(first, 'go on');
		await until(() => early.answers.length > 0);
		for (const line of lines(0, 2000)) request.text(line);
		request.status('halfway');
		await until(() => stored(me.env.HOME).includes('halfway'));
		first.signal(signal);
		await first.exited;

		for (const line of lines(2000, 4000)) request.text(line);
		const late = request.query('Second?');
		const second = await open();
		await second.waitFor(/1 waiting.*Second\?/s);
		second.press('ctrl+o');
		send(second, 'yes');
		await until(() => late.answers.length > 0);
		request.end('The conclusion.');
		await second.waitFor(/The conclusion\..*took/s);
		const live = await exported(second);
		second.signal('SIGTERM');
		await second.exited;

		const reopened = await exported(await open());
		expect(reopened).toBe(live);
		expect(live.match(/^line \d+ \.+\n/gm)).toEqual(lines(0, 4000));
		expect(live.match(/the long job|First\?|go on|halfway|Second\?|^yes|The conclusion|incomplete|expired/gm)).toEqual([
			'the long job',
			'First?',
			'go on',
			'halfway',
			'Second?',
			'yes',
			'The conclusion',
		]);
		expect([agent.requests.length, early.answers]).toEqual([1, ['go on']]);
	},
);

test.concurrent('a reply that crosses an outage is complete, although its agent has left since', async () => {
	const {agent, proxy, open} = await setUp();
	const ui = await open();
	const request = await ask(ui, agent);
	request.text('one ');
	await ui.waitFor('one');
	proxy.cut();
	await ui.waitFor('catching up');
	request.end('two');
	await agent.nc.flush();
	await agent.kill();
	proxy.mend();
	await ui.waitFor(/one two.*took/s);
	expect(ui.screen()).not.toMatch(/incomplete|stalled/);
});

test.concurrent('a half-typed answer outlives the console too', async () => {
	const {agent, open} = await setUp();
	const first = await open();
	(await ask(first, agent)).query('Which?');
	await first.waitFor('1 waiting');
	first.press('ctrl+o');
	first.type('the second one');
	await first.waitFor('answer> the second one');
	first.signal('SIGHUP');
	await first.exited;
	await (await open()).waitFor(/1 waiting.*> the second one/s);
});

test.concurrent('a call whose stream has gone stays incomplete, and the console says why', async () => {
	const {agent, me, open} = await setUp();
	const first = await open();
	(await ask(first, agent)).text('so far');
	await first.waitFor('so far');
	first.press('escape', 'q');
	await first.exited;
	await me.run('keep', 'off', '--yes');
	await (await open()).waitFor(/cannot be completed.*so far.*incomplete/s);
});

test.concurrent('a reply that is taken up is timed by the stream, and not by when it was read', async () => {
	const {agent, open} = await setUp();
	const first = await open();
	const askedAt = performance.now();
	const request = await ask(first, agent);
	first.signal('SIGTERM');
	await first.exited;
	request.end('done');
	await agent.nc.flush();
	const atMostMs = performance.now() - askedAt;
	await letPass(2000);
	const second = await open();
	await second.waitFor(/done.*took/s);
	const [, amount, unit] = /took ([\d.]+) ?(m?s)/.exec(second.screen());
	expect(amount * (unit === 's' ? 1000 : 1)).toBeLessThan(atMostMs + 200);
});

test.concurrent.each(['kept', 'not kept'])('a second console shows a question of a %s call as waiting', async kind => {
	const {agent, me, open} = await setUp();
	if (kind === 'not kept') await me.run('keep', 'off', '--yes');
	const first = await open();
	const request = await ask(first, agent);
	const query = request.query('Which?');
	await until(() => stored(me.env.HOME).includes('Which?'));
	const second = await open();
	await second.waitFor(/asks · waiting.*open in another console/s);
	first.press('ctrl+o');
	send(first, 'this one');
	await until(() => query.answers.length > 0);
	request.end('The end.');
	await second.waitFor(/this one.*The end\..*took/s);
	expect(second.screen()).not.toMatch(/expired|incomplete|another console/);
});

test.concurrent('a console takes up the call of one that is killed after it has started', async () => {
	const {agent, me, open} = await setUp();
	const first = await open();
	const request = await ask(first, agent);
	request.text('one ');
	await until(() => stored(me.env.HOME).includes('one '));
	const second = await open();
	await second.waitFor('open in another console');
	first.signal('SIGKILL');
	request.end('two');
	await second.waitFor(/one two.*took/s);
	expect(second.screen()).not.toContain('incomplete');
});

test.concurrent('more open calls than the account has consumers are all taken up', async () => {
	const server = await startServer(limitedAccount('max_consumers: 5'));
	const {env} = await keeping(server.url);
	const requests = [];
	for (let number = 0; number < 8; number++) {
		await mockAgent(server, {name: `w${number}`, onRequest: request => requests.push(request)});
	}

	const first = consoleOn(server, [], {env});
	await first.waitFor('8 online');
	send(first, 'abstatus?');
	await first.waitFor('Send this prompt to 8 agents?');
	first.type('y');
	await until(() => requests.length === 8);
	first.signal('SIGTERM');
	await first.exited;
	for (const request of requests) request.query('Which?');
	await consoleOn(server, [], {env}).waitFor('8 waiting');
	for (const request of requests) request.end('The end.');
	await until(() => stored(env.HOME).match(/"outcome":"complete"/g)?.length === 8);
});

test.concurrent('the same login on another machine takes up an open call, and answers its question', async () => {
	const server = await startServer(jetstream());
	const agent = await mockAgent(server);
	const [office, home] = [await keeping(server.url), await keeping(server.url)];
	(await office.detach(agent)).request.end('Over already.');
	const {request} = await office.detach(agent);
	request.text('So far. ');
	const query = request.query('Which?');
	const first = await openChat(server, agent, {env: home.env});
	await first.waitFor(/1 waiting.*the long job.*So far.*Which\?/s);
	first.press('ctrl+o');
	send(first, 'this one');
	await first.waitFor('→ this one');
	expect(query.answers).toEqual(['this one']);
	first.signal('SIGTERM');
	await first.exited;

	const second = await openChat(server, agent, {env: home.env});
	request.end('The end.');
	await second.waitFor(/The end\..*took/s);
	expect((await exported(second)).match(/the long job|So far|this one|Over already|incomplete/g)).toEqual([
		'the long job',
		'So far',
		'this one',
	]);
});

test.concurrent('with keeping off, quitting in the middle of a reply says what keep on would give', async () => {
	const server = await startServer();
	const agent = await mockAgent(server);
	const ui = await openChat(server, agent);
	await ask(ui, agent);
	send(ui, '/quit');
	await ui.waitFor(/cut off.*keep\s+on/s);
});

test.concurrent('another machine answers for the first, which sees that, and goes on in its conversation', async () => {
	const {user, nkey} = newUser();
	const users = `no_auth_user: free\nauthorization {users: [{user: free}, {nkey: ${user}}]}`;
	const server = await startServer(`${jetstream()}\n${users}`);
	const {agent} = await servingAgent({server});
	const args = ['--nkey', nkey];
	const open = async () => openChat(server, agent, {args, env: (await keeping(server.url, {login: args})).env});
	const office = await open();
	send(office, 'session.memory.word = "kept"; say("chose " + await touch("made"))');
	await office.waitFor('1 waiting');
	const home = await open();
	await home.waitFor('1 waiting');
	home.press('ctrl+o');
	send(home, 'yes');
	for (const ui of [office, home]) {
		await ui.waitFor(/chose allow_once.*(?:took|incomplete)/s);
		expect(ui.screen()).not.toMatch(/incomplete|expired/);
	}

	send(home, 'say(session.memory.word.toUpperCase())');
	await home.waitFor('KEPT');
});
