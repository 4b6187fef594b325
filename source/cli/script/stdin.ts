import {once} from 'node:events';
import {fstatSync} from 'node:fs';
import type {Readable} from 'node:stream';
import {setImmediate, setTimeout as sleep} from 'node:timers/promises';

/** How long after our start a socket has to show that it carries input. */
const socketMs = 100;

/** Stops soon after `limit` bytes, and so returns more than that if there is more. */
export async function readStream(stream: Readable, limit: number): Promise<Buffer> {
	const blocks: Buffer[] = [];
	let total = 0;
	for await (const block of stream as AsyncIterable<Buffer>) {
		blocks.push(block);
		total += block.length;
		if (total > limit) break;
	}

	return Buffer.concat(blocks);
}

export const readStdin = (limit: number): Promise<Buffer> => readStream(process.stdin, limit);

/**
 * Whether input is piped or redirected to us. A program that starts us often leaves a socket as stdin, and never writes
 * to it or closes it. So an idle socket counts as no input, and `onLate` hears if some comes after all.
 */
export async function hasStdin(onLate: () => void): Promise<boolean> {
	const stats = fstatSync(0);
	if (!stats.isSocket()) return stats.isFIFO() || stats.isFile();
	const isReadable = once(process.stdin, 'readable').then(
		() => true,
		() => false,
	);
	const isIdle = sleep(Math.max(0, socketMs - performance.now()))
		.then(() => setImmediate())
		.then(() => setImmediate(false));
	if (await Promise.race([isReadable, isIdle])) return true;
	void isReadable.then(() => process.stdin.readableLength > 0 && onLate());
	return false;
}
