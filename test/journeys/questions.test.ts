import {expect, test} from 'vitest';
import {ask, startChat} from '../support/chat.js';
import {send} from '../support/console.js';
import {mockAgent} from '../support/mock-agent.js';

test('Ctrl+O, y, Enter answers, and the card says only that it was sent', async () => {
	const {ui, agent} = await startChat();
	const request = await ask(ui, agent);
	const query = request.query('Bash: rm -rf build/*_old* **now**');
	await ui.waitFor('1 waiting ^O');
	expect(ui.screen()).toContain('┃ Bash: rm -rf build/*_old* **now**');
	expect(ui.screen()).toMatch(/\? mock\/alice\/main +waiting 0:0\d/);
	await expect.poll(() => ui.title()).toContain('1 waiting');

	ui.press('ctrl+o', 'enter');
	ui.write('y\r');
	await ui.waitFor('asks · sent');
	await expect.poll(() => query.answers).toEqual(['y']);
	expect(ui.screen()).not.toContain('waiting ^O');
});

test('Enter in the composer sends nothing while a query waits, and Ctrl+O next brings the draft along', async () => {
	const {ui, agent} = await startChat();
	const query = (await ask(ui, agent)).query('Which one?');
	await ui.waitFor('1 waiting');
	send(ui, '{the first}');
	await ui.waitFor('Nothing was sent');
	ui.press('ctrl+o');
	await ui.waitFor('answer> {the first}');
	expect(query.answers).toEqual([]);
	ui.press('enter');
	await expect.poll(() => query.answers).toEqual(['{"prompt":"{the first}"}']);
	expect(agent.requests).toHaveLength(1);
});

test('several wait at once: this conversation’s comes first, and each answer goes to its own', async () => {
	const {server, ui, agent} = await startChat();
	const other = await mockAgent(server, {name: 'other'});
	await ui.waitFor('2 online');
	const older = (await ask(ui, agent)).query('older?');
	await ui.waitFor('1 waiting');
	ui.press('escape', 'down', 'enter');
	const request = await ask(ui, other);
	const [second, third] = [request.query('second?'), request.query('third?')];
	await ui.waitFor('3 waiting');

	ui.press('ctrl+o');
	ui.type('for second');
	ui.press('ctrl+n');
	send(ui, 'for third');
	await ui.waitFor('2 waiting');
	ui.press('ctrl+o', 'enter');
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	send(ui, 'for older');
	await expect
		.poll(() => [older, second, third].map(({answers}) => answers))
		.toEqual([['for older'], ['for second'], ['for third']]);
});

test('an answer that nobody waits for is "not delivered"', async () => {
	const {ui, agent} = await startChat();
	await (await ask(ui, agent)).query('Too late?').close();
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	send(ui, 'yes');
	await ui.waitFor('asks · not delivered');
	expect(ui.screen()).toContain('→ yes');
});

test('a card that expires while open keeps its text and sends nothing', async () => {
	const {ui, agent} = await startChat();
	const request = await ask(ui, agent);
	const query = request.query('Proceed?');
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	ui.type('yes');
	await ui.waitFor('answer> yes');
	request.end();
	await ui.waitFor('asks · expired');
	ui.press('enter');
	await ui.waitFor('nothing was sent');
	ui.press('escape');
	await ui.waitFor('│ > yes');
	expect([query.answers, agent.requests.length]).toEqual([[], 1]);
});

test('an answer to a question that expired a moment ago goes to no other question, and is no prompt', async () => {
	const {server, ui, agent} = await startChat();
	const other = await mockAgent(server, {name: 'other'});
	await ui.waitFor('2 online');
	const unread = (await ask(ui, agent)).query('Drop the database?');
	await ui.waitFor('1 waiting');
	ui.press('escape', 'down', 'enter');
	const request = await ask(ui, other);
	const read = request.query('List the files?');
	await ui.waitFor('2 waiting');
	request.end();
	await ui.waitFor('asks · expired');

	ui.press('ctrl+o');
	send(ui, 'y');
	await ui.waitFor('nothing was sent');
	expect([read.answers, unread.answers, other.requests.length]).toEqual([[], [], 1]);
	ui.press('ctrl+o');
	await ui.waitFor('Drop the database?');
});

test('a question with an unsafe reply subject is shown, and cannot be answered', async () => {
	const {ui, agent} = await startChat();
	(await ask(ui, agent)).query('Trust me?', {reply_subject: agent.promptSubject});
	await ui.waitFor('cannot be answered');
	expect(ui.screen()).toContain('Trust me?');
	ui.press('ctrl+o');
	await ui.waitFor('No question or request needs you');
});

test('a question taller than the pane opens at its start, and says that there is more', async () => {
	const {ui, agent} = await startChat();
	(await ask(ui, agent)).query(Array.from({length: 45}, (_, number) => `step ${number}.`).join('\n'));
	await ui.waitFor('step 44.');
	ui.press('ctrl+o');
	await ui.waitFor(/step 0\..*step 1\..*more below/s);
	ui.press('pagedown');
	await ui.waitFor('step 44.');
});

test('quitting is confirmed while a question waits, and answers nothing', async () => {
	const {ui, agent} = await startChat();
	const query = (await ask(ui, agent)).query('Proceed?');
	await ui.waitFor('1 waiting');
	ui.press('escape');
	ui.type('q');
	await ui.waitFor('Quit? 1 question will go unanswered.');
	ui.type('y');
	await ui.exited;
	await agent.nc.flush();
	expect(query.answers).toEqual([]);
});

test('a draft that was brought into a card goes back on Esc, and is no part of the answer', async () => {
	const {ui, agent} = await startChat();
	const query = (await ask(ui, agent)).query('Proceed?');
	await ui.waitFor('1 waiting');
	send(ui, 'next, the parser');
	await ui.waitFor('Nothing was sent');
	ui.press('ctrl+o');
	await ui.waitFor('answer> next, the parser');
	ui.press('escape');
	await ui.waitFor('│ > next, the parser');
	ui.press('ctrl+o');
	send(ui, 'y');
	await expect.poll(() => query.answers).toEqual(['y']);
	await ui.waitFor('│ > next, the parser');
});

test('the console’s own warning stays in view, however many statuses follow', async () => {
	const {ui, agent} = await startChat();
	const request = await ask(ui, agent);
	request.raw('{bad');
	for (let step = 0; step < 5; step++) request.status(`step ${step}`);
	await ui.waitFor('step 4');
	expect(ui.screen()).toContain('! Skipped a malformed message');
});
