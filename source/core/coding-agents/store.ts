import {readdirSync, rmSync} from 'node:fs';
import path from 'node:path';
import type {Env} from '../../library/connection/options.js';
import {Failure} from '../../library/protocol/failure.js';
import {ifReadable, replaceFile} from '../files/disk.js';
import {stateFolder} from '../files/own-folders.js';
import {readStored, writeStored} from '../files/stored-file.js';
import {safeName} from '../history/layout.js';
import {isProcessAlive, thisProcess} from '../history/owners.js';

/** The agent keeps the conversation itself. We keep only its session's ID, and what that has cost so far. */
export type StoredSession = {readonly session: string; readonly cost: number};

export type Spending = {readonly day: string; readonly spent: number};

/** What a coding agent's `serve` remembers across restarts, for one address and folder. */
export class Store {
	readonly folder: string;

	constructor(address: string, agentFolder: string, env: Env) {
		this.folder = path.join(stateFolder(env), 'coding-agents', safeName(address, [address, agentFolder]));
	}

	/**
	 * Throws if another process serves from this state. The bus cannot show one that is suspended or cut off, which would
	 * come back with sessions and spending of its own. Gives the way to unlock.
	 */
	lock(): () => void {
		const own = path.join(this.folder, `serve-${thisProcess}.lock`);
		const unlock = (): void => ifReadable(() => rmSync(own));
		// Ours is written first, so that of two that start together, at least one sees the other. An agent is still served
		// where nothing can be stored.
		ifReadable(() => replaceFile(own, ''));
		for (const name of ifReadable(() => readdirSync(this.folder)) ?? []) {
			const file = path.join(this.folder, name);
			const [, pid, started] = /^serve-(\d+)-(\d+)\.lock$/.exec(name) ?? [];
			if (pid === undefined || file === own) continue;
			if (!isProcessAlive(Number(pid), Number(started))) ifReadable(() => rmSync(file));
			else {
				unlock();
				const problem = `Process ${pid} already serves this folder at this address. Stop it, or give another --name.`;
				throw new Failure('invalid', `${problem}\nIf that process is something else, remove ${file}`);
			}
		}

		return unlock;
	}

	sessionOf(conversation: string): StoredSession | undefined {
		return readStored(path.join(this.folder, `conversations/${conversation}.json`), ({session, cost}) =>
			typeof session === 'string' && typeof cost === 'number' ? {session, cost} : undefined,
		);
	}

	keepSession(conversation: string, session: StoredSession): void {
		writeStored(path.join(this.folder, `conversations/${conversation}.json`), session);
	}

	spending(): Spending | undefined {
		return readStored(path.join(this.folder, 'budget.json'), ({day, spent}) =>
			typeof day === 'string' && typeof spent === 'number' ? {day, spent} : undefined,
		);
	}

	keepSpending(spending: Spending): void {
		writeStored(path.join(this.folder, 'budget.json'), spending);
	}
}
