import {readdirSync} from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {History} from '../../source/core/history/history.js';
import {ask, openChat, startChat} from '../support/chat.js';
import {temporaryFolder} from '../support/cleanup.js';
import {command, consoleOn, send, stored} from '../support/console.js';
import {mockAgent} from '../support/mock-agent.js';
import {startServer} from '../support/nats.js';
import {runCli} from '../support/pty.js';

async function crash(ui) {
	ui.signal('SIGKILL');
	await ui.exited;
}

test('after kill -9 the conversation and the draft are back, and the cut turn is incomplete', async () => {
	const {server, agent, ui} = await startChat();
	const request = await ask(ui, agent, 'first prompt');
	request.text('partial reply');
	request.query('Proceed?');
	ui.type('unsent draft');
	await expect.poll(() => stored(ui.home)).toMatch(/^(?=.*Proceed\?)(?=.*unsent draft)/s);
	await crash(ui);
	await agent.kill();

	const again = consoleOn(server, [], {env: {HOME: ui.home}});
	await again.waitFor('1 offline');
	for (const text of ['first prompt', 'partial reply', 'asks · expired', 'incomplete', '> unsent draft']) {
		expect(again.screen()).toContain(text);
	}

	await command(again, 'clear');
	await again.waitFor('from history too?');
	again.type('y');
	await again.waitForGone('partial reply');
	expect(stored(ui.home)).not.toContain('partial reply');
});

test('older turns load on scrolling', async () => {
	const server = await startServer();
	const agent = await mockAgent(server);
	const home = temporaryFolder();
	const env = {XDG_STATE_HOME: path.join(home, '.local/state')};
	const history = new History({servers: [server.url], principal: '', env, onProblem: expect.unreachable});
	for (let number = 0; number < 45; number++) {
		const record = {turn: `t${number}`, at: Date.now()};
		history.append(agent.address, {...record, type: 'prompt', text: `prompt ${number}.`, files: []});
		history.append(agent.address, {...record, type: 'end', outcome: 'complete', text: ''});
	}

	history.close();
	const ui = await openChat(server, agent, {env: {HOME: home}});
	await ui.waitFor('prompt 44.');
	ui.press(...Array(15).fill('pageup'));
	await ui.waitFor('prompt 0.');
});

test('inbox requests come back with who asked and what was answered, and an unsent reply too', async () => {
	const server = await startServer();
	const ui = consoleOn(server, ['host', '--owner', 'a', '--name', 'b']);
	await ui.waitFor('hosting human');
	const answered = runCli(['prompt', 'human/a/b', 'Deploy?', '-s', server.url]);
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	send(ui, 'go ahead');
	await answered;
	await ui.waitFor('sent · after');
	const cutOff = runCli(['prompt', 'human/a/b', 'And again?', '-s', server.url]);
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	ui.type('not sure yet');
	await expect.poll(() => stored(ui.home)).toContain('not sure yet');
	await crash(ui);
	expect((await cutOff).code).toBe(4);

	const again = consoleOn(server, [], {env: {HOME: ui.home}});
	await again.waitFor('earlier requests (draft)');
	await command(again, 'requests');
	await again.waitFor(/unsigned.*Deploy\?.*go ahead.*sent.*And again\?.*incomplete.*> not sure yet/s);
});

test('--no-history writes nothing', async () => {
	const server = await startServer();
	const agent = await mockAgent(server);
	const ui = consoleOn(server, [agent.address, '--no-history']);
	await ui.waitFor('1 online');
	(await ask(ui, agent)).end();
	await ui.waitFor('took');
	ui.type('draft');
	ui.signal('SIGTERM');
	await ui.exited;
	expect(readdirSync(ui.home)).toEqual([]);
});

test('after kill -9 the text of an open card is back as a draft', async () => {
	const {server, agent, ui} = await startChat();
	(await ask(ui, agent)).query('Why?');
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	ui.type('a long reason');
	await expect.poll(() => stored(ui.home)).toContain('a long reason');
	await crash(ui);
	await (await openChat(server, agent, {env: {HOME: ui.home}})).waitFor('│ > a long reason');
});

test('text for a target that is not found invents no agent, and follows the person to the one they open', async () => {
	const server = await startServer();
	await mockAgent(server);
	const ui = consoleOn(server, ['nosuch']);
	await ui.waitFor('No agent matches this');
	ui.type('typed early');
	await expect.poll(() => stored(ui.home)).toContain('typed early');
	await crash(ui);

	const again = consoleOn(server, ['nosuch'], {env: {HOME: ui.home}});
	await again.waitFor(/Fleet +1 online ─.*> typed early/s);
	again.press('escape');
	await again.waitFor('╭ mock/alice/main');
	again.press('enter');
	await again.waitFor(/> typed early.*What you typed for nosuch/s);
});
