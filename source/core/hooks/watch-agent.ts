// Claude Code shows its own dialog while a prompts hook waits. A "No" there ends the hook with SIGTERM, but after a
// "Yes" the hook is told nothing. So we watch two files that Claude keeps, to know when to withdraw the request.
import {fstatSync, readFileSync} from 'node:fs';
import path from 'node:path';
import {isDeepStrictEqual} from 'node:util';
import type {Env} from '../../library/connection/options.js';
import {parseObject} from '../../library/protocol/json.js';
import {readRange, withFile} from '../files/disk.js';
import type {HookAgent} from './agents.js';
import {fieldsOf, type HookEvent} from './event.js';

const pollMs = 250;
/** The call that we ask about is among the transcript's last lines. */
const tailBytes = 4 * 1024 * 1024;

/** Neither file is promised to hooks, so one that cannot be read only has no news. */
const quietly = (look: () => boolean) => (): boolean => {
	try {
		return look();
	} catch {
		return false;
	}
};

/** The session's status tells at once that the last dialog has closed. It takes two looks, since another may open. */
function dialogsClosed(sessionFile: string): () => boolean {
	let looksSinceWaiting = Number.NEGATIVE_INFINITY;
	return quietly(() => {
		const {status} = JSON.parse(readFileSync(sessionFile, 'utf8'));
		looksSinceWaiting = status === 'waiting' ? 0 : looksSinceWaiting + 1;
		return looksSinceWaiting >= 2;
	});
}

/** The transcript tells that this very call has a result, even while other dialogs are open. The event has no ID for it. */
function callEnded({tool, input}: HookEvent, transcript: string): () => boolean {
	const open = new Set<unknown>();
	let position: number | undefined;
	return quietly(() => {
		const wasOpen = open.size > 0;
		const added = withFile(transcript, 'r', descriptor => {
			const {size} = fstatSync(descriptor);
			position ??= Math.max(0, size - tailBytes);
			const bytes = readRange(descriptor, position, size);
			const whole = bytes.subarray(0, bytes.lastIndexOf('\n') + 1);
			position += whole.length;
			return whole.toString();
		});
		const blocks = added.split('\n').flatMap(line => fieldsOf(parseObject(line)?.message).content);
		for (const block of blocks.map(fieldsOf)) {
			if (block.type === 'tool_result') open.delete(block.tool_use_id);
			else if (block.name === tool && isDeepStrictEqual(block.input, input)) open.add(block.id);
		}

		return wasOpen && open.size === 0;
	});
}

function hasExited(pid: number): boolean {
	try {
		return !process.kill(pid, 0);
	} catch (error) {
		return (error as NodeJS.ErrnoException).code === 'ESRCH';
	}
}

/** Calls `onEnd` with the reason once the agent no longer waits for our answer. Returns the way to stop watching. */
export function watchAgent(agent: HookAgent, event: HookEvent, env: Env, onEnd: (reason: string) => void): () => void {
	const {ppid} = process;
	const pid = agent.name === 'claude' ? Number(env.CLAUDE_PID) : 0;
	const signs: (() => boolean)[] = [];
	if (agent.name === 'claude' && event.kind === 'prompts') {
		if (pid > 0) signs.push(dialogsClosed(path.join(agent.userFile(env), '../sessions', `${pid}.json`)));
		if (event.transcript) signs.push(callEnded(event, event.transcript));
	}

	const look = (): void => {
		if (process.ppid !== ppid || (pid > 0 && hasExited(pid))) onEnd(`${agent.title} stopped waiting`);
		else if (signs.some(sign => sign())) onEnd(`answered in the terminal of ${agent.title}`);
	};

	look();
	const timer = setInterval(look, pollMs);
	return () => clearInterval(timer);
}
