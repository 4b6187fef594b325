import {expect, test} from 'vitest';
import {ask, startChat} from '../../support/chat.js';
import {askHost} from '../../support/hosting-console.js';
import {mockAgent} from '../../support/mock-agent.js';
import type {TestConsole} from '../../support/pty.js';
import {eventually} from '../../support/wait.js';

const reply = [
	'# Title',
	'**bold**, *italic*, `code` and a [link](https://example.com)',
	'> quote',
	'| a | b |\n|---|---|\n| 1 | 2 |',
	'```js\n// comment\nconst answer = f("text", 42);\n```',
	'```diff\n-old\n+new\n```\n',
].join('\n\n');

/** Whether the first place with this text is in inverse, which shows on any palette and without one. */
function isInverse(ui: TestConsole, text: string): boolean {
	const y = ui.lines().findIndex(line => line.includes(text));
	const x = ui.lines()[y]?.indexOf(text) ?? 0;
	return Boolean(ui.terminal.buffer.active.getLine(y)?.getCell(x)?.isInverse());
}

const attributes = [0, 1, 2, 3, 4, 7, 9, 22, 23, 24, 27, 29];
/** Red to cyan, and the default. A theme picks these to suit its background, unlike black, white or fixed colours. */
const themed = [31, 32, 33, 34, 35, 36, 39];

test.concurrent.each([
	['any palette, light or dark', {}, themed],
	['NO_COLOR', {NO_COLOR: '1'}, []],
])('every screen reads with %s', async (_, env, colours) => {
	const {server, agent, ui} = await startChat({isHosting: true, rows: 50, env: {...env, COLORTERM: 'truecolor'}});
	const quiet = await mockAgent(server, {name: 'quiet', intervalSeconds: 1});
	const expectInverse = (...wanted: string[]) =>
		eventually(() => {
			const marks = [' Inbox ', ' Fleet ', ' mock/alice/main  online', '›'];
			expect(marks.filter(mark => isInverse(ui, mark))).toEqual(wanted);
		});
	await ui.waitFor('● mock/alice/quiet');
	await quiet.kill();

	const turn = await ask(ui, agent);
	turn.text(reply);
	turn.status('tool_use:{"id":"1","name":"Read","input":{"path":"a"}}');
	turn.status('tool_result:{"tool_use_id":"1","output":"missing","is_error":true}');
	await ui.waitFor(/● \S+ +streaming/);
	await expectInverse(' mock/alice/main  online');
	turn.query('Go on?');
	await ui.waitFor(/\? \S+ +waiting/);
	askHost(agent, 'May I deploy?');
	await ui.waitFor('2 waiting');

	const tour: [keys: string[], shows: string][] = [
		[['ctrl+o'], 'answer>'],
		[['ctrl+n'], 'May I deploy?'],
		[['ctrl+n', 'escape', 'shift+tab'], 'browsing'],
		[['w'], 'Wire messages'],
		[['escape', 'C'], 'Copy a code block'],
		[['escape', 'z'], ' mock/alice/main'],
		[['z', 'd'], agent.instanceId],
		[['escape', '?'], ' Help '],
		[['escape', ':'], 'tab complete'],
		[[...'whoami', 'enter'], 'Who am I'],
		[['escape', 'q'], 'Quit?'],
		[['n', 'escape', 'escape', 'L'], ' Log '],
		[['escape', '/'], 'filter /'],
		[['escape', 'space', 'b'], 'Write one prompt'],
	];
	for (const [keys, shows] of tour) {
		ui.press(...keys);
		await ui.waitFor(shows);
	}

	ui.press('escape', 'space');
	await expectInverse(' Fleet ', '›');
	ui.press('tab', 'tab');
	await expectInverse(' Inbox ', '›');

	await ui.waitFor(/○ \S+quiet +offline/);
	await server.stop();
	await ui.waitFor(/◌ .* unknown/);
	const used = new Set([...ui.raw().matchAll(/\x1b\[([\d;:]*)m/g)].map(([, code]) => Number(code)));
	expect([...used].filter(code => ![...attributes, ...colours].includes(code))).toEqual([]);
	expect(used.has(32)).toBe(colours.length > 0);
});
