import {expect, test} from 'vitest';
import {hostile} from '../support/cli.js';
import {command, consoleOn, send, stored} from '../support/console.js';
import {mockAgent} from '../support/mock-agent.js';
import {startServer} from '../support/nats.js';
import {startLimitedServer} from '../support/secure-servers.js';
import {countingAgent} from '../support/stats.js';
import {until} from '../support/wait.js';

const namesOf = ui => ui.lines().flatMap(line => /^│[ ›+][●◐○◌?✗] mock\/alice\/(\S+)/.exec(line)?.[1] ?? []);
const notifications = ui =>
	[...ui.raw().matchAll(/\x07\x1b\]9;agent-console: ([^\x07\x1b]*)/g)].map(([, text]) => text);

test('the overview shows each figure, sorts by it, and leads to the conversation and back', async () => {
	const server = await startServer();
	const busy = await countingAgent(
		server,
		{num_requests: 200, num_errors: 2, average_processing_time: 15e8},
		{name: 'busy'},
	);
	await countingAgent(server, {num_requests: 4, num_errors: 4, last_error: `boom${hostile}`}, {name: 'sick'});
	await mockAgent(server, {name: 'a-mute'});
	const ui = consoleOn(server, [], {cols: 160});
	await ui.waitFor(/✗ mock\/alice\/sick +failing/);
	busy.beat(busy.beatPayload({queue: 3}));
	ui.type('o');
	await ui.waitFor(/busy +online +1 +1\.0\.0 +\d+d +- +- +200 +1% +1\.5s .* queue=3/);
	expect(ui.screen()).toMatch(/a-mute +online +1 +1\.0\.0( +-){10} /);
	expect(ui.screen()).toMatch(/sick +failing .* 100% .* boom␛/);
	expect(ui.raw()).not.toContain(']52;c;ZXZpbA==\x07');
	expect(busy.polls.sweeps).toBe(0);

	await command(ui, 'sort errors');
	await expect.poll(() => namesOf(ui)).toEqual(['sick', 'busy', 'a-mute']);
	await until(() => busy.polls.sweeps > 0);
	ui.type('S');
	await expect.poll(() => namesOf(ui)).toEqual(['busy', 'sick', 'a-mute']);
	busy.counters.num_requests += 50;
	await ui.waitFor(/busy .* 250 .*█/);

	ui.press('enter');
	await ui.waitFor(/mock\/alice\/busy +online.*No messages yet/s);
	ui.press('escape');
	await ui.waitFor('ERR↑');
	ui.resize(80, 24);
	await ui.waitFor(/^│ +AGENT +STATE +RUN +QUEUE +REQS +ERR↑ +MEAN +RECENT *│$/m);
	ui.press('escape');
	await ui.waitForGone('Overview');
	expect(namesOf(ui)).toEqual(['a-mute', 'busy', 'sick']);
});

test('only rows on screen are polled, until ! needs everyone', async () => {
	const server = await startServer();
	const agents = [];
	for (let number = 0; number < 12; number++) {
		agents.push(
			await countingAgent(server, {num_requests: 3, num_errors: number === 11 ? 3 : 0}, {name: `w${number}`}),
		);
	}

	await countingAgent(server, {num_requests: 3, num_errors: 3}, {agent: 'human', name: 'declines'});
	const ui = consoleOn(server, [], {rows: 10});
	await until(() => agents[0].polls.single > 0);
	expect(agents[11].polls).toEqual({single: 0, sweeps: 0});
	ui.type('!');
	await ui.waitFor(/✗ mock\/alice\/w11 +failing/);
	ui.type('!!');
	await ui.waitForGone('human/alice');
	expect(namesOf(ui)).toEqual(['w11']);
});

test('an agent that counts no errors is failing after three in a row, until a reply goes well', async () => {
	const server = await startServer();
	const agent = await countingAgent(server, {num_requests: 3});
	const ui = consoleOn(server, [agent.address]);
	await ui.waitFor('No messages yet');
	for (const number of [1, 2, 3]) {
		expect(ui.screen()).not.toContain('failing');
		send(ui, 'go');
		(await agent.nextRequest()).error(500, `broke ${number}`);
		await ui.waitFor(`broke ${number}`);
	}

	await ui.waitFor(/✗ mock\/alice\/main +failing/);
	send(ui, 'go');
	(await agent.nextRequest()).end('fine');
	await ui.waitForGone('failing');
});

test('where statistics are denied it says so, and the rest works', async () => {
	const {server, asLimited} = await startLimitedServer('publish: {deny: "$SRV.STATS.>"}');
	await countingAgent(server, {num_requests: 77});
	const ui = consoleOn(server, asLimited);
	await ui.waitFor('Requests and errors are not shown');
	ui.type('o');
	await ui.waitFor('There are no figures');
	expect(ui.screen()).toMatch(/main +online +1 +1\.0\.0 +- +- /);
});

test('a pinned agent rings when it dies, and keeps its row across a restart, on that bus alone', async () => {
	const [server, elsewhere] = [await startServer(), await startServer()];
	const agents = [await mockAgent(server, {name: 'a'}), await mockAgent(server, {name: 'b'})];
	await mockAgent(server, {name: 'c'});
	const ui = consoleOn(server);
	await ui.waitFor('3 online');
	ui.type('gPjPj');
	await ui.waitFor(/a ◆.*b ◆/s);
	for (const [index, agent] of agents.entries()) {
		await until(() => agent.asked.pings.length > 0);
		await agent.nc.drain();
		await ui.waitFor(`${index + 1} missing`);
	}

	await expect.poll(() => notifications(ui)).toEqual(['mock/alice/a is missing', 'mock/alice/b is missing']);
	ui.type('X');
	await ui.waitFor('Cleared 0 rows');
	ui.type('q');
	await ui.exited;

	const env = {HOME: ui.home};
	const [again, other] = [consoleOn(server, [], {env}), consoleOn(elsewhere, [], {env})];
	await again.waitFor(/2 missing.*○ mock\/alice\/a ◆ +missing/s);
	await other.waitFor('No agents answered');
	await mockAgent(server, {name: 'a'});
	await again.waitFor(/1 missing.*Pinned, and missing: mock\/alice\/b/s);
	again.type('gjP');
	await again.waitForGone('missing');
});

test('without history a pin is not stored', async () => {
	const server = await startServer();
	await mockAgent(server);
	const ui = consoleOn(server, ['--no-history']);
	await ui.waitFor('1 online');
	ui.type('P');
	await ui.waitFor('for this run');
	expect(stored(ui.home)).toBe('');
});
