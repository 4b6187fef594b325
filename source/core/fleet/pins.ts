import {createHash} from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import {type JsonObject, parseObject} from '../../library/protocol/json.js';
import {ifPresent, replaceFile} from '../files/disk.js';
import {explaining} from '../files/problem.js';

const formatVersion = 1;

const nameOf = (address: string): string =>
	`${createHash('sha256').update(JSON.stringify(address)).digest('hex')}.json`;

const changedAt = (file: string): number | undefined => fs.lstatSync(file, {throwIfNoEntry: false})?.ctimeMs;

/** Nothing if it has gone. One that cannot be read has no fields, so that it does not cost the other pins. */
function fieldsOf(file: string): JsonObject | undefined {
	try {
		return ifPresent(() => parseObject(fs.readFileSync(file, 'utf8').trim()) ?? {});
	} catch {
		return {};
	}
}

/** The addresses that should be on a bus. Each is a file of its own, so that two consoles need no lock. */
export class Pins {
	/** Files that are damaged, or of a later version. They are left as they are. */
	unreadable: readonly string[] = [];
	/** The files that pin each address. It has several if someone also added one by hand. */
	readonly #files = new Map<string, string[]>();
	#loadedStamp = '';

	/** Without a folder, pins last as long as this object. */
	constructor(private readonly folder?: string) {}

	get addresses(): string[] {
		return [...this.#files.keys()];
	}

	/** Pins or unpins an address. Throws, and changes nothing, if that cannot be stored. */
	toggle(address: string): void {
		const pinned = this.#files.get(address);
		const files = pinned ?? [path.join(this.folder ?? '', nameOf(address))];
		for (const file of this.folder === undefined ? [] : files) {
			explaining('change the pin in', file, () =>
				pinned ? fs.rmSync(file, {force: true}) : replaceFile(file, `${JSON.stringify({v: formatVersion, address})}\n`),
			);
		}

		if (pinned) this.#files.delete(address);
		else this.#files.set(address, files);
	}

	/** Takes in what any console has changed. False if the folder is as it was. */
	load(): boolean {
		const {folder} = this;
		if (folder === undefined) return false;
		return explaining('read the pins in', folder, () => {
			const folderStamp = fs.statSync(folder, {throwIfNoEntry: false})?.mtimeMs;
			// A file that is edited in place leaves its folder's time as it was.
			const stamp = (): string =>
				[folderStamp, [...this.#files.values(), this.unreadable].flat().map(changedAt)].join();
			if (stamp() === this.#loadedStamp) return false;
			const names = ifPresent(() => fs.readdirSync(folder)) ?? [];
			this.#read(names.filter(name => name.endsWith('.json')).map(name => path.join(folder, name)));
			this.#loadedStamp = stamp();
			return true;
		});
	}

	#read(files: readonly string[]): void {
		const unreadable: string[] = [];
		this.#files.clear();
		for (const file of files) {
			const fields = fieldsOf(file);
			if (fields?.v === formatVersion && typeof fields.address === 'string') {
				this.#files.set(fields.address, [...(this.#files.get(fields.address) ?? []), file]);
			} else if (fields) unreadable.push(file);
		}

		this.unreadable = unreadable;
	}
}
