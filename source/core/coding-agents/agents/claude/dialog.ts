// Claude Code shows its own dialog while a prompts hook waits. A "No" there ends the hook with SIGTERM, but after a
// "Yes" the hook is told nothing. So we watch two files that Claude keeps, to know when to withdraw the request.
import {fstatSync, readFileSync} from 'node:fs';
import path from 'node:path';
import {isDeepStrictEqual} from 'node:util';
import type {Env} from '../../../../library/connection/options.js';
import {parseObject} from '../../../../library/protocol/json.js';
import {ifReadable, readRange, withFile} from '../../../files/disk.js';
import {fieldsOf, type HookEvent} from '../../../hooks/event.js';
import {claudeHomeOf} from './home.js';

/** The call that we ask about is among the transcript's last lines. */
const tailBytes = 4 * 1024 * 1024;

/** Neither file is promised to hooks, so one that cannot be read only has no news. */
const quietly = (look: () => boolean) => (): boolean => ifReadable(look) ?? false;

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

export const processOf = (env: Env): number => Number(env.CLAUDE_PID);

export function signsOfAnswer(event: HookEvent, env: Env): (() => boolean)[] {
	if (event.kind !== 'prompts') return [];
	const pid = processOf(env);
	return [
		...(pid > 0 ? [dialogsClosed(path.join(claudeHomeOf(env), 'sessions', `${pid}.json`))] : []),
		...(event.transcript ? [callEnded(event, event.transcript)] : []),
	];
}
