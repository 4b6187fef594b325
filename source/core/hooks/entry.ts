// What `--install` writes. It stays in people's settings, so every later release must still recognise and run it.
import {realpathSync} from 'node:fs';
import path from 'node:path';
import type {JsonObject} from '../../library/protocol/json.js';
import {ifReadable} from '../files/disk.js';
import {splitWords} from '../files/paths.js';
import {shellWord} from '../programs/shell-word.js';
import {eventNames, type HookKind} from './event.js';

/** One hook, for the tools that `matcher` fits, or for all of them. */
export type HookEntry = {readonly event: string; readonly matcher?: string; readonly handler: JsonObject};

/** On top of the wait for people: for starting, for connecting, and for withdrawing the request. */
const spareSeconds = 60;

const realPathOf = (file = ''): string | undefined => ifReadable(() => realpathSync(file));

/** A link that is made for one shell, as fnm's are, or for one run of npx. */
const isPassing = (file: string): boolean => /^\/run\/user\/|_multishells\/|\/node_modules\//.test(file);

/** A version manager deletes a version's own folder at the next upgrade, and moves its link to the new one. */
function lastingNode(): string {
	const {execPath, env} = process;
	if (!/\d/.test(execPath)) return execPath;
	const onPath = (env.PATH ?? '').split(':').map(folder => path.join(folder, 'node'));
	const homebrews = execPath.replace(/\/Cellar\/([^/]+)\/[^/]+\//, '/opt/$1/');
	const links = [...onPath, homebrews].filter(file => file !== execPath && path.isAbsolute(file) && !isPassing(file));
	return links.find(link => realPathOf(link) === execPath) ?? execPath;
}

/** The Node and the script that are running. */
export function thisProgram(): string[] {
	const {execPath, argv} = process;
	const node = lastingNode();
	const script = realpathSync(argv[1] ?? '');
	// A global package is inside its Node's folder.
	const linked = path.join(node, path.relative(execPath, script));
	return [node, realPathOf(linked) === script ? linked : script];
}

/** Exit 2 blocks the tool even in versions of the agents that do not know `onFailure`. Codex may run this in fish. */
const orBlock =
	' || /bin/sh -c \'echo "This gate could not run. If Node or agent-console has moved, a person must install it again." >&2; exit 2\'';

export function entryOf(
	kind: HookKind,
	matcher: string | undefined,
	words: readonly string[],
	waitMs: number,
): HookEntry {
	const command = words.map(shellWord).join(' ');
	const timeout = Math.ceil(waitMs / 1000) + spareSeconds;
	const handler =
		kind === 'gate'
			? {type: 'command', command: command + orBlock, timeout, onFailure: 'block'}
			: {type: 'command', command, timeout};
	return {event: eventNames[kind], matcher, handler};
}

/** `--install` wrote it, wherever the program then was, or somebody wrote the same by hand. Anyone could do that. */
export const looksOurs = (command: unknown, agentName: string): command is string =>
	typeof command === 'string' &&
	new RegExp(`^(?:\\S*/)?agent-console hook ${agentName}(?: |$)| hook ${agentName} --entry-version \\d+ `).test(
		command,
	);

/** Whether a command runs the `hook` of this very program, and nothing else. */
export function isOurHook(command: unknown): boolean {
	if (typeof command !== 'string') return false;
	const words = splitWords(command);
	const [node = '', script = '', name] = words;
	const isOurs = ['cli.js', 'cli.cjs'].some(
		each => realPathOf(script) === path.resolve(realPathOf(process.argv[1]) ?? '', '..', each),
	);
	const isOurNode = path.isAbsolute(node) && realPathOf(node) === process.execPath;
	return isOurNode && isOurs && name === 'hook' && words.map(shellWord).join(' ') === command;
}
