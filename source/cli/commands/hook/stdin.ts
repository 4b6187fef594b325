import {type HookEvent, parseEvent} from '../../../core/hooks/event.js';

const maxMegabytes = 16;
/** An agent writes its event at once. A hook that waited for more would be timed out, and some agents then go ahead. */
const patienceSeconds = 30;

let reading: Promise<HookEvent | string> | undefined;

function read(resolve: (event: HookEvent | string) => void): void {
	const chunks: Buffer[] = [];
	let bytes = 0;
	const timer = setTimeout(() => end(`did not end within ${patienceSeconds} seconds`), patienceSeconds * 1000);
	function end(event: HookEvent | string): void {
		clearTimeout(timer);
		process.stdin.pause();
		resolve(event);
	}

	process.stdin
		.on('data', (chunk: Buffer) => {
			chunks.push(chunk);
			bytes += chunk.length;
			if (bytes > maxMegabytes * 1024 * 1024) end(`is over the limit of ${maxMegabytes} MB`);
		})
		.on('error', () => end('cannot be read'))
		.on('end', () => end(parseEvent(new TextDecoder().decode(Buffer.concat(chunks)))));
}

/** The event on stdin, or else what is wrong with it. Every call gives the same. */
export function readEvent(): Promise<HookEvent | string> {
	reading ??= new Promise(read);
	return reading;
}
