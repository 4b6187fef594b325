import {rmSync} from 'node:fs';
import {expect, test} from 'vitest';
import {consoleOn, send} from '../support/console.js';
import {hostArgs} from '../support/hosting-console.js';
import {runCli} from '../support/pty.js';
import {temporaryFile} from '../support/secure-servers.js';
import {startTeam} from '../support/team.js';
import {until} from '../support/wait.js';

test('a decision that the disk refuses reads "not recorded" until it is written', async () => {
	const team = await startTeam();
	// Nothing can be written below a file, even by root.
	const env = {XDG_STATE_HOME: temporaryFile('')};
	const ui = consoleOn(team.server, [...hostArgs, '--signing-key', team.keys.alice.nkey], {env});
	await ui.waitFor('History cannot be saved');
	const gate = team.confirm('--from', 'alice');
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	await ui.waitFor('Deploy 42?');
	send(ui, 'yes');
	expect((await gate.exited).code).toBe(0);
	await ui.waitFor('not recorded');

	rmSync(env.XDG_STATE_HOME);
	await until(() => !/not recorded|History cannot/.test(ui.screen()));
	expect(JSON.parse((await runCli(['audit', '--json'], {env})).stdout)).toMatchObject([{decision: 'approve'}]);
});
