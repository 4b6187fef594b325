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

/** Copies by command where the sequence is ignored: in tmux with its default settings, and in macOS's Terminal. */
export function copyByCommand(text: string, env: NodeJS.ProcessEnv = process.env, platform = process.platform): void {
	const pipeTo = (program: string, args: string[], variables = {}): void => {
		const child = execFile(program, args, {env: {...env, ...variables}, timeout: 1000}, () => {});
		child.stdin?.on('error', () => {}).end(text);
	};

	if (env.TMUX) pipeTo('tmux', ['load-buffer', '-w', '-']);
	// Over SSH it would be the wrong machine's clipboard. pbcopy takes its encoding from the locale.
	if (platform === 'darwin' && !env.SSH_CONNECTION) pipeTo('pbcopy', [], {LC_ALL: 'en_US.UTF-8'});
}
