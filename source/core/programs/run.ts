import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {closeSync, openSync, rmSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {setImmediate, setTimeout} from 'node:timers/promises';
import type {Env} from '../../library/connection/options.js';
import {publicFailure, type RequestRejectedError} from '../../library/protocol/failure.js';
import {codeOf} from '../files/problem.js';
import type {ProgramCommand} from './find.js';
import {endGroup, graceMs} from './group.js';
import type {Guard} from './guard.js';
import {type Pipes, readerOf} from './pipes.js';
import {othersHolding} from './processes.js';
import {Relay} from './relay.js';

/** How long stdout may stay open after the program's exit, so that a filter such as `tee` can finish. */
const lingerMs = 5000;

type Options = {
	readonly input: string;
	/** A temporary folder that is private to this run. */
	readonly folder: string;
	readonly env: Env;
	readonly guard: Guard;
	readonly pipes: Pipes;
	/** Aborting this ends the program, and the signal's reason is then thrown. */
	readonly signal: AbortSignal;
	send(text: string): Promise<void>;
};

type Result = {
	/** Missing if the program exited 0 and all of its output was sent. */
	readonly failure?: unknown;
	readonly hadLeftovers: boolean;
};

/** Stdin is a file with no name, so that a program may open it as `/dev/stdin`, or never read it. */
function start([program, ...args]: ProgramCommand, {input, folder, env, pipes}: Options) {
	const file = path.join(folder, '.prompt');
	writeFileSync(file, input, {flag: 'wx', mode: 0o600});
	const stderr = pipes.stderr();
	const pipe = pipes.take();
	const reader = pipe && readerOf(pipe);
	const stdin = openSync(file, 'r');
	try {
		rmSync(file);
		const child = spawn(program, args, {env, detached: true, stdio: [stdin, pipe?.writer ?? 'pipe', stderr ?? 2]});
		return {child, stdout: reader ?? child.stdout, holders: () => (pipe ? othersHolding(pipe.reader) : [])};
	} finally {
		for (const descriptor of [stdin, pipe?.writer, stderr]) if (descriptor !== undefined) closeSync(descriptor);
	}
}

function stillHeld(names: readonly string[]): RequestRejectedError {
	const holder = names.slice(0, 5).join(', ') || 'a process that it started';
	const problem = `${lingerMs / 1000} s after the program's exit, its stdout was still held by ${holder}`;
	return publicFailure(
		'stdout left open',
		`${problem}, so the reply may be cut. Wait for that, or redirect its output`,
	);
}

/** The error for a process that has ended when or as it should not. `what` names it for the caller. */
export function exitFailure(what: string, code: number | null, signal: string | null): RequestRejectedError {
	if (signal) return publicFailure(`ended by ${signal}`, `${what} was ended by ${signal}`, {signal});
	return publicFailure(`exit status ${code}`, `${what} exited with status ${code}`, {exit_status: code});
}

/** Runs a program once, in a process group of its own, and settles only when all of that group has ended. */
export async function runProgram(command: ProgramCommand, options: Options): Promise<Result> {
	const {guard, signal, send} = options;
	const {child, stdout, holders} = start(command, options);
	if (child.pid === undefined || !stdout) {
		stdout?.destroy();
		const [error] = await once(child, 'error');
		throw publicFailure('could not start', `the program could not be started (${codeOf(error)})`);
	}

	const unwatch = guard.watch(child);
	const exited = once(child, 'exit');
	const relay = new Relay(stdout, send);
	const held = await Promise.race([
		once(signal, 'abort').then(() => undefined),
		relay.done.then(failure => failure ?? exited).then(() => undefined),
		exited.then(async () => ((await relay.staysOpen(lingerMs)) ? stillHeld(holders()) : undefined)),
	]);
	const hadLeftovers = await endGroup(child.pid);
	unwatch();
	// A program that we may not signal is given up, or it would hold its slot for ever.
	const ending = Promise.race([exited, setTimeout(graceMs, [null, 'SIGKILL'], {ref: false})]);
	const [cutBy, [code, killedBy]] = await Promise.all([relay.stop(), ending]);
	// Node reads its pipes between these two, so the program's last words on stderr come before the log's line on its end.
	await setImmediate();
	await setImmediate();
	signal.throwIfAborted();
	return {hadLeftovers, failure: cutBy ?? (code === 0 ? held : exitFailure('the program', code, killedBy))};
}
