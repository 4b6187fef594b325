import {readdirSync} from 'node:fs';
import {expect, test} from 'vitest';
import {temporaryFolder} from '../support/cleanup.js';
import {command, send} from '../support/console.js';
import {processesAt} from '../support/processes.js';
import {runCli, startConsole} from '../support/pty.js';
import {deliberately} from './tasks/support.js';

test('the demo tells its story on its own server, ignores the user’s settings and leaves nothing behind', async () => {
	const temporary = temporaryFolder();
	const env = {TMPDIR: temporary, NATS_CONTEXT: 'missing', NATS_CREDS: '/missing.creds'};
	const ui = startConsole({args: ['demo'], env, cols: 120});
	await ui.waitFor('Press Ctrl+O');
	await ui.waitFor('1 waiting');
	expect(ui.screen()).not.toMatch(/api\/scripted|extensions|endpoints/);
	ui.press('ctrl+o');
	await ui.waitFor('+  requests_per_minute: 200');
	send(ui, 'yes');
	await ui.waitFor('● api/scripted/release-2');
	await ui.waitFor('$ agent-console verify receipt.json');
	await ui.waitFor('review and merge a task?');
	ui.press('ctrl+o');
	send(ui, 'no');
	await ui.waitFor(/first token .* took/);

	await command(ui, 'whoami');
	await ui.waitFor(/127\.0\.0\.1:\d+/);
	const [address] = /127\.0\.0\.1:\d+/.exec(ui.screen());
	ui.press('escape', 'ctrl+c');
	expect((await ui.exited).exitCode).toBe(0);
	expect([...readdirSync(temporary), ...readdirSync(ui.home)]).toEqual([]);
	expect((await runCli(['list', '-s', address])).code).toBe(3);
});

test('the demo goes on to a task, which is reviewed and merged, and leaves nothing behind', async () => {
	const temporary = temporaryFolder();
	const ui = startConsole({args: ['demo'], env: {TMPDIR: temporary}, cols: 80, rows: 24});
	for (const question of ['1 waiting', 'Go on to coding agents']) {
		await ui.waitFor(question);
		ui.press('ctrl+o');
		send(ui, 'yes');
	}

	await ui.waitFor(/Type \/diff.*took/s);
	await command(ui, 'diff');
	await ui.waitFor('item.price * (item.quantity ?? 1)');
	ui.type('m');
	await ui.waitFor('Merge into main?');
	await deliberately(ui, 'y');
	await ui.waitFor('Remove this task and its 1 rival?');
	ui.type('y');
	await ui.waitFor('That is the tour');
	ui.press('ctrl+c');
	expect((await ui.exited).exitCode).toBe(0);
	expect([...readdirSync(temporary), ...readdirSync(ui.home), ...processesAt(ui.home)]).toEqual([]);
});
