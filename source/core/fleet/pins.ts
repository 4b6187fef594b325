import {createHash} from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import {parseObject} from '../../library/protocol/json.js';
import {explaining} from '../files/problem.js';
import {ifPresent, replaceFile} from '../history/files.js';

const formatVersion = 1;

const nameOf = (address: string): string =>
	`${createHash('sha256').update(JSON.stringify(address)).digest('hex')}.json`;

/** The addresses that should be on a bus. Each is a file of its own, so that two consoles need no lock. */
export class Pins {
	/** Files that are damaged, or of a later version. They are left as they are. */
	unreadable: readonly string[] = [];
	readonly #files = new Map<string, string>();
	#loadedStamp?: number;

	/** Without a folder, pins last as long as this object. */
	constructor(private readonly folder?: string) {}

	get addresses(): string[] {
		return [...this.#files.keys()];
	}

	has(address: string): boolean {
		return this.#files.has(address);
	}

	/** Throws, and changes nothing, if it cannot be stored. */
	toggle(address: string): void {
		const pinned = this.#files.get(address);
		const file = pinned ?? path.join(this.folder ?? '', nameOf(address));
		if (this.folder !== undefined) {
			explaining('change the pin in', file, () =>
				pinned ? fs.rmSync(file, {force: true}) : replaceFile(file, `${JSON.stringify({v: formatVersion, address})}\n`),
			);
		}

		if (pinned) this.#files.delete(address);
		else this.#files.set(address, file);
	}

	/** Takes in what any console has changed. False if the folder is as it was, which costs one `stat`. */
	load(): boolean {
		const {folder} = this;
		if (folder === undefined) return false;
		return explaining('read the pins in', folder, () => {
			const stamp = fs.statSync(folder, {throwIfNoEntry: false})?.mtimeMs;
			if (stamp === this.#loadedStamp) return false;
			const names = ifPresent(() => fs.readdirSync(folder)) ?? [];
			this.#read(names.filter(name => name.endsWith('.json')).map(name => path.join(folder, name)));
			this.#loadedStamp = stamp;
			return true;
		});
	}

	#read(files: readonly string[]): void {
		const texts = files.map(file => [file, ifPresent(() => fs.readFileSync(file, 'utf8'))] as const);
		const unreadable: string[] = [];
		this.#files.clear();
		for (const [file, text] of texts) {
			const {v, address} = parseObject(text?.trim() ?? '') ?? {};
			if (v === formatVersion && typeof address === 'string') this.#files.set(address, file);
			else if (text !== undefined) unreadable.push(file);
		}

		this.unreadable = unreadable;
	}
}
