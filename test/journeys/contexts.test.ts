import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {temporaryFolder} from '../support/cleanup.js';
import {command, consoleOn} from '../support/console.js';
import {callerOn, failureOf, hostAddress, startHostingConsole} from '../support/hosting-console.js';
import {mockAgent} from '../support/mock-agent.js';
import {startServer} from '../support/nats.js';

function homeWith(contexts) {
	const HOME = temporaryFolder();
	const folder = path.join(HOME, '.config/nats/context');
	fs.mkdirSync(folder, {recursive: true});
	for (const [name, fields] of Object.entries(contexts)) {
		fs.writeFileSync(path.join(folder, `${name}.json`), typeof fields === 'string' ? fields : JSON.stringify(fields));
	}

	return HOME;
}

test('a switch takes the server and login of the context alone, shows no secret, and keeps drafts', async () => {
	const first = await startServer('authorization {token: first-secret}');
	const second = await startServer('authorization {user: bob, password: second-secret}');
	await mockAgent(first, {name: 'one', connection: {token: 'first-secret'}});
	await mockAgent(second, {name: 'two', connection: {user: 'bob', pass: 'second-secret'}});
	const HOME = homeWith({
		broken: '{"password": "third-secret",',
		dev: {url: `nats://first-secret@127.0.0.1:${first.port}`},
		prod: {url: second.url, user: 'bob', password: 'env://NATS_PASSWORD'},
	});
	const env = {HOME, NATS_URL: first.url, NATS_PASSWORD: 'second-secret', NATS_USER: 'nobody'};
	const ui = consoleOn(first, ['mock/alice/one', '--token', 'first-secret', '--no-context'], {env});
	await ui.waitFor('No messages yet');
	ui.type('half a thought');
	await command(ui, 'context');
	await ui.waitFor(new RegExp(`broken +damaged.*dev +127.0.0.1:${first.port}.*prod`, 's'));
	ui.press('enter');
	await ui.waitFor('Context broken is damaged');
	expect(ui.screen()).toMatch(/connected.*> half a thought/s);

	await command(ui, 'context prod');
	await ui.waitFor(/prod · connected.*mock\/alice\/two/s);
	expect(ui.screen()).not.toMatch(/alice\/one|half a thought/);
	await command(ui, 'context dev');
	await ui.waitFor(/dev · connected.*half a thought/s);
	expect(ui.raw()).not.toContain('-secret');
	ui.type('q');
	expect((await ui.exited).exitCode).toBe(0);
});

test('it asks first while a request waits, ends that with an error, and hosts on the new bus', async () => {
	const [first, second] = [await startServer(), await startServer()];
	const ui = await startHostingConsole(first, [], {env: {HOME: homeWith({prod: {url: second.url}})}});
	const reply = failureOf((await callerOn(first)).ask('Deploy?'));
	await ui.waitFor('1 waiting');
	for (const answer of ['n', 'y']) {
		await command(ui, 'context prod');
		await ui.waitFor(/1 waiting.*Switch to prod\? 1 question will go unanswered/s);
		ui.type(answer);
		await ui.waitForGone('Switch to prod');
	}

	expect(await reply).toMatchObject({code: 500});
	await ui.waitFor(new RegExp(`prod · connected.*hosting ${hostAddress}`));
	void failureOf((await callerOn(second)).ask('Here?'));
	await ui.waitFor('1 waiting');
});

test('without history it asks before a draft is lost', async () => {
	const server = await startServer();
	const agent = await mockAgent(server);
	const ui = consoleOn(server, [agent.address, '--no-history'], {env: {HOME: homeWith({prod: {url: server.url}})}});
	await ui.waitFor('No messages yet');
	ui.type('unsent');
	await command(ui, 'context prod');
	await ui.waitFor('drafts and pins will be lost');
});
