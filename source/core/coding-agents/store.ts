import {readFileSync} from 'node:fs';
import path from 'node:path';
import type {Env} from '../../library/connection/options.js';
import {type JsonObject, parseObject} from '../../library/protocol/json.js';
import {ifPresent, replaceFile} from '../files/disk.js';
import {cannot, explaining} from '../files/problem.js';
import {safeName, stateFolder} from '../history/layout.js';

const version = 1;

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
		return this.#read(`conversations/${conversation}.json`, ({session, cost}) =>
			typeof session === 'string' && typeof cost === 'number' ? {session, cost} : undefined,
		);
	}

	keepSession(conversation: string, session: StoredSession): void {
		this.#write(`conversations/${conversation}.json`, session);
	}

	spending(): Spending | undefined {
		return this.#read('budget.json', ({day, spent}) =>
			typeof day === 'string' && typeof spent === 'number' ? {day, spent} : undefined,
		);
	}

	keepSpending(spending: Spending): void {
		this.#write('budget.json', spending);
	}

	#read<T>(name: string, parse: (fields: JsonObject) => T | undefined): T | undefined {
		const file = path.join(this.#folder, name);
		const bytes = explaining('read', file, () => ifPresent(() => readFileSync(file)));
		if (!bytes) return undefined;
		const fields = parseObject(bytes);
		const value = fields?.v === version ? parse(fields) : undefined;
		if (value === undefined)
			throw cannot('read', file, 'it is damaged, or from a later release. Upgrade, or remove it.');
		return value;
	}

	#write(name: string, fields: object): void {
		const file = path.join(this.#folder, name);
		explaining('write', file, () => replaceFile(file, `${JSON.stringify({v: version, ...fields})}\n`));
	}
}
