import {type ChildProcess, spawn} from 'node:child_process';
import {once} from 'node:events';
import {closeSync, openSync, rmSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import type {Env} from '../../library/connection/options.js';
import {RequestRejectedError} from '../../library/protocol/failure.js';
import {codeOf} from '../files/problem.js';
import {endGroup} from './group.js';
import type {Guard} from './guard.js';
import {Relay} from './relay.js';

/** How long stdout may stay open after the program's exit, so that a filter such as `tee` can finish. */
const lingerMs = 1000;

export type Command = readonly [program: string, ...args: string[]];

type Options = {
	readonly input: string;
	/** Private to this run. */
	readonly folder: string;
	readonly env: Env;
	readonly guard: Guard;
	/** Ends the program, and its reason is then thrown. */
	readonly signal: AbortSignal;
	send(text: string): Promise<void>;
};

/** Stdin is a file with no name. Node's pipes are sockets, which Linux will not open as `/dev/stdin`. */
function start([program, ...args]: Command, {input, folder, env}: Options): ChildProcess {
	const file = path.join(folder, '.prompt');
	writeFileSync(file, input, {flag: 'wx', mode: 0o600});
	const stdin = openSync(file, 'r');
	try {
		rmSync(file);
		return spawn(program, args, {env, detached: true, stdio: [stdin, 'pipe', 'inherit']});
	} finally {
		closeSync(stdin);
	}
}

/**
 * Runs a program once, in a process group of its own, and settles only when all of that has ended. It rejects unless
 * the program exited 0. Gives whether it left processes behind.
 */
export async function runProgram(command: Command, options: Options): Promise<boolean> {
	const {guard, signal, send} = options;
	const child = start(command, options);
	if (child.pid === undefined || !child.stdout) {
		const [error] = await once(child, 'error');
		throw new RequestRejectedError(500, `the program could not be started (${codeOf(error)})`);
	}

	const unwatch = guard.watch(child.pid);
	const exited = once(child, 'exit');
	const relay = new Relay(child.stdout, send);
	await Promise.race([
		once(signal, 'abort'),
		relay.done.then(failure => failure ?? exited),
		exited.then(() => relay.linger(lingerMs)),
	]);
	const hadLeftovers = await endGroup(child.pid);
	unwatch();
	const [failure, [code, killedBy]] = await Promise.all([relay.finish(signal), exited]);
	signal.throwIfAborted();
	if (failure) throw failure;
	if (code === 0) return hadLeftovers;
	if (killedBy) throw new RequestRejectedError(500, `the program was ended by ${killedBy}`, {signal: killedBy});
	throw new RequestRejectedError(500, `the program exited with status ${code}`, {exit_status: code});
}
