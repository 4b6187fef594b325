import {randomUUID} from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import * as v from 'valibot';
import {isObject} from '../../library/protocol/json.js';
import {ifPresent, replaceFile} from '../files/disk.js';
import {formatVersion, toStoredJson} from './lines.js';
import {type isProcessAlive, nobody, thisProcess} from './owners.js';

const fileName = /^drafts-(\d+)-(\d+)-[\w-]+\.json(\.\d+\.tmp)?$/;

const schema = v.object({v: v.literal(formatVersion), drafts: v.custom<object>(isObject)});

/** Undefined for a file that is damaged or of another version. */
function readDrafts(file: string): [string, string][] | undefined {
	try {
		const {drafts} = v.parse(schema, JSON.parse(fs.readFileSync(file, 'utf8').trim()));
		return Object.entries(drafts).flatMap(([key, text]) => (typeof text === 'string' ? [[key, text]] : []));
	} catch {
		return undefined;
	}
}

/** One console's unsent drafts. */
export class Drafts {
	readonly #texts = new Map<string, string>();
	/** Files taken from other consoles, which stay until ours holds their text. */
	readonly #taken: string[] = [];
	#file: string;
	#isDirty = false;

	constructor(
		private readonly folder: string,
		private readonly isHeld: typeof isProcessAlive,
	) {
		this.#file = this.#newFile(thisProcess);
	}

	get isDirty(): boolean {
		return this.#isDirty;
	}

	set(key: string, text: string): void {
		if (text === (this.#texts.get(key) ?? '')) return;
		if (text === '') this.#texts.delete(key);
		else this.#texts.set(key, text);
		this.#isDirty = true;
	}

	/** Adds the drafts of consoles that have gone to `found`, and to ours. Two for one key are joined. */
	take(found: Map<string, string>): void {
		for (const name of ifPresent(() => fs.readdirSync(this.folder)) ?? []) {
			const [, pid, started, unfinished] = fileName.exec(name) ?? [];
			if (pid === undefined || this.isHeld(Number(pid), Number(started))) continue;
			const file = path.join(this.folder, name);
			if (unfinished) fs.rmSync(file, {force: true});
			const drafts = readDrafts(file);
			const taken = drafts && this.#handOver(file, thisProcess);
			if (!taken) continue;
			this.#taken.push(taken);
			this.#isDirty = true;
			for (const [key, text] of drafts) {
				const joined = [...new Set([this.#texts.get(key), text])].filter(Boolean).join('\n\n');
				found.set(key, joined);
				this.set(key, joined);
			}
		}
	}

	flush(): void {
		if (!this.#isDirty) return;
		if (this.#texts.size === 0) fs.rmSync(this.#file, {force: true});
		else replaceFile(this.#file, toStoredJson({v: formatVersion, drafts: Object.fromEntries(this.#texts)}));
		for (const file of this.#taken.splice(0)) fs.rmSync(file, {force: true});
		this.#isDirty = false;
	}

	/** Lets the next console take them, even if this process lingers or its number is used again. */
	release(): void {
		this.#file = this.#handOver(this.#file, nobody) ?? this.#file;
	}

	#handOver(file: string, owner: string): string | undefined {
		const renamed = this.#newFile(owner);
		return ifPresent(() => {
			fs.renameSync(file, renamed);
			return renamed;
		});
	}

	#newFile(owner: string): string {
		return path.join(this.folder, `drafts-${owner}-${randomUUID()}.json`);
	}
}
