import fs from 'node:fs';
import path from 'node:path';
import {parseObject} from '../../library/protocol/json.js';
import {ifPresent, replaceFile} from '../files/disk.js';
import {formatVersion} from './lines.js';
import {isRunning, nobody, thisProcess} from './owners.js';

const fileName = /^call-(\d+)-(\d+)-([\w-]+)\.json$/;

export type OpenCall = {readonly id: string; readonly address: string};

/** The kept calls that a console has not seen to their end, so that the next one can take them up. */
export class OpenCalls {
	readonly #ours = new Set<string>();

	constructor(private readonly folder: string) {}

	add({id, address}: OpenCall): void {
		replaceFile(this.#file(thisProcess, id), JSON.stringify({v: formatVersion, address}));
		this.#ours.add(id);
	}

	has(id: string): boolean {
		return this.#ours.has(id);
	}

	remove(id: string): void {
		if (this.#ours.delete(id)) fs.rmSync(this.#file(thisProcess, id), {force: true});
	}

	/** Those of consoles that have gone. They are ours now. */
	take(): OpenCall[] {
		return (ifPresent(() => fs.readdirSync(this.folder)) ?? []).flatMap(name => {
			const [, pid, started, id] = fileName.exec(name) ?? [];
			if (id === undefined || isRunning(Number(pid), Number(started))) return [];
			const taken = ifPresent(() => {
				const file = path.join(this.folder, name);
				const {v, address} = parseObject(fs.readFileSync(file)) ?? {};
				if (v !== formatVersion || typeof address !== 'string') return undefined;
				fs.renameSync(file, this.#file(thisProcess, id));
				this.#ours.add(id);
				return {id, address};
			});
			return taken ?? [];
		});
	}

	/** Lets the next console take them, even if this process lingers. */
	release(): void {
		for (const id of this.#ours) ifPresent(() => fs.renameSync(this.#file(thisProcess, id), this.#file(nobody, id)));
		this.#ours.clear();
	}

	#file(owner: string, id: string): string {
		return path.join(this.folder, `call-${owner}-${id}.json`);
	}
}
