import {expect, test} from 'vitest';
import {ask} from '../support/chat.js';
import {consoleOn, send} from '../support/console.js';
import {mockAgent} from '../support/mock-agent.js';
import {startServer} from '../support/nats.js';

test('the selection and its draft stay with one agent while others join and leave', async () => {
	const server = await startServer();
	const join = (prefix: string, length: number) =>
		Promise.all(Array.from({length}, (_, index) => mockAgent(server, {name: prefix + index, intervalSeconds: 1})));
	const first = await join('w', 50);
	const chosen = first[25] as (typeof first)[number];
	const ui = consoleOn(server);
	await ui.waitFor('50 online');
	ui.press('g', ...Array(25).fill('down'));
	await ui.waitFor(/›. mock\/alice\/w25 /);

	// Until an agent has beaten once, its interval is taken to be 30 s.
	for (const name of ['w20', 'w21', 'w22', 'w23', 'w24']) await ui.waitFor(new RegExp(`/${name} +▂`));

	// In order of liveness, both those that join and those that leave shift its place in the list.
	ui.press('s', 's');
	await ui.waitFor('by liveness');
	const [later] = await Promise.all([join('a', 10), ...first.slice(20, 25).map(agent => agent.kill())]);
	await ui.waitFor('55 online');
	ui.press('enter');
	(await ask(ui, chosen, 'first')).end();
	await ui.waitFor('took');

	ui.type('second');
	await chosen.kill();
	await ui.waitFor('╭ mock/alice/w25  offline');
	await ui.waitFor('> second');
	ui.press('enter');
	await ui.waitFor(/nothing was sent|no responders|nobody/i);
	await ui.waitFor('> second');

	ui.press('escape', 'g', 'enter');
	await ui.waitFor('No messages yet');
	send(ui, 'third');
	await later[0]?.nextRequest();
	const everyone = [...first, ...later];
	await Promise.all(everyone.map(({nc}) => nc.isClosed() || nc.flush()));
	expect(everyone.flatMap(agent => agent.prompts().map(text => `${agent.address}: ${text}`))).toEqual([
		'mock/alice/w25: first',
		'mock/alice/a0: third',
	]);
});
