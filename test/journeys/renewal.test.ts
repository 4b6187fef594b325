import {copyFileSync} from 'node:fs';
import {test} from 'vitest';
import {startHostingConsole} from '../support/hosting-console.js';
import {startOperatorServer} from '../support/secure-servers.js';
import {letPass} from '../support/wait.js';

test('a hosting console names expired creds, and carries on once they are renewed', async () => {
	const {server, issue} = await startOperatorServer();
	const {creds} = await issue({exp: Math.floor(Date.now() / 1000) + 8});
	const ui = await startHostingConsole(server, ['--creds', creds]);
	await ui.waitFor('JWT has expired');
	// The pause lets a reconnect be refused too.
	await letPass(2000);
	copyFileSync((await issue()).creds, creds);
	await ui.waitFor('· connected');
	await ui.waitForGone('JWT has expired');
});
