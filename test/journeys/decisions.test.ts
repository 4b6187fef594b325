import {readFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {newCallId} from '../../source/library/index.js';
import {cliOn} from '../support/cli.js';
import {command, consoleOn, send} from '../support/console.js';
import {byHand, host, rawPrompt} from '../support/host.js';
import {callerOn, failureOf, startHostingConsole} from '../support/hosting-console.js';
import {startProxy} from '../support/nats.js';
import {runCli} from '../support/pty.js';
import {connectWith, newUser, startNkeyServer, temporaryFile} from '../support/secure-servers.js';
import {startTeam} from '../support/team.js';
import {until} from '../support/wait.js';

const subject = 'agents.prompt.human.alice.laptop';

test.concurrent('only yes or no decides, the files can be read first, and audit lists it', async () => {
	const team = await startTeam();
	const ui = await team.console('alice');
	const gate = team.confirm('--from', 'alice', '--attach', temporaryFile('DROP TABLE users;', 'plan.sql'));
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	await ui.waitFor(/plan\.sql.*DROP TABLE users;.*approve or reject/s);
	expect(ui.screen()).not.toContain('official callers');
	send(ui, 'yes, but only staging');
	await ui.waitFor(/> yes, but only staging.*only yes or no decides/s);
	ui.press('ctrl+c');
	await command(ui, 'approve staging first');
	expect(await gate.exited).toMatchObject({code: 0, stderr: expect.stringContaining(': staging first')});
	await ui.waitFor('approved · confirmed');

	const audit = (...args) => runCli(['audit', ...args], {env: {HOME: ui.home}});
	expect((await audit()).stdout).toMatch(/Z {2}[\da-f]{8} {2}approved by U.*Deploy 42\?.*yes: staging first/s);
	expect(JSON.parse((await audit('--json', '--since', '1h')).stdout)).toMatchObject([
		{decision: 'approve', by: team.keys.alice.user},
	]);
	expect((await audit('--json', '--since', '2999-01-01')).stdout).toBe('[]\n');
});

test.concurrent('a decision outlives kill -9 before its delivery, and is not asked for again', async () => {
	const team = await startTeam();
	const proxy = await startProxy(team.server.port);
	const ui = consoleOn(proxy, ['host', '--owner', 'alice', '--name', 'laptop', '--signing-key', team.keys.alice.nkey]);
	const gate = team.confirm('--from', 'alice');
	await ui.waitFor('1 waiting');
	proxy.freeze();
	ui.press('ctrl+o');
	send(ui, 'y');
	await until(async () => (await runCli(['audit'], {env: {HOME: ui.home}})).stdout.includes('approved'));
	ui.signal('SIGKILL');
	await ui.exited;
	proxy.cut();
	proxy.mend();
	const again = consoleOn(
		proxy,
		['host', '--owner', 'alice', '--name', 'laptop', '--signing-key', team.keys.alice.nkey],
		{env: {HOME: ui.home}},
	);
	expect((await gate.exited).code).toBe(0);
	expect(again.raw()).not.toContain('1 waiting');
});

test.concurrent('a request that is sent again keeps its draft, and a withdrawn one says why', async () => {
	const team = await startTeam();
	const ui = await team.console('alice');
	const nc = await connectWith({server: team.server.url});
	const payload = JSON.stringify({prompt: 'Which region?', call_id: newCallId(), expect: 'eu-west'});
	rawPrompt(nc, payload, undefined, subject);
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	ui.type('eu-');
	await ui.waitFor(/only the reply "eu-west" passes.*> eu-/s);
	const second = rawPrompt(nc, payload, undefined, subject);
	await until(() => second.lines.length > 0);
	send(ui, 'west');
	await second.done();
	expect(second.responses).toEqual(['eu-west']);

	const bob = await team.person('bob');
	team.confirm('--from', 'alice,bob', '--need', '1');
	await ui.waitFor(/1 waiting.*Deploy 42/s);
	ui.press('ctrl+o');
	await (await bob.asked()).decide('approve');
	await ui.waitFor('cancelled · approved by bob');
});

test('twenty gates at once each get their own decision', async () => {
	const team = await startTeam();
	const ui = await team.console('alice');
	const cli = cliOn(team.server);
	const gates = Array.from({length: 20}, (_, number) =>
		cli.spawn(['confirm', `Gate ${number}.`, '--from', 'alice'], {env: team.env}),
	);
	await ui.waitFor('20 waiting', 60_000);
	for (let left = 20; left > 0; left--) {
		ui.press('ctrl+o');
		await ui.waitFor('approve or reject');
		const number = Number(/┃ Gate (\d+)/.exec(ui.screen())[1]);
		send(ui, number % 2 ? 'n' : 'y');
		await ui.waitFor(/(approved|rejected) · confirmed/);
	}

	const codes = await Promise.all(gates.map(async gate => (await gate.exited).code));
	expect(codes).toEqual(gates.map((_, number) => number % 2));
});

test.concurrent('a reply reads verified only once its key is trusted, and cancelled only once the agent says so', async () => {
	const team = await startTeam();
	const key = newUser();
	const {handler, at} = byHand();
	await host(await connectWith({server: team.server.url}), {signingKey: key.signer}, handler);
	const ui = consoleOn(team.server, ['echo/me/main'], {env: team.env});
	await ui.waitFor('No messages yet');
	send(ui, 'one');
	await ui.waitFor('no output yet');
	(await at()).finish();
	await ui.waitFor('which you have not trusted');
	expect(ui.screen()).not.toContain('verified');
	await command(ui, 'trust');
	await ui.waitFor(key.user);
	ui.type('y');
	await ui.waitFor('verified · echo/me/main');
	expect(readFileSync(team.env.AGENT_CONSOLE_TRUSTED_KEYS, 'utf8')).toContain(`echo/me/main ${key.user}`);

	send(ui, 'two');
	const {stream, finish} = await at(1);
	await ui.waitFor('no output yet');
	ui.press('ctrl+c');
	await ui.waitFor('cancelling');
	await until(() => stream.signal.aborted);
	expect(ui.screen()).not.toContain('cancelled');
	finish();
	await ui.waitFor('cancelled');
});

test.concurrent('--allow takes names, the refused key is shown, and d shows a sender', async () => {
	const {server, alice, bob} = await startNkeyServer();
	const keys = temporaryFile(`me ${alice.user}\n`);
	const ui = await startHostingConsole(server, ['--nkey', alice.nkey, '--trusted-keys', keys, '--allow', 'me']);
	expect((await failureOf((await callerOn(server, {nkey: bob.nkey})).ask('Deploy?'))).code).toBe(403);
	await ui.waitFor(bob.user);
	void failureOf((await callerOn(server, {nkey: alice.nkey})).ask('Note to self'));
	await ui.waitFor(/\? me +verified/);
	ui.press('ctrl+o', 'escape', 'd');
	await ui.waitFor(new RegExp(`key +${alice.user}.*trusted +me`, 's'));
});

test.concurrent('in a shared queue, the one who is away leaves the requests to a colleague, with no alarm', async () => {
	const {server, alice, bob} = await startNkeyServer();
	const away = await startHostingConsole(server, ['--nkey', alice.nkey]);
	const there = await startHostingConsole(server, ['--nkey', bob.nkey]);
	await away.waitFor('shared by 2');
	await command(away, 'away lunch');
	await away.waitFor('away as');
	const caller = await callerOn(server, {nkey: bob.nkey});
	for (let number = 0; number < 12; number++) void failureOf(caller.ask(`Request ${number}`));
	await there.waitFor('12 waiting');
	expect(away.screen() + there.screen()).not.toMatch(/keys differ|key changed/);
	await away.waitFor(/laptop ×2 you +inbox 12/);
	there.signal('SIGTERM');
	await away.waitFor(/laptop you +away/);
	await until(async () => (await failureOf(caller.ask('Anyone?'))).description === 'away: lunch');
});

test.concurrent('only a request that could be from an official caller shows their ten-minute limit', async () => {
	const team = await startTeam();
	const ui = await team.console('alice');
	rawPrompt(await connectWith({server: team.server.url}), 'Deploy?', undefined, subject);
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	await ui.waitFor('official callers may give up in');
});
