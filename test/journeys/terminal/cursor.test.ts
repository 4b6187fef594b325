import {expect, test} from 'vitest';
import {ask, startChat} from '../../support/chat.js';
import type {TestConsole} from '../../support/pty.js';

const word = '日本語한글';

const cellAt = (ui: TestConsole, x: number, y: number) => ui.terminal.buffer.active.getLine(y)?.getCell(x)?.getChars();

// One of the two widths leaves a single cell at the end of the row, which no wide character fits.
test.concurrent.each([80, 81])('the real cursor follows wide text over a wrap, at %i columns', async cols => {
	const {agent, ui} = await startChat({cols, rows: 24});
	const turn = await ask(ui, agent);
	let chunks = 0;
	/** Checks a frame that the stream caused, and not a key. */
	async function expectCursorBy(offset: number, character: string) {
		const isPlaced = () => cellAt(ui, ui.cursor().x + offset, ui.cursor().y) === character;
		await ui.waitFor(isPlaced);
		turn.text(`${word} 👩‍💻 (${++chunks}) `);
		await ui.waitFor(`(${chunks})`);
		expect(isPlaced()).toBe(true);
		expect(ui.raw().match(/\x1b\[\?25[hl](?=\x1b\[\?2026l)/g)?.length).toBeGreaterThan(chunks);
		const divide = ui.lines()[1]?.indexOf('╮') ?? 0;
		for (let y = 1; y < 23; y++) {
			const edges = [0, divide, divide + 1, cols - 1].map(x => cellAt(ui, x, y));
			expect(edges.join(''), ui.screen()).toMatch(/^[╭╮╰╯├┤│]{4}$/);
		}
	}

	ui.type(word.repeat(3));
	await expectCursorBy(-2, '글');
	for (const character of word.repeat(2)) {
		ui.type(character);
		// At the very end of a row, the insertion point is on the next.
		ui.type('字');
		ui.press('left');
		await ui.waitFor('字');
		await expectCursorBy(0, '字');
		ui.press('delete');
		await ui.waitForGone('字');
	}

	await expectCursorBy(-2, '글');
	expect(ui.lines()[ui.cursor().y - 1]).toContain(`> ${word}`);
	const {y} = ui.cursor();
	ui.press(...Array(2 * word.length).fill('left'));
	await expectCursorBy(0, '日');
	expect(ui.cursor().y).toBe(y - 1);
});
