import {fork, spawn} from 'node:child_process';
import {once} from 'node:events';
import {now} from './numbers.js';

/** Starts one of the programs in load/. `call` runs one of the commands that it serves. */
export function startHelper(workspace, defer, name, execArgv = []) {
	const child = fork(workspace.helper(name), {env: workspace.freshEnv(), execArgv, serialization: 'advanced'});
	const exited = once(child, 'exit');
	const waiting = new Map();
	let calls = 0;
	child.on('message', ({id, result, error}) => waiting.get(id)(result, error));
	child.on('exit', () => {
		for (const settle of waiting.values()) settle(undefined, `the ${name} process ended`);
	});
	defer(async () => {
		if (child.connected) child.disconnect();
		await exited;
	});

	const call = (command, argument) =>
		new Promise((resolve, reject) => {
			const id = calls++;
			waiting.set(id, (result, error) => (error ? reject(new Error(error)) : resolve(result)));
			child.send({id, command, argument}, error => error && reject(error));
		});
	return {pid: child.pid, call};
}

/** A private server, and a process that plays `size` agents on it. `target` is the one that takes prompts. */
export async function startBus(workspace, defer, {size, isSigned = false, config}) {
	const {url, stop} = await workspace.startServer(config);
	defer(stop);
	const {call} = startHelper(workspace, defer, 'fleet');
	return {url, size, call, target: await call('open', {url, size, isSigned})};
}

/** Runs Node on pipes, and times it from spawn to exit. */
export async function timeNode(workspace, args, input, {env = workspace.freshEnv(), cwd} = {}) {
	const startedAt = now();
	const stdio = [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'];
	const child = spawn(process.execPath, args, {env, cwd, stdio, timeout: 30_000});
	child.stdin?.end(input);
	let output = '';
	for (const stream of [child.stdout, child.stderr]) {
		stream.on('data', data => {
			output += data;
		});
	}

	const [code] = await once(child, 'close');
	if (code !== 0) throw new Error(`node ${args.join(' ')} ended with ${code}: ${output}`);
	return {elapsedMs: now() - startedAt, output};
}

export const timeBareNode = async workspace => (await timeNode(workspace, ['-e', '0'])).elapsedMs;
