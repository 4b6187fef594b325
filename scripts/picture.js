// Runs the demo in a terminal emulator, and draws what is on its screen as SVG.
import path from 'node:path';
import {setTimeout} from 'node:timers/promises';
import pty from '@lydell/node-pty';
import xterm from '@xterm/headless';
import {root} from './root.js';

const [cols, rows] = [112, 22];
const [cellWidth, cellHeight, margin] = [8.4, 17, 12];
const [background, foreground] = ['#1d1f21', '#d8dad8'];
const palette = [background, '#e06c75', '#98c379', '#e5c07b', '#61afef', '#c678dd', '#56b6c2', foreground];

const escapeXml = text => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

/** Neighbouring cells of one style, joined. */
function runsOf(line) {
	const runs = [];
	for (let x = 0; x < cols; x++) {
		const cell = line.getCell(x);
		const colour = cell.isFgDefault() ? foreground : palette[cell.getFgColor() % 8];
		const style = `${cell.isBold() ? ' font-weight="bold"' : ''}${cell.isDim() ? ' opacity=".6"' : ''}`;
		const look = {colour, style, isInverse: Boolean(cell.isInverse())};
		if (JSON.stringify(look) !== JSON.stringify(runs.at(-1)?.look)) runs.push({x, look, text: ''});
		runs.at(-1).text += cell.getChars() || ' ';
	}

	return runs;
}

function drawRun({x, look: {colour, style, isInverse}, text}, y) {
	const [left, top] = [(margin + x * cellWidth).toFixed(1), margin + y * cellHeight];
	const width = (text.length * cellWidth).toFixed(1);
	const box = isInverse
		? `<rect x="${left}" y="${top}" width="${width}" height="${cellHeight}" fill="${colour}"/>`
		: '';
	if (text.trim() === '') return box;
	const place = `x="${left}" y="${top + 13}" textLength="${width}"`;
	return `${box}<text ${place} fill="${isInverse ? background : colour}"${style}>${escapeXml(text)}</text>`;
}

function toSvg(lines) {
	const size = `width="${Math.ceil(cols * cellWidth + 2 * margin)}" height="${rows * cellHeight + 2 * margin}"`;
	const font = 'font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="14"';
	return [
		`<svg xmlns="http://www.w3.org/2000/svg" ${size} ${font} xml:space="preserve" style="white-space:pre">`,
		`<rect width="100%" height="100%" rx="8" fill="${background}"/>`,
		...lines.map((line, y) =>
			runsOf(line)
				.map(run => drawRun(run, y))
				.join(''),
		),
		'</svg>\n',
	].join('\n');
}

export async function takePicture() {
	const terminal = new xterm.Terminal({cols, rows, allowProposedApi: true});
	const {NO_COLOR: _, ...env} = process.env;
	const demo = pty.spawn(process.execPath, [path.join(root, 'dist/cli.js'), 'demo'], {cols, rows, env});
	demo.onData(data => terminal.write(data));
	const lines = () => Array.from({length: rows}, (_, y) => terminal.buffer.active.getLine(y));

	async function waitFor(pattern) {
		const until = Date.now() + 60_000;
		while (!lines().some(line => pattern.test(line.translateToString()))) {
			if (Date.now() > until) throw new Error(`The demo never showed ${pattern}.`);
			await setTimeout(50);
		}
	}

	try {
		await waitFor(/○ flaky/);
		demo.write('\x1b[13uclean up the build folder\x1b[13u');
		await waitFor(/waiting 0:02 · \^O to answer/);
		return toSvg(lines());
	} finally {
		demo.kill('SIGTERM');
	}
}
