import {readdirSync, readFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {ask, openChat} from '../support/chat.js';
import {temporaryFolder} from '../support/cleanup.js';
import {command, send, stored} from '../support/console.js';
import {jetstream, keeping} from '../support/keeping.js';
import {mockAgent} from '../support/mock-agent.js';
import {startProxy, startServer} from '../support/nats.js';
import {until} from '../support/wait.js';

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
