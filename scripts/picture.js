// Draws the README's picture: the demo's fleet, in which one agent waits for an answer.
import {writeFileSync} from 'node:fs';
import path from 'node:path';
import {setTimeout} from 'node:timers/promises';
import pty from '@lydell/node-pty';
import xterm from '@xterm/headless';
import {root} from './root.js';

const [cols, rows] = [110, 20];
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

const terminal = new xterm.Terminal({cols, rows, allowProposedApi: true});
const lines = () => Array.from({length: rows}, (_, y) => terminal.buffer.active.getLine(y));
const program = pty.spawn(process.execPath, [path.join(root, 'dist/cli.js'), 'demo'], {cols, rows});
program.onData(data => terminal.write(data));
const exited = new Promise(resolve => program.onExit(resolve));
const [enter, esc] = ['\x1b[13u', '\x1b[27u'];

async function waitFor(text) {
	const screen = () => lines().map(line => line.translateToString());
	const until = Date.now() + 120_000;
	while (!screen().some(line => line.includes(text))) {
		if (Date.now() > until) throw new Error(`The console never showed "${text}":\n${screen().join('\n')}`);
		await setTimeout(50);
	}
}

try {
	await waitFor('1 waiting');
	program.write(`${esc}g${enter}Clear out the old builds.${enter}`);
	await waitFor('waiting 0:04');
	writeFileSync(path.join(root, 'docs/console.svg'), toSvg(lines()));
} finally {
	program.kill('SIGTERM');
	await exited;
}
