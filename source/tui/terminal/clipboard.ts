import {execFile} from 'node:child_process';
import {osc, throughTmux} from './osc.js';

/** Terminals silently drop a sequence of more than about 100 kB, and base64 adds a third. */
export const maxCopyBytes = 74_994;

/** The OSC 52 sequence that puts a text on the clipboard, over SSH too. */
export function copySequence(text: string, env: NodeJS.ProcessEnv = process.env): string {
	const sequence = osc(`52;c;${Buffer.from(text).toString('base64')}`);
	// tmux obeys the first under `set-clipboard on`, and the second under `allow-passthrough on`.
	return env.TMUX ? sequence + throughTmux(sequence) : sequence;
}

/** With its default settings tmux ignores both sequences, but copies when asked by command. Best effort. */
export function copyInTmux(text: string, env: NodeJS.ProcessEnv = process.env): void {
	if (!env.TMUX) return;
	const tmux = execFile('tmux', ['load-buffer', '-w', '-'], {env, timeout: 1000}, () => {});
	tmux.stdin?.on('error', () => {}).end(text);
}
