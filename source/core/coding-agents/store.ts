import path from 'node:path';
import type {Env} from '../../library/connection/options.js';
import {readStored, writeStored} from '../files/stored-file.js';
import {safeName, stateFolder} from '../history/layout.js';

/** The agent keeps the conversation itself. We keep only its session's ID, and what that has cost so far. */
export type StoredSession = {readonly session: string; readonly cost: number};

export type Spending = {readonly day: string; readonly spent: number};

/** What a coding agent's `serve` remembers across restarts, for one address and folder. */
export class Store {
	readonly #folder: string;

	constructor(address: string, agentFolder: string, env: Env) {
		this.#folder = path.join(stateFolder(env), 'coding-agents', safeName(address, [address, agentFolder]));
	}

	sessionOf(conversation: string): StoredSession | undefined {
		return readStored(path.join(this.#folder, `conversations/${conversation}.json`), ({session, cost}) =>
			typeof session === 'string' && typeof cost === 'number' ? {session, cost} : undefined,
		);
	}

	keepSession(conversation: string, session: StoredSession): void {
		writeStored(path.join(this.#folder, `conversations/${conversation}.json`), session);
	}

	spending(): Spending | undefined {
		return readStored(path.join(this.#folder, 'budget.json'), ({day, spent}) =>
			typeof day === 'string' && typeof spent === 'number' ? {day, spent} : undefined,
		);
	}

	keepSpending(spending: Spending): void {
		writeStored(path.join(this.#folder, 'budget.json'), spending);
	}
}
