import {existsSync, rmSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {startChat} from '../../support/chat.js';
import {preload} from '../../support/preload.js';
import type {TestConsole} from '../../support/pty.js';
import {letPass, until} from '../../support/wait.js';

const lines = Array.from({length: 200}, (_, index) => `línea ${index}\tof the paste\r\n`).join('');
/** Typed on an empty draft, the last two would open the palette and the help. */
const texts = ['', '/quit ', '? '].map(start => start + lines);

/** Longer than the console waits for more of an unbracketed paste. */
const stallMs = 120;

/**
 * Gives the console one read for each piece. It is kept busy from each read until the next piece waits for it,
 * so it meets no silence however slowly this test runs, and must not take its own delay for one.
 */
async function writeWhileBusy(ui: TestConsole, [first = '', ...rest]: string[]) {
	const [stall, stalled] = [path.join(ui.home, 'stall'), path.join(ui.home, 'stalled')];
	writeFileSync(stall, '');
	ui.write(first);
	for (const [index, piece] of rest.entries()) {
		await until(() => existsSync(stalled));
		await letPass(stallMs);
		if (index < rest.length - 1) writeFileSync(stall, '');
		ui.write(piece);
		rmSync(stalled);
	}
}

test.concurrent.each([
	['a bracketed', '\x1b[200~', '\x1b[201~'],
	['an unbracketed', '', ''],
])('%s paste in several reads waits for Enter', async (_, start, end) => {
	const {agent, ui} = await startChat({env: preload('stall')});
	for (const text of texts) {
		const bytes = start + text + end;
		// Within the first line or marker, within two line ends, and within the last line or marker.
		const cuts = [0, 3, bytes.indexOf('\n'), bytes.indexOf('\n', 2000), 3000, bytes.length - 3];
		const pieces = cuts.map((cut, index) => bytes.slice(cut, cuts[index + 1]));
		await writeWhileBusy(ui, pieces);
		await ui.waitFor('> [pasted 200 lines]');
		ui.write('\r');
		(await agent.nextRequest()).end(`reply ${agent.requests.length}`);
		await ui.waitFor(new RegExp(`reply ${agent.requests.length}.*took`, 's'));
	}

	expect(agent.prompts()).toEqual(texts.map(text => text.replaceAll('\r\n', '\n')));
});

test.concurrent('a slow paint after the first character of an unbracketed paste sends no line', async () => {
	const {agent, ui} = await startChat({env: preload('stall')});
	await writeWhileBusy(ui, ['y', '\r', 'but not yet']);
	await ui.waitFor('but not yet');
	ui.press('enter');
	expect((await agent.nextRequest()).payload).toBe('y\nbut not yet');
});
