import {setTimeout} from 'node:timers/promises';
import {type HookEvent, parseEvent} from '../../../core/hooks/event.js';
import {readStdin} from '../../script/stdin.js';

const maxMegabytes = 16;
const maxBytes = maxMegabytes * 1024 * 1024;
/** An agent writes its event at once. A hook that waited for more would be timed out, and some agents then go ahead. */
const patienceSeconds = 30;

let reading: Promise<HookEvent | string> | undefined;

const eventIn = (bytes: Buffer): HookEvent | string =>
	bytes.length > maxBytes ? `is over the limit of ${maxMegabytes} MB` : parseEvent(new TextDecoder().decode(bytes));

/** The event on stdin, or else what is wrong with it. Every call gives the same. */
export function readEvent(): Promise<HookEvent | string> {
	reading ??= Promise.race([
		readStdin(maxBytes).then(eventIn, () => 'cannot be read'),
		setTimeout(patienceSeconds * 1000, `did not end within ${patienceSeconds} seconds`, {ref: false}),
	]);
	return reading;
}
