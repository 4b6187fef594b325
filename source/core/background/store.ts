import fs from 'node:fs';
import path from 'node:path';
import type {Connection} from '../../library/connection/connect.js';
import type {Settings} from '../../library/connection/settings.js';
import {ifReadable} from '../files/disk.js';
import {KeptStream} from '../kept/stream.js';

/** The files of the private server, which hold each call until history has it. */
export class ReplyStore {
	/** Whether the disk has been full, or the server has said that it cannot write. Replies may have holes from then on. */
	hasFailed = false;
	readonly #folder: string;
	#stream?: KeptStream;

	constructor(projectFolder: string) {
		this.#folder = path.join(projectFolder, 'replies');
	}

	/** Left to itself, the server would stop at a share of the space that was free when it started. */
	get serverConfig(): string {
		return `jetstream {store_dir: ${JSON.stringify(this.#folder)}, max_file_store: ${2 ** 50}}`;
	}

	async open(nc: Connection, settings: Settings): Promise<void> {
		const stream = await KeptStream.open(nc, {...settings, isPrivate: true});
		await stream.ensureUnlimited();
		this.#stream = stream;
	}

	/** nats-server 2.9 hangs on a full disk without a word. */
	checkDisk(): void {
		this.hasFailed ||= ifReadable(() => fs.statfsSync(this.#folder).bavail) === 0;
	}

	/** Some servers never recover from a write that has failed. */
	async isReadable(): Promise<boolean> {
		return (await this.#stream?.info().catch(() => undefined)) !== undefined;
	}

	/** Waits until all that was sent has been stored, and says whether no call is left. */
	async settle(): Promise<boolean> {
		if (!this.#stream) return false;
		// The stream stores in order, so this comes last.
		await this.#stream.store('last', 'note', '');
		await this.#stream.purge('last');
		return (await this.#stream.callIds('call')).length === 0;
	}

	/** The server must have ended. */
	remove(): void {
		fs.rmSync(this.#folder, {recursive: true, force: true});
	}
}
