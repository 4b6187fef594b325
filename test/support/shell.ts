import {readFileSync} from 'node:fs';
import path from 'node:path';
import xterm from '@xterm/headless';
import {expect} from 'vitest';
import {type ChatOptions, startChat} from './chat.js';
import {afterTest} from './cleanup.js';
import {unlessEnded} from './processes.js';
import {cliPath, type TestConsole} from './pty.js';

/** `console` runs the program, and `report` says whether the terminal's settings are as they were. */
const prelude = `
	was=$(stty -g)
	console() { sh -c 'echo $$ > ~/pid; exec "$@"' sh "$@"; }
	report() { [ "$was" = "$(stty -g)" ] && echo "stty same" || echo "stty changed"; }
`;

/** Like `startChat`, with the console started by a shell script that stays until the test finishes. */
export async function startChatInShell(script: string, options: ChatOptions = {}) {
	const whole = `${prelude}${script}; rm ~/pid; echo finished; read _`;
	const chat = await startChat({...options, command: ['/bin/sh', '-c', whole, 'sh', process.execPath, cliPath]});
	const pidFile = path.join(chat.ui.home, 'pid');
	const signal = (name: NodeJS.Signals) => process.kill(Number(readFileSync(pidFile, 'utf8')), name);
	afterTest(() => unlessEnded(() => signal('SIGKILL')));
	return {...chat, signal};
}

/** Wrapping and the cursor. */
const onByDefault = ['7', '25'];

/** Read from the bytes, since the emulator does not know every mode. */
function changedModes(raw: string): string[] {
	const changed = new Set<string>();
	for (const [, modes = '', action] of raw.matchAll(/\x1b\[\?([\d;]+)([hlr])/g)) {
		for (const mode of modes.split(';')) {
			const isRestored = action === 'r' || (action === 'h') === onByDefault.includes(mode);
			changed[isRestored ? 'delete' : 'add'](mode);
		}
	}

	return [...changed];
}

export function expectModesRestored(ui: TestConsole): void {
	const count = (pattern: RegExp) => ui.raw().match(pattern)?.length ?? 0;
	expect(changedModes(ui.raw())).toEqual([]);
	expect(ui.terminal.modes).toEqual(new xterm.Terminal().modes);
	expect(ui.terminal.buffer.active.type).toBe('normal');
	expect(count(/\x1b\[<u/g), 'keyboard flags popped').toBe(count(/\x1b\[>\d+u/g));
	expect(count(/\x1b\[>4m/g), 'modified keys reset').toBe(count(/\x1b\[>4;1m/g));
	expect(count(/\x1b\[23;0t/g), 'titles popped').toBe(count(/\x1b\[22;0t/g));
}

/** Call it while the shell has the terminal, after a `report`. */
export async function expectRestored(ui: TestConsole): Promise<void> {
	await ui.waitFor(/stty (same|changed)/);
	expect(ui.screen()).not.toContain('stty changed');
	expectModesRestored(ui);
}
