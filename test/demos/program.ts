import {spawn} from 'node:child_process';
import {once} from 'node:events';
import path from 'node:path';
import {expect} from 'vitest';
import {afterTest} from '../support/cleanup.js';
import {startServer} from '../support/nats.js';
import {find, join} from './support.js';

/** Runs a built demo with none of the user's settings. */
export function runDemo(name: string, args: string[], env: Record<string, string> = {}) {
	const file = path.join(import.meta.dirname, '../../dist/demos', `${name}.js`);
	const child = spawn(process.execPath, [file, '--no-context', ...args], {env});
	const exited = once(child, 'close').then(([code]) => code as number | null);
	let output = '';
	for (const stream of [child.stdout, child.stderr]) {
		stream.setEncoding('utf8').on('data', text => {
			output += text;
		});
	}

	afterTest(() => void child.kill('SIGKILL'));
	return {
		exited,
		output: () => output,
		interrupt() {
			child.kill('SIGINT');
			return exited;
		},
	};
}

/** A demo that is serving on a server of its own, and a caller's connection to it. */
export async function serveDemo(name: string, {args = [] as string[], env = {}} = {}) {
	const {url} = await startServer();
	const demo = runDemo(name, ['-s', url, '--owner', 'test', ...args], env);
	await expect.poll(demo.output).toContain('Serving');
	const nc = await join({server: url});
	return {demo, nc, agent: await find(nc, `${name}/test/demo`)};
}
