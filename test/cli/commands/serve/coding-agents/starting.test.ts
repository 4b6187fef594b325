import {mkdirSync, readdirSync, symlinkSync, writeFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {temporaryFolder} from '../../../../support/cleanup.js';
import {cliOn} from '../../../../support/cli.js';
import {startServer} from '../../../../support/nats.js';
import {isRunning} from '../../../../support/processes.js';
import {newUser} from '../../../../support/secure-servers.js';
import {startServe} from '../../../../support/serving.js';
import {until} from '../../../../support/wait.js';
import {sh} from '../support.js';
import {scriptedAgent, servingAgent} from './support.js';

/** A folder for the PATH, with these scripts in it. */
function programs(scripts: Record<string, string>) {
	const folder = temporaryFolder();
	for (const [name, text] of Object.entries(scripts)) writeFileSync(`${folder}/${name}`, text, {mode: 0o755});
	return folder;
}

const refusedWith = (words: string) => ({code: 2, stderr: expect.stringContaining(words)});

test('a name runs the program on the PATH, at an address named for the folder', async () => {
	const folder = `${temporaryFolder()}/My App`;
	mkdirSync(folder);
	const PATH = programs({'claude-agent-acp': `#!/bin/sh\nexec ${scriptedAgent().slice(0, 2).join(' ')}\n`});
	const [server, args] = [await startServer(), ['claude', '--allow-anyone', '--owner', 'alice']];
	const {agent, ask, host} = await startServe(server, args, {cwd: folder, env: {PATH}});
	expect([agent.address, (await ask('say(session.mode)')).text]).toEqual(['claude-code/alice/my-app', 'default']);
	expect(host.stderr()).toMatch(/Mode default: Claude Code asks before a change\. Unasked: reading files/);
	const second = await cliOn(server).run(['serve', ...args], {cwd: folder, env: {PATH}});
	expect(second).toMatchObject(refusedWith('cannot share an address'));
});

test('bad usage, a missing program and too old a Node are said before connecting', async () => {
	const PATH = programs({'codex-acp': '#!/usr/bin/env node\n', node: '#!/bin/sh\necho v20.1.0\n'});
	for (const [args, cause] of [
		[['claud'], 'Did you mean claude?'],
		[['claude', '--', 'cat'], 'not both'],
		[['--budget', '5', '--', 'cat'], '--budget is for a coding agent'],
		[['claude', '--budget', '5x'], '--budget must be'],
		[['gemini'], 'npm install --global @google/gemini-cli'],
		[['codex'], 'needs Node 22 or later, and the node on the PATH is version 20'],
	]) {
		const result = await cliOn({url: '127.0.0.1:1'}).run(['serve', '--allow-anyone', ...args], {env: {PATH}});
		expect(result).toMatchObject(refusedWith(cause));
	}
});

test('it does not start unless the agent is logged in and takes a mode that asks', async () => {
	const {run} = cliOn(await startServer());
	for (const [command, cause, ...flags] of [
		[scriptedAgent({needsLogin: true}), 'not logged in'],
		[scriptedAgent({modes: ['auto', 'yolo']}), 'Give --mode with one of: auto, yolo'],
		[scriptedAgent({modes: []}), '--mode none'],
		[scriptedAgent({keepsMode: true}), 'did not take the mode default'],
		[scriptedAgent(), 'no mode plan', '--mode', 'plan'],
		[sh('echo "Unknown flag" >&2; exit 9'), 'The agent printed: Unknown flag'],
	]) {
		const result = await run(['serve', '--acp', '--allow-anyone', ...flags, '--', ...command], {
			cwd: temporaryFolder(),
		});
		expect(result).toMatchObject(refusedWith(cause));
	}
});

test('--mode chooses another mode, or none', async () => {
	expect((await (await servingAgent({flags: ['--mode', 'auto']})).ask('say(session.mode)')).text).toBe('auto');
	expect((await (await servingAgent({flags: ['--mode', 'none'], quirks: {modes: []}})).ask('say(1)')).text).toBe('1');
});

test('a signal ends an agent that hangs as it starts', async () => {
	const folder = temporaryFolder();
	const args = ['serve', '--acp', '--allow-anyone', '--', ...sh('mkdir $$; exec sleep 60')];
	const host = cliOn(await startServer()).spawn(args, {cwd: folder});
	const pid = await until(() => readdirSync(folder)[0]);
	host.child.kill();
	expect([(await host.exited).stderr, isRunning(Number(pid))]).toEqual(['', false]);
});

test("a seed or a key list in the agent's folder is refused", async () => {
	const [folder, key] = [temporaryFolder(), newUser()];
	const link = `${temporaryFolder()}/link`;
	writeFileSync(`${folder}/a.nk`, key.seed);
	writeFileSync(`${folder}/keys`, '');
	symlinkSync(`${folder}/a.nk`, link);
	symlinkSync(key.nkey, `${folder}/out.nk`);
	for (const [flags, env] of [
		[['--nkey', 'a.nk']],
		[['--nkey', link]],
		[['--nkey', 'out.nk']],
		[[], {NATS_NKEY: 'file://$HERE/a.nk', HERE: folder}],
		[['--signing-key', 'a.nk']],
		[['--trusted-keys', 'keys']],
		[[], {HOME: folder}],
	]) {
		const args = ['serve', '--acp', '--allow', key.user, ...flags, '--', 'cat'];
		const result = await cliOn({url: '127.0.0.1:1'}).run(args, {cwd: folder, env});
		expect(result).toMatchObject(refusedWith("inside the agent's folder"));
	}
});

test("Codex is refused a seed among the system's files, and settings that cannot be read", async () => {
	const [PATH, CODEX_HOME] = [programs({'codex-acp': '#!/bin/sh\n', codex: '#!/bin/sh\n'}), temporaryFolder()];
	writeFileSync(`${CODEX_HOME}/config.toml`, 'token = "hidden');
	const {run} = cliOn(await startServer());
	for (const [env, cause] of [
		[{NATS_SEED: '/usr/bin/env'}, 'The seed /usr/bin/env is under /etc or /usr'],
		[{CODEX_CONFIG: '{'}, 'CODEX_CONFIG is not a JSON object'],
		[{CODEX_HOME}, 'config.toml: it is not valid TOML. Run codex by itself to see where.\n'],
	]) {
		const result = await run(['serve', 'codex', '--allow-anyone'], {cwd: temporaryFolder(), env: {PATH, ...env}});
		expect(result).toMatchObject(refusedWith(cause));
	}
});

test('where the program behind the adapter cannot be found, serve says what Codex then reads', async () => {
	const [node, script, quirks] = scriptedAgent({modes: ['agent', 'read-only']});
	const PATH = programs({'codex-acp': `#!/bin/sh\nexec ${node} ${script} '${quirks}'\n`});
	const {host} = await startServe(await startServer(), ['codex', '--allow-anyone'], {
		cwd: temporaryFolder(),
		env: {PATH},
	});
	await until(() => host.stderr().includes('set CODEX_PATH'));
	expect(host.stderr()).toMatch(/Mode read-only: .* can read every file that you can/);
});

test("the agent's environment has none of the bus's credentials", async () => {
	const server = await startServer('authorization {token: "hidden-token"}');
	const env = {NATS_TOKEN: 'hidden-token', COPY: 'hidden-token', SEED: newUser().seed, MODEL_API_KEY: 'its own'};
	const {ask} = await servingAgent({server, env, login: {token: 'hidden-token'}});
	const seen = JSON.parse((await ask('say(JSON.stringify(process.env))')).text);
	expect(Object.keys(env).filter(name => name in seen)).toEqual(['MODEL_API_KEY']);
});
