// What `--install` writes. It stays in people's settings, so every later release must still recognise and run it.
import {existsSync, realpathSync} from 'node:fs';
import {shellWord} from '../programs/shell-word.js';
import {eventNames, type HookKind} from './event.js';
import type {HookEntry} from './settings-file.js';

/** On top of the wait for people: for starting, for connecting, and for withdrawing the request. */
const spareSeconds = 60;

/** The Node and the script that are running. Homebrew deletes a version's own folder at the next upgrade. */
export function thisProgram(): string[] {
	const lasting = process.execPath.replace(/\/Cellar\/([^/]+)\/[^/]+\//, '/opt/$1/');
	return [existsSync(lasting) ? lasting : process.execPath, realpathSync(process.argv[1] ?? '')];
}

export function entryOf(
	kind: HookKind,
	matcher: string | undefined,
	words: readonly string[],
	waitMs: number,
): HookEntry {
	const command = words.map(shellWord).join(' ');
	const timeout = Math.ceil(waitMs / 1000) + spareSeconds;
	// Exit 2 blocks the tool even in versions of the agents that do not know `onFailure`.
	const handler =
		kind === 'gate'
			? {type: 'command', command: `${command} || exit 2`, timeout, onFailure: 'block'}
			: {type: 'command', command, timeout};
	return {event: eventNames[kind], matcher, handler};
}
