import {existsSync, readFileSync} from 'node:fs';
import path from 'node:path';
import xterm from '@xterm/headless';
import {expect} from 'vitest';
import {afterTest} from '../../support/cleanup.js';
import {cliPath, type TestConsole} from '../../support/pty.js';
import {type StageOptions, stage} from './stage.js';

/** `console` runs the program, and `report` says whether the terminal's settings are as they were. */
const prelude = `
	was=$(stty -g)
	console() { sh -c 'echo $$ > ~/pid; exec "$@"' sh "$@"; }
	report() { [ "$was" = "$(stty -g)" ] && echo "stty same" || echo "stty changed"; }
`;

/** Like `stage`, with the console started by a shell script that stays until the test finishes. */
export async function stageInShell(script: string, options: StageOptions = {}) {
	const whole = `${prelude}${script}; rm ~/pid; echo finished; read _`;
	const staged = await stage({...options, command: ['/bin/sh', '-c', whole, 'sh', process.execPath, cliPath]});
	const pidFile = path.join(staged.ui.home, 'pid');
	const signal = (name: NodeJS.Signals) => process.kill(Number(readFileSync(pidFile, 'utf8')), name);
	afterTest(() => existsSync(pidFile) && signal('SIGKILL'));
	return {...staged, signal};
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

/** Call it while the shell has the terminal, after a `report`. */
export async function expectRestored(ui: TestConsole): Promise<void> {
	await ui.waitFor(/stty (same|changed)/);
	const count = (pattern: RegExp) => ui.raw().match(pattern)?.length ?? 0;
	expect(ui.screen()).not.toContain('stty changed');
	expect(changedModes(ui.raw())).toEqual([]);
	expect(ui.terminal.modes).toEqual(new xterm.Terminal().modes);
	expect(ui.terminal.buffer.active.type).toBe('normal');
	expect(count(/\x1b\[<u/g), 'keyboard flags popped').toBe(count(/\x1b\[>\d+u/g));
	expect(count(/\x1b\[23;0t/g), 'titles popped').toBe(count(/\x1b\[22;0t/g));
}
