import fs from 'node:fs';
import path from 'node:path';
import type {Env} from '../../library/connection/options.js';
import {Failure} from '../../library/protocol/failure.js';
import {isObject} from '../../library/protocol/json.js';
import {toToken} from '../../library/protocol/subjects.js';
import {replaceFile} from '../files/disk.js';
import {explaining} from '../files/problem.js';
import {readStored, writeStored} from '../files/stored-file.js';
import {safeName, stateFolder} from '../history/layout.js';
import {isRunning, thisProcess} from '../history/owners.js';
import {safeLine} from '../text/safe.js';

/** What `run` keeps for the folder that it is started in. One process at a time may have it open. */
export class Project {
	readonly historyFolder: string;
	readonly #lock: string;

	/** `folder` must have its symbolic links resolved. */
	constructor(
		readonly folder: string,
		env: Env,
	) {
		this.historyFolder = path.join(stateFolder(env), 'run', safeName(path.basename(folder), folder));
		this.#lock = path.join(this.historyFolder, `run-${thisProcess}.lock`);
	}

	/** Throws if another process has it open, since two agents must not load one session. */
	open(): void {
		explaining('write', this.historyFolder, () => {
			// Ours is written first, so that of two that start together, at least one sees the other.
			replaceFile(this.#lock, '');
			for (const name of fs.readdirSync(this.historyFolder)) {
				const file = path.join(this.historyFolder, name);
				const [, pid, started] = /^run-(\d+)-(\d+)\.lock$/.exec(name) ?? [];
				if (pid === undefined || file === this.#lock) continue;
				if (isRunning(Number(pid), Number(started))) throw this.#inUse(pid, file);
				fs.rmSync(file, {force: true});
			}
		});
	}

	close(): void {
		if (fs.existsSync(this.#lock)) fs.rmSync(this.#lock);
	}

	/**
	 * The last token in the address of an agent that works in a folder. History is filed by address, so a folder keeps
	 * its token for good, and a second one called `api` gets `api-2`.
	 */
	tokenFor(agentFolder: string): string {
		const file = path.join(this.historyFolder, 'folders.json');
		const tokens = readStored(file, fields => (isObject(fields.tokens) ? fields.tokens : undefined)) ?? {};
		const known = tokens[agentFolder];
		if (typeof known === 'string') return known;
		const plain = toToken(path.basename(agentFolder)).slice(0, 56) || 'folder';
		let token = plain;
		for (let number = 2; Object.values(tokens).includes(token); number++) token = `${plain}-${number}`;
		writeStored(file, {tokens: {...tokens, [agentFolder]: token}});
		return token;
	}

	#inUse(pid: string, lock: string): Failure {
		return new Failure(
			'invalid',
			`run is already open in ${safeLine(this.folder)}, as process ${pid}. Use that console, or quit it first.\nIf that process is something else, remove ${lock}`,
		);
	}
}
