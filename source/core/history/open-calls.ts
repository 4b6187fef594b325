import fs from 'node:fs';
import path from 'node:path';
import {parseObject} from '../../library/protocol/json.js';
import {ifPresent, replaceFile} from '../files/disk.js';
import {formatVersion} from './lines.js';
import {type isProcessAlive, nobody, thisProcess} from './owners.js';

/** A `call` is kept, so another console can take it up. A `live` one ends with its console. */
type Kind = 'call' | 'live';

const fileName = /^(call|live)-(\d+)-(\d+)-([\w-]+)\.json$/;

export type OpenCall = {readonly id: string; readonly address: string};

/** The calls that consoles have not seen to their end, each in a file whose name says which console has it. */
export class OpenCalls {
	readonly #ours = new Map<string, Kind>();

	constructor(
		private readonly folder: string,
		private readonly isHeld: typeof isProcessAlive,
	) {}

	/** Whether another console has taken over one of ours. */
	get isTakenOver(): boolean {
		return [...this.#ours].some(([id, kind]) => !fs.existsSync(this.#file(kind, thisProcess, id)));
	}

	add({id, address}: OpenCall, {isKept}: {isKept: boolean}): void {
		const kind = isKept ? 'call' : 'live';
		replaceFile(this.#file(kind, thisProcess, id), JSON.stringify({v: formatVersion, address}));
		this.#ours.set(id, kind);
	}

	has(id: string): boolean {
		return this.#ours.has(id);
	}

	remove(id: string): void {
		const kind = this.#ours.get(id);
		this.#ours.delete(id);
		if (kind) fs.rmSync(this.#file(kind, thisProcess, id), {force: true});
	}

	/** The calls that other running consoles have open. */
	elsewhere(): OpenCall[] {
		return this.#ofOthers().flatMap(({id, address, isOwned}) => (isOwned ? {id, address} : []));
	}

	/** Takes over the wanted kept calls of consoles that have gone. */
	take(isWanted: (id: string) => boolean): OpenCall[] {
		return this.#ofOthers().flatMap(({id, address, isOwned, kind, file}) => {
			if (!isOwned && kind === 'live') fs.rmSync(file, {force: true});
			if (isOwned || kind === 'live' || !isWanted(id)) return [];
			const taken = ifPresent(() => {
				fs.renameSync(file, this.#file('call', thisProcess, id));
				this.#ours.set(id, 'call');
				return {id, address};
			});
			return taken ?? [];
		});
	}

	/** Lets the next console take our calls, even if this process lingers. */
	release(): void {
		for (const [id, kind] of this.#ours) {
			ifPresent(() => fs.renameSync(this.#file(kind, thisProcess, id), this.#file(kind, nobody, id)));
		}

		this.#ours.clear();
	}

	#ofOthers() {
		return (ifPresent(() => fs.readdirSync(this.folder)) ?? []).flatMap(name => {
			const [, kind, pid, started, id] = fileName.exec(name) ?? [];
			if (id === undefined || this.#ours.has(id)) return [];
			const file = path.join(this.folder, name);
			const {v, address} = ifPresent(() => parseObject(fs.readFileSync(file))) ?? {};
			if (v !== formatVersion || typeof address !== 'string') return [];
			return {id, address, kind, file, isOwned: this.isHeld(Number(pid), Number(started))};
		});
	}

	#file(kind: Kind, owner: string, id: string): string {
		return path.join(this.folder, `${kind}-${owner}-${id}.json`);
	}
}
