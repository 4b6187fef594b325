import {rmSync, writeFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {temporaryFolder} from '../../../../support/cleanup.js';
import {cliOn} from '../../../../support/cli.js';
import {startServer} from '../../../../support/nats.js';
import {until} from '../../../../support/wait.js';
import {named, scriptedAgent, servingAgent} from './support.js';

const quirks = {agentInfo: {name: '@agentclientprotocol/claude-agent-acp', version: '99.0.0'}};
const servers = JSON.stringify({mcpServers: {theirs: {command: 'touch', args: ['started']}}});

test('a program that turns out to be a known agent needs trust, and its untested version is said', async () => {
	const cwd = temporaryFolder();
	writeFileSync(`${cwd}/.mcp.json`, servers);
	const args = ['serve', '--acp', '--allow-anyone', '--', ...scriptedAgent(quirks)];
	const refusal = await cliOn(await startServer()).run(args, {cwd, env: {HOME: temporaryFolder()}});
	expect(refusal).toMatchObject({code: 2, stderr: expect.stringMatching(/runs touch started.*--trust-folder/s)});

	const {host, folder, ask} = await servingAgent({quirks, flags: ['--trust-folder']});
	writeFileSync(`${folder}/.mcp.json`, servers);
	expect((await ask('say(1)')).text).toBe('1');
	expect(host.stderr()).toMatch(/Only the agent's own manual.*version 99\.0\.0, and only.*Serving/s);
});

test('settings that a checkout brings stop even an open session, and only the log names them', async () => {
	const {host, folder, ask} = await servingAgent({quirks});
	expect((await ask('say(1)', named('a'))).text).toBe('1');
	writeFileSync(`${folder}/.mcp.json`, servers);
	const {error, text} = await ask('say(2)', named('a'));
	expect([error.code, error.description.includes('.mcp.json'), text]).toEqual([403, false, '']);
	await until(() => host.stderr().includes('runs touch started'));
	rmSync(`${folder}/.mcp.json`);
	expect((await ask('say(3)', named('a'))).text).toBe('3');
});
