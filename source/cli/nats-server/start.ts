import {type ChildProcessWithoutNullStreams, spawn} from 'node:child_process';
import {mkdtemp, rm, writeFile} from 'node:fs/promises';
import {tmpdir} from 'node:os';
import path from 'node:path';
import {createInterface} from 'node:readline';
import {Failure, messageOf} from '../../library/protocol/failure.js';

export type LocalServer = {
	readonly url: string;
	readonly port: number;
	readonly pid: number;
	/** Resolves when the process has gone, for whatever reason. */
	readonly closed: Promise<unknown>;
	/** Resolves once the process has gone. Safe to call twice. */
	stop(): Promise<void>;
};

export type StartOptions = {
	readonly binary: string;
	/** The text of a configuration file. */
	readonly config?: string | undefined;
	/** The port to listen on. By default, any free one. */
	readonly port?: number | undefined;
	onLog?(line: string): void;
};

const startTimeout = 20_000;

// Standard input closes however this process ends, even by kill -9, and the shell's reader then ends the server.
// Only KILL also ends one that was suspended.
const watchdog = `
folder=$1; shift
trap '' PIPE
exec 3<&0
"$@" 3<&- & server=$!
{ read -r _ <&3; kill -KILL $server; } >/dev/null 2>&1 & reader=$!
wait $server 2>/dev/null
kill $reader 2>/dev/null
wait
rm -rf "$folder"
`;

/** Reads the server's log until it is ready, and goes on draining it so that the server never blocks. */
function whenReady(
	shell: ChildProcessWithoutNullStreams,
	onLog: StartOptions['onLog'],
): Promise<{port: number; pid: number}> {
	let timer: NodeJS.Timeout;
	return new Promise<{port: number; pid: number}>((resolve, reject) => {
		let port = 0;
		let lastLine = 'it gave no reason';
		timer = setTimeout(() => reject(new Error('it did not become ready')), startTimeout);
		shell.on('error', reject).on('close', () => reject(new Error(lastLine)));
		createInterface(shell.stderr).on('line', line => {
			onLog?.(line);
			lastLine = line || lastLine;
			port = Number(/Listening for client connections on .*:(\d+)$/.exec(line)?.[1] ?? port);
			const pid = /^\[(\d+)\].* Server is ready$/.exec(line)?.[1];
			if (pid) resolve({port, pid: Number(pid)});
		});
	}).finally(() => clearTimeout(timer));
}

/** Starts a private nats-server on loopback, which cannot outlive this process. */
export async function startNatsServer({binary, config = '', port = -1, onLog}: StartOptions): Promise<LocalServer> {
	const folder = await mkdtemp(path.join(tmpdir(), 'agent-console-server-'));
	const file = path.join(folder, 'server.conf');
	const command = [binary, '--addr', '127.0.0.1', '--port', String(port), ...(config ? ['--config', file] : [])];
	let stop = async () => {};
	try {
		await writeFile(file, config, {mode: 0o600});
		// A session of its own keeps the terminal's Ctrl+C away, so that clients can say goodbye first.
		const shell = spawn('/bin/sh', ['-c', watchdog, 'nats-watchdog', folder, ...command], {detached: true});
		const closed = new Promise(resolve => shell.on('close', resolve).on('error', resolve));
		shell.stdout.resume();
		stop = async () => {
			shell.stdin.destroy();
			await closed;
		};

		const ready = await whenReady(shell, onLog);
		return {...ready, url: `nats://127.0.0.1:${ready.port}`, closed, stop};
	} catch (error) {
		await stop();
		throw new Failure('unreachable', `Could not start ${binary}: ${messageOf(error)}`);
	} finally {
		await rm(folder, {recursive: true, force: true});
	}
}
