import path from 'node:path';
import {expect} from 'vitest';
import {lookUpAddress} from '../support/caller.js';
import {startServer} from '../support/nats.js';
import {spawnCli} from '../support/pty.js';
import {connectWith} from '../support/secure-servers.js';

/** By the agent's name. */
export const scripts = {
	echo: '01-echo',
	local: '02-local-model',
	llm: '03-hosted-model',
	tools: '04-tools',
	approval: '05-approval',
};

export function runDemo(name: string, args: string[], env: Record<string, string> = {}) {
	const file = path.join(import.meta.dirname, '../../dist/demos', `${scripts[name]}.js`);
	const demo = spawnCli(['--no-context', ...args], {file, env});
	const exited = demo.exited.then(({code}) => code);
	return {
		exited,
		output: () => demo.stdout() + demo.stderr(),
		interrupt() {
			demo.child.kill('SIGINT');
			return exited;
		},
	};
}

/** A demo that is serving on a server of its own, and a caller's connection to it. */
export async function serveDemo(name: string, {args = [] as string[], env = {}} = {}) {
	const {url} = await startServer();
	const demo = runDemo(name, ['-s', url, '--owner', 'test', ...args], env);
	await expect.poll(demo.output).toContain('Serving');
	const nc = await connectWith({server: url});
	return {demo, nc, agent: await lookUpAddress(nc, `${name}/test/demo`)};
}
