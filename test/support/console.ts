import {existsSync, readdirSync, readFileSync} from 'node:fs';
import path from 'node:path';
import {startConsole} from './pty.js';

export const consoleOn = (server, args = [], options = {}) =>
	startConsole({cols: 120, rows: 32, ...options, args: [...args, '-s', server.url]});

export function send(ui, text) {
	ui.type(text);
	ui.press('enter');
}

export async function command(ui, line) {
	ui.press('ctrl+p');
	ui.type(line);
	await ui.waitFor(`:${line.slice(0, 20)}`.trimEnd());
	ui.press('enter');
}

/** The texts that were given to the clipboard. */
export const copied = ui =>
	[...ui.raw().matchAll(/\x1b\]52;c;([\w+/=]*)/g)].map(([, data]) => Buffer.from(data, 'base64').toString());

export function clickOn(ui, text) {
	const y = ui.lines().findIndex(line => line.includes(text));
	ui.write(`\x1b[<0;${ui.lines()[y].indexOf(text) + 1};${y + 1}M`);
}

/** All that a console has written to its history. */
export function stored(home) {
	const folder = path.join(home, '.local/state');
	const entries = existsSync(folder) ? readdirSync(folder, {recursive: true, withFileTypes: true}) : [];
	try {
		// Text in a temporary file is not saved yet, and a kill -9 would lose it.
		return entries
			.filter(entry => entry.isFile() && !entry.name.endsWith('.tmp'))
			.map(entry => readFileSync(path.join(entry.parentPath, entry.name), 'utf8'))
			.join('');
	} catch {
		return 'a file was replaced while it was being read';
	}
}
