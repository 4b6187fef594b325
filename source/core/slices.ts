import {setImmediate} from 'node:timers/promises';

const sliceMs = 8;

/** For a long loop: it pauses now and then, so that keys, paints and questions are not held up. */
export async function* inSlices<T>(items: Iterable<T>): AsyncGenerator<T> {
	let until = performance.now() + sliceMs;
	for (const item of items) {
		yield item;
		if (performance.now() < until) continue;
		await setImmediate();
		until = performance.now() + sliceMs;
	}
}
