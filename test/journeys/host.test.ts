import {writeFileSync} from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {prompt, trustOf} from '../../source/library/index.js';
import {temporaryFolder} from '../support/cleanup.js';
import {command, consoleOn, send} from '../support/console.js';
import {host} from '../support/host.js';
import {callerOn, failureOf, hostAddress, startHostingConsole} from '../support/hosting-console.js';
import {startServer} from '../support/nats.js';
import {runCli, spawnCli} from '../support/pty.js';
import {newUser, startNkeyServer} from '../support/secure-servers.js';
import {eventually} from '../support/wait.js';

test('a person signs as a human agent, and answers a verified agent', async () => {
	const {server, alice, bob} = await startNkeyServer();
	const ui = await startHostingConsole(server, ['--nkey', alice.nkey, '--allow', bob.user]);
	expect(ui.screen()).toContain(`signing as ${alice.user.slice(0, 4)}…${alice.user.slice(-4)}`);
	const {nc, human} = await callerOn(server, {nkey: bob.nkey});
	expect([trustOf(human), human.metadata.user_nkey]).toEqual(['verified', alice.user]);
	await host(nc, {agent: 'deployer', owner: 'ci', name: 'prod', identity: nc.identity});

	const reply = (await prompt(nc, human, 'Deploy?', {identity: {...nc.identity, name: 'root/ops/boss'}})).text();
	await ui.waitFor(/\? deployer\/ci\/prod +verified/);
	ui.press('ctrl+o');
	await ui.waitFor('┃ Deploy?');
	expect(ui.screen().split('root/ops/boss')).toHaveLength(2);
	expect(ui.screen()).toContain('unproved name: "root/ops/boss"');
	send(ui, 'yes');
	expect(await reply).toBe('yes');
	await ui.waitFor('sent · after');

	const stranger = await callerOn(server, {nkey: alice.nkey});
	expect((await failureOf(stranger.ask('Me too?'))).code).toBe(403);
});

test('prompt works as a gate between two real processes', async () => {
	const server = await startServer();
	const ui = await startHostingConsole(server);
	const gate = text =>
		runCli(['prompt', hostAddress, text, '--expect', 'yes', '--unverified', '--idle-timeout', '3', '-s', server.url]);
	const approved = gate('Deploy?');
	// Longer than the caller's idle timeout, so only the keep-alives hold it.
	await ui.waitFor(/unsigned 0:0[4-9]/);
	ui.press('ctrl+o');
	send(ui, 'Yes');
	expect((await approved).code).toBe(0);
	await ui.waitFor('sent · after');

	const refused = gate('Again?');
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	send(ui, 'no');
	expect(await refused).toMatchObject({code: 1, stdout: expect.stringContaining('no')});
});

test('says part, asks back, attaches and declines', async () => {
	const server = await startServer();
	const folder = temporaryFolder();
	writeFileSync(path.join(folder, 'plan.txt'), 'the plan');
	const ui = await startHostingConsole(server, [], {cwd: folder});
	const {nc, human, ask} = await callerOn(server);
	const responses = [];
	const done = (async () => {
		for await (const event of await prompt(nc, human, 'Deploy?')) {
			if (event.type === 'response') responses.push(event.text, ...event.attachments.map(file => file.filename));
			if (event.type === 'query') await event.query.answer(`to "${event.query.prompt}": staging`);
		}
	})();
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	send(ui, '/say looking');
	await ui.waitFor(/│ looking/);
	send(ui, '/ask where?');
	await ui.waitFor('→ to "where?": staging');
	send(ui, '/attach plan.txt');
	await ui.waitFor('▤ plan.txt');
	send(ui, 'go ahead');
	await done;
	await ui.waitFor('sent · after');
	expect(responses.filter(Boolean)).toEqual(['looking\n', 'go ahead', 'plan.txt']);

	const declined = failureOf(ask('And prod?'));
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	send(ui, '/decline not on a Friday');
	expect(await declined).toMatchObject({code: 403, description: 'not on a Friday'});
});

test('a caller that leaves is shown as gone, and the draft stays', async () => {
	const server = await startServer();
	const ui = await startHostingConsole(server);
	const caller = spawnCli(['prompt', hostAddress, 'Deploy?', '-s', server.url]);
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	ui.type('half an answer');
	await ui.waitFor('> half an answer');
	caller.child.kill('SIGKILL');
	await ui.waitFor('caller left');
	ui.press('enter');
	await ui.waitFor('nothing was sent');
	expect(ui.screen()).toContain('> half an answer');
	expect(ui.screen()).not.toContain('waiting ^O');
});

test('a request that nobody answers in time ends with an error, never the draft', async () => {
	const server = await startServer();
	const ui = await startHostingConsole(server, ['--answer-within', '2']);
	const reply = failureOf((await callerOn(server)).ask('Deploy?'));
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	ui.type('yes');
	expect((await reply).code).toBe(500);
	await ui.waitFor('expired');
});

test('unverified senders share 20 places, and a verified one still gets in', async () => {
	const {server, alice, bob} = await startNkeyServer();
	const ui = await startHostingConsole(server, ['--nkey', alice.nkey]);
	const [unsigned, signed] = await Promise.all([
		callerOn(server, {nkey: bob.nkey, senderIdentity: 'off'}),
		callerOn(server, {nkey: bob.nkey}),
	]);
	const replies = Array.from({length: 21}, (_, number) => failureOf(unsigned.ask(`number ${number}`)));
	expect(await replies[20]).toMatchObject({code: 429, details: {retry_after_s: 60}});
	const last = failureOf(signed.ask('verified'));
	await ui.waitFor('21 waiting');

	await command(ui, 'host');
	await ui.waitFor('end 21 requests with an error?');
	ui.type('y');
	expect(new Set((await Promise.all([...replies.slice(0, 20), last])).map(({code}) => code))).toEqual(new Set([500]));
	await ui.waitForGone('hosting human');
});

test('away turns callers back with the note, and other consoles see it', async () => {
	const server = await startServer();
	const ui = await startHostingConsole(server);
	const watcher = consoleOn(server);
	await watcher.waitFor('1 online');
	const {ask} = await callerOn(server);
	void failureOf(ask('First?'));
	await watcher.waitFor(/laptop +inbox 1/);
	await command(ui, 'away at lunch');
	await watcher.waitFor(/laptop +away/);
	expect(await failureOf(ask('Second?'))).toMatchObject({code: 409, description: 'away: at lunch'});
	await command(ui, 'back');
	await watcher.waitFor(/laptop +inbox 1/);
	void failureOf(ask('Third?'));
	await ui.waitFor('2 waiting');
});

test('a second console picks a free default name, and says when an explicit one is shared', async () => {
	const server = await startServer();
	const first = consoleOn(server, ['host', '--owner', 'alice'], {cols: 160});
	await first.waitFor('hosting human/alice/');
	const [, name] = /hosting human\/alice\/(\S+)/.exec(first.screen());
	const second = consoleOn(server, ['--owner', 'alice'], {cols: 160});
	await second.waitFor('1 online');
	await command(second, 'host');
	await second.waitFor(`hosting human/alice/${name}-2`);
	const third = consoleOn(server, ['host', '--owner', 'alice', '--name', name], {cols: 160});
	await third.waitFor('shared by 2');
	await first.waitFor('shared by 2');
	expect(second.screen()).not.toContain('shared by');
});

test.each(['SIGTERM', 'SIGINT', 'hang-up'])('%s ends a waiting request with an error', async way => {
	const server = await startServer();
	const ui = await startHostingConsole(server);
	const reply = failureOf((await callerOn(server)).ask('Deploy?'));
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	ui.type('yes');
	await ui.waitFor('> yes');
	if (way === 'hang-up') ui.hangUp();
	else ui.signal(way);
	expect((await reply).code).toBe(500);
});

test('with a seed that it cannot bind, host mode refuses to start', async () => {
	const server = await startServer();
	const ui = consoleOn(server, ['host', '--nkey', newUser().nkey]);
	expect((await ui.exited).exitCode).toBe(2);
	await eventually(() => expect(ui.raw()).toContain('--account'));
});

test('the header stops saying "hosting" once the server has revoked the endpoints', async () => {
	const config = denied =>
		`no_auth_user: a, authorization {users: [{user: a, password: b, permissions: {subscribe: {deny: "${denied}"}}}]}`;
	const server = await startServer(config('other'));
	const ui = await startHostingConsole(server);
	await server.stop();
	await startServer(config('agents.prompt.>'), {port: server.port});
	await ui.waitFor('Hosting stopped');
	expect(ui.lines()[0]).not.toContain('hosting');
});
