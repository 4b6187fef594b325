import {type ChildProcessByStdio, spawn} from 'node:child_process';
import {writeFile} from 'node:fs/promises';
import path from 'node:path';
import {createInterface} from 'node:readline';
import type {Readable} from 'node:stream';
import {Guard} from '../../core/programs/guard.js';
import {Failure, messageOf} from '../../library/protocol/failure.js';

export type LocalServer = {
	readonly url: string;
	readonly port: number;
	readonly pid: number;
	/** Resolves when the process has gone, for whatever reason. */
	readonly closed: Promise<unknown>;
	/** Asks it to write out what it holds, and to exit. */
	interrupt(): void;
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

/** Reads the server's log until it is ready, and goes on draining it so that the server never blocks. Gives the port. */
function whenReady(server: ChildProcessByStdio<null, null, Readable>, onLog: StartOptions['onLog']): Promise<number> {
	let timer: NodeJS.Timeout;
	return new Promise<number>((resolve, reject) => {
		let port = 0;
		let lastLine = 'it gave no reason';
		timer = setTimeout(() => reject(new Error('it did not become ready')), startTimeout);
		server.on('error', reject).on('close', () => reject(new Error(lastLine)));
		createInterface(server.stderr).on('line', line => {
			onLog?.(line);
			lastLine = line || lastLine;
			port = Number(/Listening for client connections on .*:(\d+)$/.exec(line)?.[1] ?? port);
			if (line.endsWith(' Server is ready')) resolve(port);
		});
	}).finally(() => clearTimeout(timer));
}

/** Starts a private nats-server on loopback, which cannot outlive this process. */
export async function startNatsServer({binary, config = '', port = -1, onLog}: StartOptions): Promise<LocalServer> {
	// The next server may open the same store at once, so this one gets no time to linger.
	const guard = new Guard(process.env, line => onLog?.(line), {patienceMs: 0});
	let folder: string | undefined;
	let stop = async () => guard.close();
	try {
		folder = guard.makeFolder();
		const file = path.join(folder, 'server.conf');
		await writeFile(file, config, {mode: 0o600});
		const args = ['--addr', '127.0.0.1', '--port', String(port), ...(config ? ['--config', file] : [])];
		// A session of its own keeps the terminal's Ctrl+C away, so that clients can say goodbye first.
		const server = spawn(binary, args, {detached: true, stdio: ['ignore', 'ignore', 'pipe']});
		const unwatch = guard.watch(server);
		const closed = new Promise(resolve => server.on('close', resolve).on('error', resolve)).then(() => {
			unwatch();
			guard.close();
		});
		stop = async () => {
			// Only KILL also ends one that was suspended.
			server.kill('SIGKILL');
			await closed;
		};

		const listening = await whenReady(server, onLog);
		const interrupt = (): void => void server.kill('SIGINT');
		return {pid: server.pid ?? 0, port: listening, url: `nats://127.0.0.1:${listening}`, closed, interrupt, stop};
	} catch (error) {
		await stop();
		throw new Failure('unreachable', `Could not start ${binary}: ${messageOf(error)}`);
	} finally {
		if (folder) guard.removeFolder(folder);
	}
}
