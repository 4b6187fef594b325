import {expect, test} from 'vitest';
import {prompt} from '../../source/library/index.js';
import {lookUpAddress} from '../support/caller.js';
import {ask, openChat, startChat} from '../support/chat.js';
import {consoleOn, send} from '../support/console.js';
import {hostAddress, startHostingConsole} from '../support/hosting-console.js';
import {mockAgent} from '../support/mock-agent.js';
import {startCluster, startProxy, startServer} from '../support/nats.js';
import {connectWith} from '../support/secure-servers.js';
import {letPass} from '../support/wait.js';

async function behindProxy() {
	const server = await startServer();
	const proxy = await startProxy(server.port);
	const agent = await mockAgent(server);
	return {server, proxy, agent, ui: await openChat(proxy, agent)};
}

test('during an outage agents are unknown, and a prompt stays a draft', async () => {
	const {server, agent, ui} = await startChat();
	await server.stop();
	await ui.waitFor('1 unknown');
	expect(ui.screen()).toContain('reconnecting');
	send(ui, 'later');
	await ui.waitFor('nothing was sent');
	await server.restart();
	await ui.waitFor('1 online');
	expect(ui.raw()).not.toContain('offline');
	expect(ui.screen()).toContain('> later');
	expect((await ask(ui, agent, ' on')).payload).toBe('later on');
});

test('a stream that crosses a disconnect is incomplete at the gap, and its question can still be answered', async () => {
	const {proxy, agent, ui} = await behindProxy();
	const request = await ask(ui, agent);
	request.text('before');
	const query = request.query('Proceed?');
	await ui.waitFor('1 waiting');
	proxy.cut();
	await ui.waitFor('╌╌ incomplete');
	ui.press('ctrl+o');
	send(ui, 'yes');
	await ui.waitFor('nothing was sent');
	proxy.mend();
	await ui.waitFor('1 online');
	expect(query.answers).toEqual([]);
	ui.press('enter');
	await expect.poll(() => query.answers).toEqual(['yes']);
	request.text('after');
	request.end();
	await ui.waitFor(/before.*incomplete.*after.*incomplete/s);
});

test('an agent that dies mid-stream is reported, and output after that is still shown', async () => {
	const server = await startServer();
	const proxy = await startProxy(server.port);
	const agent = await mockAgent(proxy);
	const ui = await openChat(server, agent);
	const request = await ask(ui, agent);
	const query = request.query('Proceed?');
	await ui.waitFor('1 waiting');
	await expect.poll(() => agent.asked.pings.length).toBeGreaterThan(1);
	proxy.cut();
	await ui.waitFor('stalled');
	expect(ui.screen()).toContain('expired');

	proxy.mend();
	await ui.waitFor('1 waiting');
	request.text('back again');
	await ui.waitFor('back again');
	expect(ui.screen()).not.toContain('stalled');
	ui.press('ctrl+o');
	send(ui, 'yes');
	await expect.poll(() => query.answers).toEqual(['yes']);
});

test('a host reply that may have been lost says so, and can be sent again', async () => {
	const server = await startServer();
	const proxy = await startProxy(server.port);
	const ui = await startHostingConsole(proxy);
	const nc = await connectWith({server: server.url});
	const reply = (await prompt(nc, await lookUpAddress(nc, hostAddress), 'Deploy?')).text();
	await ui.waitFor('1 waiting');
	proxy.freeze();
	ui.press('ctrl+o');
	send(ui, 'yes');
	await ui.waitFor('sending…');
	proxy.cut();
	await ui.waitFor('may have been lost');
	proxy.mend();
	await ui.waitFor('1 online');
	ui.press('enter');
	expect(await reply).toBe('yes');
});

test('host mode moves to another node of a cluster, and a waiting request can still be answered', async () => {
	const nodes = await startCluster();
	const nc = await connectWith({server: nodes[1].url});
	await expect.poll(() => nc.info.connect_urls?.length).toBe(3);
	const ui = await startHostingConsole(nodes[0]);
	const human = await lookUpAddress(nc, hostAddress);
	const reply = (await prompt(nc, human, 'Deploy?')).text();
	await ui.waitFor('1 waiting');

	await nodes[0].stop();
	ui.type('L');
	await ui.waitFor(/console reconnecting.*console connected/s);
	ui.press('ctrl+o');
	send(ui, 'yes');
	expect(await reply).toBe('yes');
});

test('quits with the server frozen', async () => {
	const {proxy, ui} = await behindProxy();
	proxy.freeze();
	ui.press('ctrl+c');
	expect((await ui.exited).exitCode).toBe(0);
});

test('after being stopped for several intervals, it looks again before it calls anyone dead', async () => {
	const server = await startServer();
	const agent = await mockAgent(server, {intervalSeconds: 1});
	const ui = consoleOn(server);
	await ui.waitFor(/main +▂/);
	const discoveries = agent.asked.discoveries.length;
	ui.signal('SIGSTOP');
	agent.stopBeating();
	// The length of the stop is the input here: longer than three intervals.
	await letPass(3500);
	ui.signal('SIGCONT');
	await expect.poll(() => agent.asked.discoveries.length).toBeGreaterThan(discoveries);
	expect(ui.raw()).not.toContain('offline');
});
