import {existsSync} from 'node:fs';
import {spawn} from '@lydell/node-pty';
import xterm from '@xterm/headless';
import {expect, onTestFinished, test} from 'vitest';
import {inkSwaps} from '../../../scripts/ink-swaps.js';
import {bundle} from './bundle.js';

const fixture = await bundle('screen.tsx', [inkSwaps()]);
const command = `'${process.execPath}' '${fixture}'`;
const shellModes = new xterm.Terminal().modes;

function start(script: string, env = {}) {
	const terminal = new xterm.Terminal({cols: 40, rows: 10, allowProposedApi: true});
	const pty = spawn('/bin/sh', ['-c', script], {cols: 40, rows: 10, env: {...process.env, CI: 'true', ...env}});
	const line = (y: number) => terminal.buffer.active.getLine(y)?.translateToString(true) ?? '';
	const run = {
		pty,
		terminal,
		raw: '',
		title: '',
		text: () => Array.from({length: terminal.buffer.active.length}, (_, y) => line(y)).join('\n'),
		cursor: () => [terminal.buffer.active.cursorX, terminal.buffer.active.cursorY],
		shows: (text: string) => expect.poll(run.text).toContain(text),
		async press(keys: string, expected: string) {
			pty.write(keys);
			await run.shows(expected);
		},
	};
	terminal.onTitleChange(title => {
		run.title = title;
	});
	pty.onData(data => {
		run.raw += data;
		terminal.write(data);
	});
	onTestFinished(() => pty.kill('SIGKILL'));
	return run;
}

async function open(script = `exec ${command}`, env = {}) {
	const run = start(script, env);
	await run.shows('line 7');
	return run;
}

function expectRestored({terminal, raw}: ReturnType<typeof start>) {
	const count = (sequence: string) => raw.split(sequence).length;
	expect(terminal.buffer.active.type).toBe('normal');
	expect(terminal.modes).toEqual(shellModes);
	expect(count('\x1b[<u')).toBe(count('\x1b[>1u'));
	expect(count('\x1b[23;0t')).toBe(count('\x1b[22;0t'));
	expect(raw.lastIndexOf('\x1b[?25h')).toBeGreaterThan(raw.lastIndexOf('\x1b[?25l'));
}

test('keeps the real cursor at the insertion point, and never clears the screen', async () => {
	const run = await open();
	await run.press('a日本', '│a日本');
	await expect.poll(run.cursor).toEqual([6, 9]);
	run.pty.write('\x1b[D');
	await expect.poll(run.cursor).toEqual([4, 9]);
	await run.press('\x0e', 'line 8');
	await expect.poll(run.cursor).toEqual([4, 9]);
	expect(run.text().split('\n')[0]).toBe(`│${'resumed 0'.padEnd(38)}│`);
	expect(run.raw).not.toMatch(/\x1b\[[23]J/);
});

test('leaves no debris after resizing, or after Ctrl+L', async () => {
	const run = await open();
	const before = run.text();
	const resize = (columns: number, rows: number) => {
		run.terminal.resize(columns, rows);
		run.pty.resize(columns, rows);
	};

	resize(12, 4);
	await run.shows('│line 1    │');
	resize(40, 10);
	await expect.poll(run.text).toBe(before);
	run.terminal.write('\x1b[3;3Hnoise');
	await run.shows('noise');
	run.pty.write('\x0c');
	await expect.poll(run.text).toBe(before);
});

test('captures the mouse until told not to', async () => {
	const run = await open();
	expect(run.terminal.modes.mouseTrackingMode).toBe('vt200');
	run.pty.write('\x14');
	await expect.poll(() => run.terminal.modes.mouseTrackingMode).toBe('none');
});

test.each([
	['quitting', '\x03', 'status 0'],
	['a render error', '\x18', 'Error: the component broke'],
])('gives the shell back after %s', async (_, keys, expected) => {
	const run = await open(`was=$(stty -g); ${command}; echo status $?; [ $was = $(stty -g) ] && echo same; read _`);
	await run.press(keys, 'same');
	expect(run.text()).toContain(expected);
	expectRestored(run);
});

test('gives the shell back after a signal that nobody handles', async () => {
	const run = await open();
	run.pty.kill('SIGTERM');
	await expect.poll(() => run.terminal.buffer.active.type).toBe('normal');
	expectRestored(run);
});

test('suspends to the shell and resumes', async () => {
	const run = await open(`set -m; ${command}; echo stopped; read _; fg`);
	await run.press('\x1a', 'stopped');
	expectRestored(run);
	run.title = '';
	await run.press('\r', 'resumed 1');
	await run.press('x', '│x');
	expect(run.text()).toContain('resumed 1');
	expect(run.title).toBe('(2 waiting) agent-console');
});

test.each(['SIGTSTP', 'SIGCONT'])('carries on after %s from outside', async signal => {
	const run = await open();
	run.pty.kill(signal);
	await run.shows('resumed 1');
	await run.press('x', '│x');
});

test('lends the terminal to an editor, along with Ctrl+C', async () => {
	const VISUAL = `trap 'echo caught' INT; edit() { echo editing; read text || read text; echo "$text" > "$1"; }; edit`;
	const run = await open(undefined, {VISUAL});
	await run.press('\x07', 'editing');
	expectRestored(run);
	await run.press('\x03', 'caught');
	await run.press('from the editor\r', '│from the editor');
	await run.press('!', '│from the editor!');
});

test('reports a hang-up', async () => {
	const run = await open();
	(run.pty as unknown as {destroy(): void}).destroy();
	await expect.poll(() => existsSync(`${fixture}.hung-up`)).toBe(true);
});
