import {execFileSync} from 'node:child_process';
import xterm from '@xterm/headless';
import type {Plugin} from 'esbuild';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {inkSwaps} from '../../../scripts/ink-swaps.js';
import {linkUrls} from '../../../source/tui/text/links.js';
import {style} from '../../../source/tui/text/style.js';
import {fit} from '../../../source/tui/text/width.js';
import {bundle} from './bundle.js';
import type {Pane} from './fixtures/panes.js';

const stock = await bundle('frames.tsx', []);
const cached = await bundle('frames.tsx', [inkSwaps()]);

const render = (program: string, layouts: Pane[][]): {frame: string; milliseconds: number}[] =>
	JSON.parse(execFileSync(process.execPath, [program], {input: JSON.stringify(layouts), maxBuffer: 1e8}).toString());

/** Each cell's character and style, since the same picture can be written with different sequences. */
async function cellsOf(frame: string): Promise<string[]> {
	const terminal = new xterm.Terminal({cols: 80, rows: 6, convertEol: true, allowProposedApi: true});
	await new Promise<void>(resolve => terminal.write(frame, resolve));
	return Array.from({length: 80 * 6}, (_, index) => {
		const cell = terminal.buffer.active.getLine(Math.floor(index / 80))?.getCell(index % 80);
		const styles = [cell?.isBold(), cell?.isDim(), cell?.isItalic(), cell?.isUnderline(), cell?.isInverse()];
		return [cell?.getChars() || ' ', cell?.getFgColor(), cell?.getBgColor(), ...styles.map(Boolean)].join();
	});
}

test('draws what stock Ink draws', async () => {
	const word = fc.constantFrom(
		'plain',
		' ',
		'│─╮',
		'日本語',
		'한글',
		'👩‍👩‍👧',
		'🇳🇴',
		'❤️',
		'e\u0301',
		'●',
		linkUrls('http://a.b/m'),
	);
	const paint = fc.constantFrom<(text: string) => string>(String, ...Object.values(style));
	const painted = fc.tuple(paint, paint, word, word).map(([outer, inner, a, b]) => outer(a + inner(b)));
	const row = fc.array(painted, {maxLength: 4}).map(parts => parts.join(''));
	const pane = fc
		.record({
			width: fc.integer({min: 2, max: 30}),
			rows: fc.array(row, {minLength: 1, maxLength: 5}),
			fits: fc.boolean(),
		})
		.map(({width, rows, fits}) => ({width, rows: fits ? rows.map(text => fit(text, width)) : rows}));
	const right = {width: 10, rows: ['right', 'side']};
	const layouts: Pane[][] = [
		...fc.sample(fc.tuple(pane, pane), {seed: 1, numRuns: 80}),
		[{width: 10, rows: ['\x1b[31mleft open']}, right],
		[{width: 10, rows: ['\x1b[44mbackground', '\x1b[38;5;99mindexed']}, right],
		[{width: 10, rows: ['two\nlines', 'a\tb']}, right],
		[{width: 4, rows: ['clipped'], clipped: true}, right],
		[
			{width: 10, rows: ['日本語日本']},
			{...right, overlap: 3},
		],
	];
	const expected = render(stock, layouts);
	for (const [index, {frame}] of render(cached, layouts).entries()) {
		expect(await cellsOf(frame), JSON.stringify(layouts[index])).toEqual(await cellsOf(expected[index]?.frame ?? ''));
	}
});

test('scrolls a full screen for under a third of the cost', () => {
	const rows = (width: number, text: (row: number) => string) => ({
		width,
		rows: Array.from({length: 48}, (_, row) => `│${fit(text(row), width - 2)}│`),
	});
	const layouts = Array.from({length: 25}, (_, frame) => [
		rows(40, row => `${style.green('●')} agent/owner/${row}`),
		rows(120, row => `${style.bold(`line ${frame * 7 + row}`)} ${'of a streamed answer '.repeat(4)}`),
	]);
	const [slow = 0, fast = 0] = [stock, cached].map(program =>
		Math.min(...render(program, layouts).map(result => result.milliseconds)),
	);
	expect(fast).toBeLessThan(slow / 3);
});

test('fails the build when Ink no longer has what is swapped', async () => {
	const withoutRenderer: Plugin = {
		name: 'another-ink',
		setup: build => build.onLoad({filter: /ink.build.renderer\.js$/}, () => ({contents: 'export default 0'})),
	};
	await expect(bundle('frames.tsx', [withoutRenderer, inkSwaps()])).rejects.toThrow('no longer imports ./output.js');
});
