// Everything here runs under exactly the permissions that `trust --server-config` prints, and none of it is denied.
import {readdirSync, readFileSync, realpathSync} from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {temporaryFolder} from '../support/cleanup.js';
import {send} from '../support/console.js';
import {answerIn, hookEvent} from '../support/hooks.js';
import {jetstream} from '../support/keeping.js';
import {startServer} from '../support/nats.js';
import {runCli, startConsole} from '../support/pty.js';
import {newUser, temporaryFile} from '../support/secure-servers.js';
import {startTeamServer} from '../support/team-server.js';
import {eventually} from '../support/wait.js';

const agent = 'review/ops/main';
const scriptedAgent = path.resolve(import.meta.dirname, '../support/scripted-acp-agent.js');

async function serve(team, args, options = {}) {
	const host = team.spawn(
		agent,
		['serve', '--agent', 'review', '--name', 'main', '--allow', '@prod', ...args],
		options,
	);
	await eventually(() => expect(host.stderr()).toContain(`Serving ${agent}`));
	return host;
}

test.concurrent('Alice approves in her console, Bob sees it, and decides by command, with and without a console', async () => {
	const team = await startTeamServer();
	const [alice, bob] = await Promise.all([team.console('alice'), team.console('bob')]);
	await serve(team, ['--', 'cat']);
	const gate = team.spawn('ci', ['confirm', 'Deploy 42?', '--from', '@prod'], {input: 'the plan\n'});
	for (const ui of [alice, bob]) {
		await ui.waitFor('1 waiting');
		ui.press('ctrl+o');
		await ui.waitFor('approve or reject');
	}

	send(alice, 'yes');
	await bob.waitFor('alice approved');
	const id = await team.waitingId('bob');
	expect(bob.screen()).toContain('1 waiting');
	expect(await team.run('bob', 'approve', id)).toMatchObject({code: 0});
	expect(await gate.exited).toMatchObject({code: 0, stdout: 'approved by alice, bob\n'});
	await bob.waitForGone('1 waiting');

	const large = team.spawn('ci', ['confirm', 'Deploy 43?', '--from', '@prod'], {input: 'a line\n'.repeat(750_000)});
	expect(await team.run('carol', 'reject', await team.waitingId('carol'), 'too much')).toMatchObject({code: 0});
	expect(await large.exited).toMatchObject({code: 1, stdout: 'rejected by carol\n'});
	await alice.waitFor('cancelled');
	expect(team.violations).toEqual([]);
});

test.concurrent('people list, prompt and cancel an agent, which CI may not prompt', async () => {
	const team = await startTeamServer();
	await serve(team, ['--operator', 'bob', '--', 'sleep', '60']);
	for (const args of [
		['list', '--stats'],
		['health', agent],
	])
		expect(await team.run('bob', ...args)).toMatchObject({code: 0});
	const call = team.spawn('alice', ['prompt', agent, 'go']);
	const id = await eventually(async () => JSON.parse((await team.run('bob', 'ps', '--json')).stdout)[0].id, 30_000);
	expect(await team.run('bob', 'cancel', id)).toMatchObject({code: 0});
	expect((await call.exited).stderr).toContain('cancelled by bob');
	expect(team.violations).toEqual([]);
	expect(await team.run('ci', 'prompt', agent, 'go')).toMatchObject({
		code: 3,
		stderr: expect.stringContaining('Permission denied'),
	});
});

test.concurrent("a served coding agent puts its step to the team's approvers", async () => {
	const team = await startTeamServer();
	const cwd = realpathSync(temporaryFolder());
	const host = await serve(team, ['--acp', '--approvers', 'bob', '--', process.execPath, scriptedAgent, '{}'], {cwd});
	const call = team.spawn('alice', ['prompt', agent, `say(await touch('made'))`]);
	expect(await team.run('bob', 'approve', await team.waitingId('bob'))).toMatchObject({code: 0});
	expect([(await call.exited).code, readdirSync(cwd)]).toEqual([0, ['made']]);
	host.child.kill();
	await host.exited;
	expect(team.violations).toEqual([]);
});

test.concurrent('with --kept, a person keeps replies and resumes one', async () => {
	const team = await startTeamServer({keepsReplies: true, moreConfig: jetstream()});
	await serve(team, ['--', 'cat']);
	expect(await team.run('alice', 'keep', 'on')).toMatchObject({code: 0});
	expect(await team.run('alice', 'keep', 'on', '--for', '1d')).toMatchObject({code: 0});
	const {stdout: id} = await team.run('alice', 'prompt', agent, 'hello', '--detach');
	expect(await team.run('alice', 'resume', id.trim())).toMatchObject({
		code: 0,
		stdout: expect.stringContaining('hello'),
	});
	expect(await team.run('alice', 'keep', 'off', '--yes')).toMatchObject({code: 0});
	expect(team.violations).toEqual([]);
});

test.concurrent.each(['ci', agent, 'alice'])('a hook that logs in as %s asks a person', async name => {
	const team = await startTeamServer();
	const hook = team.spawn(name, ['hook', 'claude', '--from', 'bob'], {input: hookEvent('git push')});
	expect(await team.run('bob', 'approve', await team.waitingId('bob'))).toMatchObject({code: 0});
	expect([answerIn(await hook.exited), team.violations]).toEqual([undefined, []]);
});

test.concurrent('a newcomer without the key list is told how to get the right address', async () => {
	const team = await startTeamServer();
	const remedy = 'give --owner, or its list with --trusted-keys';
	const prefix = name => ['--inbox-prefix', `_INBOX.${name}`];
	const newcomer = (...args) =>
		team.spawn('carol', ['inbox', ...prefix('carol'), ...args], {env: {HOME: temporaryFolder()}}).exited;
	expect(await newcomer()).toMatchObject({code: 3, stderr: expect.stringContaining(remedy)});
	expect(await newcomer('--owner', 'carol')).toMatchObject({code: 0});
	const serving = team.spawn(agent, ['serve', ...prefix(agent), '--allow-anyone', '--', 'cat'], {
		env: {HOME: temporaryFolder()},
	});
	expect(await serving.exited).toMatchObject({code: 3, stderr: expect.stringContaining(remedy)});
	const ui = startConsole({args: ['host', ...team.as('carol'), ...prefix('carol')], cols: 400});
	expect([(await ui.exited).exitCode, ui.raw()]).toEqual([3, expect.stringContaining(remedy)]);
	expect(await team.run('ci', 'inbox')).toMatchObject({code: 3, stderr: expect.not.stringContaining(remedy)});
});

test.concurrent('a person who hosts under another owner is told that decisions will not come there', async () => {
	const {server, keys} = await startTeamServer({names: ['human/ops/oncall'], groups: []});
	const {user, nkey} = keys['human/ops/oncall'];
	const env = {AGENT_CONSOLE_TRUSTED_KEYS: temporaryFile(`carol ${user}`)};
	const login = ['-s', server.url, '--nkey', nkey, '--inbox-prefix', '_INBOX.human/ops/oncall'];
	const ui = startConsole({args: ['host', '--owner', 'ops', '--name', 'oncall', ...login], env, cols: 200});
	await ui.waitFor(/Decisions for carol, .* will not reach human\/ops\/oncall/);
});

test.concurrent.each([
	['no permissions', ''],
	['every inbox', 'permissions: {subscribe: ["_INBOX.>", "_INBOX.alice.>"]}'],
	['only the usual inbox', 'permissions: {subscribe: ["_INBOX.*"]}'],
])('on a server with %s, a listed login keeps the default inbox prefix', async (_, permissions) => {
	const {user, nkey} = newUser();
	const server = await startServer(`authorization {users: [{nkey: ${user}, ${permissions}}]}`);
	const env = {HOME: temporaryFolder(), AGENT_CONSOLE_TRUSTED_KEYS: temporaryFile(`alice ${user}`)};
	const saved = await runCli(['whoami', '-s', server.url, '--nkey', nkey, '--save', 'mine'], {env});
	expect(saved).toMatchObject({code: 0, stdout: expect.stringMatching(/Signing +yes/)});
	expect(readFileSync(`${env.HOME}/.config/nats/context/mine.json`, 'utf8')).not.toContain('inbox_prefix');
});

test.concurrent('a person sets an option of a coding agent, and steers its turn', async () => {
	const team = await startTeamServer();
	const cwd = realpathSync(temporaryFolder());
	await serve(team, ['--acp', '--', process.execPath, scriptedAgent, '{"hasControls":true}'], {cwd});
	const set = await team.run('bob', 'prompt', agent, 'say(session.values.llm)', '--set', 'model=large');
	expect(set).toMatchObject({code: 0, stdout: expect.stringContaining('large')});
	const ui = startConsole({args: [agent, ...team.as('alice')], env: team.env, cols: 160});
	await ui.waitFor('1 online');
	send(ui, `const words = steered(); say('Work' + 'ing. '); say((await words).toUpperCase())`);
	await ui.waitFor('Working.');
	send(ui, 'go left');
	await ui.waitFor('GO LEFT');
	expect(team.violations).toEqual([]);
});
