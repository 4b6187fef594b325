import {readdirSync} from 'node:fs';
import {expect, test} from 'vitest';
import {temporaryFolder} from '../support/cleanup.js';
import {command, send} from '../support/console.js';
import {runCli, startConsole} from '../support/pty.js';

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
	await ui.waitFor(/first token .* took/);

	await command(ui, 'whoami');
	await ui.waitFor(/127\.0\.0\.1:\d+/);
	const [address] = /127\.0\.0\.1:\d+/.exec(ui.screen());
	ui.press('escape', 'ctrl+c');
	expect((await ui.exited).exitCode).toBe(0);
	expect([...readdirSync(temporary), ...readdirSync(ui.home)]).toEqual([]);
	expect((await runCli(['list', '-s', address])).code).toBe(3);
});
