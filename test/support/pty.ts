import {spawn} from 'node:child_process';
import {readSync} from 'node:fs';
import path from 'node:path';
import pty from '@lydell/node-pty';
import {stopBackground} from './background.js';
import {afterTest, temporaryFolder} from './cleanup.js';
import {keyBytes} from './keys.js';
import {createTerminal} from './terminal.js';
import {eventually} from './wait.js';

/** Added to a clean environment. `undefined` removes a variable. */
type Env = Record<string, string | undefined>;
type Condition = string | RegExp | ((screen: string) => unknown);
export type PipeOptions = {
	env?: Env;
	input?: string | Buffer;
	cwd?: string;
	/** A script to run in place of the built program. */
	file?: string;
};
export type ConsoleOptions = {
	args?: readonly string[];
	env?: Env;
	cols?: number;
	rows?: number;
	/** What to run in place of the built program: a file, or a file and its first arguments. */
	command?: string | readonly string[];
	cwd?: string;
};
export type TestConsole = ReturnType<typeof startConsole>;

export const cliPath = path.resolve(import.meta.dirname, '../../dist/cli.js');

const statesInUse = new Set<string>();

/** Only what is named here is inherited, so that no test can reach the developer's own bus, contexts or history. */
function cleanEnv(overrides: Env = {}) {
	const home = overrides.HOME ?? temporaryFolder();
	const {PATH, AGENT_CONSOLE_NATS_SERVER} = process.env;
	const env = {
		PATH,
		AGENT_CONSOLE_NATS_SERVER,
		HOME: home,
		XDG_CONFIG_HOME: path.join(home, '.config'),
		XDG_STATE_HOME: path.join(home, '.local/state'),
		XDG_CACHE_HOME: path.join(home, '.cache'),
		TERM: 'xterm-256color',
		LANG: 'C.UTF-8',
		...overrides,
	};
	// Added before a home's first program, this runs once all have been killed, so no console starts its process again.
	const state = env.XDG_STATE_HOME ?? home;
	if (!statesInUse.has(state)) afterTest(() => statesInUse.delete(state) && stopBackground(env));
	statesInUse.add(state);
	return {home, env: Object.fromEntries(Object.entries(env).filter(([, value]) => value !== undefined))};
}

function holds(condition: Condition, screen: string): boolean {
	if (typeof condition === 'string') return screen.includes(condition);
	return condition instanceof RegExp ? screen.search(condition) >= 0 : Boolean(condition(screen));
}

/** Node takes a short read from a terminal whose program has gone for its end, and would drop the program's last words. */
function readToTheEnd({_socket: socket, fd}, feed: (text: string) => void): void {
	const destroy = socket.destroy.bind(socket);
	socket.destroy = (...args) => {
		const pieces = [];
		try {
			for (let size = 1; size > 0 && !socket.destroyed; ) {
				const piece = Buffer.alloc(4096);
				size = readSync(fd, piece);
				pieces.push(piece.subarray(0, size));
			}
		} catch {
			// Reading a terminal that has nothing more is an error.
		}

		if (pieces.length > 0) feed(Buffer.concat(pieces).toString());
		return destroy(...args);
	};
}

/** Runs the built program in a terminal, until the test finishes. */
export function startConsole({args = [], cols = 100, rows = 30, command, cwd, ...options}: ConsoleOptions = {}) {
	const {home, env} = cleanEnv(options.env);
	const [file = '', ...leading] = [command ?? [process.execPath, cliPath]].flat();
	const child = pty.spawn(file, [...leading, ...args], {cols, rows, env, cwd});
	const view = createTerminal(cols, rows);
	let running = true;
	const write = (bytes: string) => void (running && child.write(bytes));
	const signal = (name: NodeJS.Signals) => void (running && child.kill(name));
	child.onData(view.feed);
	readToTheEnd(child, view.feed);
	view.terminal.onData(write);
	const exited = new Promise<{exitCode: number; signal?: number}>(resolve => {
		child.onExit(result => {
			running = false;
			view.terminal.write('', () => resolve(result));
		});
	});
	afterTest(async () => {
		signal('SIGKILL');
		await exited;
	});

	async function waitUntil(wanted: boolean, condition: Condition, timeout?: number): Promise<void> {
		const look = () => {
			if (!view.isMidFrame() && holds(condition, view.screen()) === wanted) return;
			const state = running ? '' : ' (the program has exited)';
			throw new Error(`${wanted ? 'Never saw' : 'Still saw'} ${condition}${state}:\n${view.screen()}`);
		};

		await eventually(look, timeout);
	}

	return {
		...view,
		pid: child.pid,
		home,
		exited,
		write,
		signal,
		type: write,
		press: (...names: string[]) => write(names.map(keyBytes).join('')),
		paste: (text: string) => write(`\x1b[200~${text}\x1b[201~`),
		waitFor: (condition: Condition, timeout?: number) => waitUntil(true, condition, timeout),
		waitForGone: (condition: Condition, timeout?: number) => waitUntil(false, condition, timeout),
		resize(newCols: number, newRows: number) {
			view.terminal.resize(newCols, newRows);
			child.resize(newCols, newRows);
		},
		/** Closes the terminal's end, as closing its window does. The method is missing from node-pty's types. */
		hangUp: () => (child as unknown as {destroy(): void}).destroy(),
	};
}

/** Runs the built program on pipes, until the test finishes. Its standard input stays open unless `input` is given. */
export function spawnCli(args: readonly string[], options: PipeOptions = {}) {
	const {home, env} = cleanEnv(options.env);
	const child = spawn(process.execPath, [options.file ?? cliPath, ...args], {env, cwd: options.cwd});
	const output = {stdout: '', stderr: ''};
	for (const name of ['stdout', 'stderr'] as const) {
		child[name].setEncoding('utf8').on('data', text => {
			output[name] += text;
		});
	}

	// The program may exit without reading its input.
	child.stdin.on('error', () => {});
	if (options.input !== undefined) child.stdin.end(options.input);
	const exited = new Promise<{code: number | null} & typeof output>((resolve, reject) => {
		child.on('error', reject).on('close', code => resolve({code, ...output}));
	});
	afterTest(async () => {
		child.kill('SIGKILL');
		await exited;
	});
	return {child, home, exited, stdout: () => output.stdout, stderr: () => output.stderr};
}

export const runCli = (args: readonly string[], options: PipeOptions = {}) =>
	spawnCli(args, {...options, input: options.input ?? ''}).exited;
