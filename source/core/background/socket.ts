// The socket of a project's background process. Whether it takes a connection is the only sign that the process lives.
import {once} from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import {ifReadable, makePrivateFolder, withLock} from '../files/disk.js';
import {codeOf, explaining} from '../files/problem.js';
import {Channel, type ToClient, type ToProcess} from './messages.js';

const name = 'run.sock';

/** macOS allows a socket's path 104 bytes, so it is named from within its folder. Node binds and connects at once. */
function within<T>(folder: string, action: () => T): T {
	// The current folder may have been deleted, as a task's is.
	const before = ifReadable(() => process.cwd());
	process.chdir(folder);
	try {
		return action();
	} finally {
		if (before) ifReadable(() => process.chdir(before));
	}
}

/** Gives nothing if no process listens in this folder. */
export async function connectIn(folder: string): Promise<ToProcess | undefined> {
	try {
		const socket = within(folder, () => net.connect(name));
		await once(socket, 'connect');
		return new Channel(socket);
	} catch (error) {
		if (['ENOENT', 'ECONNREFUSED', 'ECONNRESET', 'ENOTDIR', 'ENOTSOCK'].includes(codeOf(error) ?? '')) return undefined;
		return explaining('reach', path.join(folder, name), () => {
			throw error;
		});
	}
}

/** The listening end, which only one process of a project can have. It is also the lock on the server's store. */
export class ProjectSocket {
	readonly #file: string;
	#ours?: string;

	constructor(
		private readonly folder: string,
		private readonly onClient: (client: ToClient) => void,
	) {
		this.#file = path.join(folder, name);
	}

	/** False once somebody has deleted it. */
	get isOurs(): boolean {
		return this.#ours !== undefined && this.#ours === this.#identity();
	}

	/** False if another process listens. */
	async claim(): Promise<boolean> {
		const locked = <T>(action: () => T): T => explaining('write', this.folder, () => withLock(this.#file, action));
		explaining('write', this.folder, () => makePrivateFolder(this.folder));
		const seen = locked(() => this.#identity());
		const other = await connectIn(this.folder);
		other?.close();
		// Of two that found the same dead socket, the second finds that it has been replaced.
		const server = other ? undefined : locked(() => (this.#identity() === seen ? this.#listen() : undefined));
		if (server) await once(server, 'listening');
		return server !== undefined;
	}

	/** The server is left to close with the process, since Node would delete a file of its name in the current folder. */
	remove(): void {
		if (this.isOurs) fs.rmSync(this.#file, {force: true});
	}

	#listen(): net.Server {
		fs.rmSync(this.#file, {force: true});
		const server = net.createServer(socket => this.onClient(new Channel(socket)));
		within(this.folder, () => server.listen(name));
		this.#ours = this.#identity();
		return server;
	}

	/** A new file may get the inode of one that was just deleted. */
	#identity(): string | undefined {
		const stats = fs.lstatSync(this.#file, {bigint: true, throwIfNoEntry: false});
		return stats && `${stats.ino} ${stats.mtimeNs}`;
	}
}
