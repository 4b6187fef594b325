import {existsSync} from 'node:fs';
import {expect, test} from 'vitest';
import {inkSwaps} from '../../../scripts/ink-swaps.js';
import {startConsole, type TestConsole} from '../../support/pty.js';
import {expectModesRestored} from '../../support/shell.js';
import {bundle} from './bundle.js';

const fixture = await bundle('screen.tsx', [inkSwaps()]);
const command = `'${process.execPath}' '${fixture}'`;

async function open(script = `exec ${command}`, env = {}) {
	const ui = startConsole({command: ['/bin/sh', '-c', script], cols: 40, rows: 10, env: {CI: 'true', ...env}});
	await ui.waitFor('line 7');
	return ui;
}

function typeUntil(ui: TestConsole, keys: string, expected: string) {
	ui.write(keys);
	return ui.waitFor(expected);
}

test('keeps the real cursor at the insertion point, and never clears the screen', async () => {
	const ui = await open();
	await typeUntil(ui, 'a日本', '│a日本');
	await expect.poll(ui.cursor).toEqual({x: 6, y: 9});
	ui.write('\x1b[D');
	await expect.poll(ui.cursor).toEqual({x: 4, y: 9});
	await typeUntil(ui, '\x0e', 'line 8');
	await expect.poll(ui.cursor).toEqual({x: 4, y: 9});
	expect(ui.screen().split('\n')[0]).toBe(`│${'resumed 0'.padEnd(38)}│`);
	expect(ui.raw()).not.toMatch(/\x1b\[[23]J/);
});

test('leaves no debris after resizing, or after Ctrl+L', async () => {
	const ui = await open();
	const before = ui.screen();
	ui.resize(12, 4);
	await ui.waitFor('│line 1    │');
	ui.resize(40, 10);
	await expect.poll(ui.screen).toBe(before);
	ui.terminal.write('\x1b[3;3Hnoise');
	await ui.waitFor('noise');
	ui.write('\x0c');
	await expect.poll(ui.screen).toBe(before);
});

test('captures the mouse until told not to', async () => {
	const ui = await open();
	expect(ui.terminal.modes.mouseTrackingMode).toBe('vt200');
	ui.write('\x14');
	await expect.poll(() => ui.terminal.modes.mouseTrackingMode).toBe('none');
});

test.each([
	['quitting', '\x03', 'status 0'],
	['a render error', '\x18', 'Error: the component broke'],
])('gives the shell back after %s', async (_, keys, expected) => {
	const ui = await open(`was=$(stty -g); ${command}; echo status $?; [ $was = $(stty -g) ] && echo same; read _`);
	await typeUntil(ui, keys, 'same');
	const {normal} = ui.terminal.buffer;
	const scrollback = Array.from({length: normal.length}, (_, y) => normal.getLine(y)?.translateToString(true));
	expect(scrollback.join('\n')).toContain(expected);
	expectModesRestored(ui);
});

test('gives the shell back after a signal that nobody handles', async () => {
	const ui = await open();
	ui.signal('SIGTERM');
	await expect.poll(() => ui.terminal.buffer.active.type).toBe('normal');
	expectModesRestored(ui);
});

test('suspends to the shell and resumes', async () => {
	const ui = await open(`set -m; ${command}; echo stopped; read _; fg`);
	await typeUntil(ui, '\x1a', 'stopped');
	expectModesRestored(ui);
	ui.terminal.write('\x1b]2;the shell\x07');
	await typeUntil(ui, '\r', 'resumed 1');
	await typeUntil(ui, 'x', '│x');
	expect(ui.screen()).toContain('resumed 1');
	expect(ui.title()).toBe('(2 waiting) agent-console');
});

test.each(['SIGTSTP', 'SIGCONT'])('carries on after %s from outside', async signal => {
	const ui = await open();
	ui.signal(signal);
	await ui.waitFor('resumed 1');
	await typeUntil(ui, 'x', '│x');
});

test('lends the terminal to an editor, along with Ctrl+C', async () => {
	const VISUAL = `trap 'echo caught' INT; edit() { echo editing; read text || read text; echo "$text" > "$1"; }; edit`;
	const ui = await open(undefined, {VISUAL});
	await typeUntil(ui, '\x07', 'editing');
	expectModesRestored(ui);
	await typeUntil(ui, '\x03', 'caught');
	await typeUntil(ui, 'from the editor\r', '│from the editor');
	await typeUntil(ui, '!', '│from the editor!');
});

test('reports a hang-up', async () => {
	const ui = await open();
	ui.hangUp();
	await expect.poll(() => existsSync(`${fixture}.hung-up`)).toBe(true);
});
