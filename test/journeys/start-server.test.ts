import {readFileSync, realpathSync} from 'node:fs';
import {expect, test} from 'vitest';
import {temporaryFolder} from '../support/cleanup.js';
import {send} from '../support/console.js';
import {reservePort} from '../support/ports.js';
import {runCli, spawnCli, startConsole} from '../support/pty.js';
import {connectWith, newUser, temporaryFile} from '../support/secure-servers.js';
import {until} from '../support/wait.js';

const {AGENT_CONSOLE_NATS_SERVER} = process.env;

async function start(env) {
	const port = await reservePort();
	const server = spawnCli(['start-server', '--port', String(port)], {env: {...env, AGENT_CONSOLE_NATS_SERVER}});
	await until(() => /agent-console (?:host|whoami)/.test(server.stderr()));
	return {...server, url: `127.0.0.1:${port}`};
}

test('three commands take one person from nothing to approving from elsewhere', async () => {
	const [env, cwd] = [{HOME: temporaryFolder()}, realpathSync(temporaryFolder())];
	const server = await start(env);
	const install = /agent-console (hook .*)/.exec(server.stderr())[1].split(' ');
	expect(await runCli(install, {env, cwd})).toMatchObject({code: 0});
	const ui = startConsole({args: ['host'], env});
	await ui.waitFor('hosting human/');

	const {hooks} = JSON.parse(readFileSync(`${cwd}/.claude/settings.local.json`, 'utf8'));
	const event = {hook_event_name: 'PermissionRequest', cwd, tool_name: 'Bash', tool_input: {command: 'git push'}};
	const line = `${hooks.PermissionRequest[0].hooks[0].command} < ${temporaryFile(JSON.stringify(event))}`;
	const hook = startConsole({command: ['/bin/sh', '-c', line], env, cwd, cols: 300});
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	await ui.waitFor(/git push.*approve or reject/s);
	send(ui, 'yes');
	await hook.waitFor('"allow"');
	expect(server.stderr()).not.toContain('Violation');
	for (const stranger of [{}, {nkey: newUser().nkey}])
		await expect(connectWith({server: server.url, ...stranger})).rejects.toMatchObject({reason: 'login'});

	server.child.kill('SIGINT');
	await server.exited;
	const again = await start(env);
	expect(await runCli(['whoami'], {env})).toMatchObject({code: 0, stdout: expect.stringContaining(again.url)});
});

test("a team's key list is left as it is, and a port that is taken is named", async () => {
	const list = `alice ${newUser().user}\n`;
	const file = temporaryFile(list);
	const server = await start({HOME: temporaryFolder(), AGENT_CONSOLE_TRUSTED_KEYS: file});
	expect([readFileSync(file, 'utf8'), server.stderr()]).toEqual([list, expect.stringContaining('To save a login')]);
	const env = {AGENT_CONSOLE_TRUSTED_KEYS: file, AGENT_CONSOLE_NATS_SERVER};
	const second = await runCli(['start-server', '--port', server.url.split(':')[1]], {env});
	expect(second).toMatchObject({code: 3, stderr: expect.stringContaining('give --port')});
});
