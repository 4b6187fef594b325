import {expect, test} from 'vitest';
import {ask, openChat, startChat, streamLines} from '../../support/chat.js';
import {send} from '../../support/console.js';
import type {TestConsole} from '../../support/pty.js';
import {expectRestored, startChatInShell} from '../../support/shell.js';
import {eventually} from '../../support/wait.js';

test.concurrent('a long stream never clears the screen, and leaves the scrollback alone', async () => {
	const {agent, ui} = await startChatInShell('seq 100; console "$@"; report', {cols: 80, rows: 24});
	const turn = await ask(ui, agent);
	for (let sent = 0; sent < 2000; sent += 100) {
		streamLines(turn, sent, sent + 100);
		await ui.waitFor(`line ${sent + 99}.`);
	}

	turn.end();
	await ui.waitFor('took');
	send(ui, '/quit');
	await ui.waitFor('finished');
	await expectRestored(ui);
	expect(ui.raw()).not.toMatch(/\x1b\[[23]J|\x1bc/);
	const {normal} = ui.terminal.buffer;
	const kept = Array.from({length: normal.length}, (_, y) => normal.getLine(y)?.translateToString(true));
	const history = Array.from({length: 100}, (_, index) => String(index + 1));
	expect(kept).toEqual([...history, 'stty same', 'finished', '']);
});

test.concurrent('the view holds still after PgUp, until End', async () => {
	const {agent, ui} = await startChat();
	const turn = await ask(ui, agent);
	const visible = () => ui.screen().match(/line \d+\./g);
	streamLines(turn, 0, 100);
	await ui.waitFor('line 99.');
	ui.press('pageup');
	await ui.waitFor('more below');
	const before = visible();

	streamLines(turn, 100, 600);
	// The header counts this once the lines before it have been taken in.
	turn.query('Go on?');
	await ui.waitFor('1 waiting');
	expect(visible()).toEqual(before);
	expect(ui.screen()).toContain('more below');

	ui.press('end');
	await ui.waitFor('line 599.');
	streamLines(turn, 600, 700);
	await ui.waitFor('line 699.');
	expect(ui.screen()).not.toContain('more below');
});

test.concurrent('resizing during a stream leaves no trace', async () => {
	const large = {cols: 160, rows: 50};
	// Without heartbeats, the turn's timings are all that differs between two consoles.
	const {server, agent, ui} = await startChat({...large, agent: {beats: false}});
	const untimed = ({screen}: TestConsole) => screen().replace(/first token[^│]*/, '');
	const steady = await openChat(server, agent, large);
	const turns = [await ask(ui, agent), await ask(steady, agent)];

	let sent = 0;
	const stream = (lines: number) => {
		for (const turn of turns) streamLines(turn, sent, sent + lines, ' Some words that wrap.'.repeat(3));
		sent += lines;
	};

	for (const [cols, rows] of [
		[60, 15],
		[20, 5],
		[60, 15],
		[160, 50],
	] as const) {
		stream(5);
		ui.resize(cols, rows);
		stream(5);
		await ui.waitFor(() => new RegExp(`^╭.{${cols - 2}}╮`).test(ui.lines()[1] ?? ''));
	}

	stream(20);
	for (const turn of turns) turn.end();
	await Promise.all([ui.waitFor('took'), steady.waitFor('took')]);
	await eventually(() => expect(untimed(ui)).toBe(untimed(steady)));
});
