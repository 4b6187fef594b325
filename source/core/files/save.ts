import {closeSync, mkdirSync, openSync, rmSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import QuickLRU from 'quick-lru';
import {inSlices} from '../slices.js';
import {cannot, codeOf, explaining} from './problem.js';

// File systems allow 255 bytes, and a number may have to fit as well.
const maxStemBytes = 200;
const maxCopies = 10_000;

const unsafe = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}<>:"|?*]/gu;
const windowsDevice = /^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)/i;

function clip(text: string, maxBytes: number): string {
	const {read} = new TextEncoder().encodeInto(text, new Uint8Array(maxBytes));
	return text.slice(0, read);
}

/** A name that stays in its folder, shows as it is, and reads as neither a hidden file nor a flag. */
function safeName(filename: string): {stem: string; extension: string} {
	const base = filename.split(/[/\\]/).findLast(Boolean) ?? '';
	const short = base.length > 1000 ? base.slice(0, 500) + base.slice(-500) : base;
	const name = short.replace(unsafe, '_').replace(/^[\s.-]+|[\s.]+$/g, '') || 'attachment';
	const extension = /(?:\.tar)?\.[a-z\d]{1,16}$/i.exec(name)?.[0] ?? '';
	const stem = clip(name.slice(0, name.length - extension.length), maxStemBytes);
	return {stem: windowsDevice.test(name) ? `_${stem}` : stem, extension};
}

/** By a name's path, the number of its latest copy, so that many files of one name do not each try every number. */
const latestCopies = new QuickLRU<string, number>({maxSize: 100});

/** `wx` fails on anything that is there already, a dangling symbolic link included. */
function createNew(folder: string, filename: string, mode?: number): {file: string; descriptor: number} {
	const {stem, extension} = safeName(filename);
	const wanted = path.resolve(folder, stem + extension);
	for (let copy = 1; copy <= maxCopies; copy = Math.max(copy, latestCopies.get(wanted) ?? 1) + 1) {
		const file = path.resolve(folder, `${stem}${copy > 1 ? `-${copy}` : ''}${extension}`);
		try {
			const descriptor = openSync(file, 'wx', mode);
			latestCopies.set(wanted, copy);
			return {file, descriptor};
		} catch (error) {
			if (codeOf(error) !== 'EEXIST') throw error;
		}
	}

	throw cannot('save to', folder, `it has ${maxCopies} files of this name. Pick another folder.`);
}

export function prepareFolder(folder: string): void {
	explaining('save to', folder, () => mkdirSync(folder, {recursive: true}));
}

/** Saves under a safe form of a name that someone else chose, never over another file. Returns the path. */
export function saveFile(folder: string, filename: string, content: Uint8Array | string, mode?: number): string {
	const saving = new Saving(folder, filename, mode);
	saving.write(content);
	return saving.finish();
}

/** Like `saveFile`, for more than should be in memory at once. */
export async function savePieces(folder: string, filename: string, pieces: Iterable<string>): Promise<string> {
	const saving = new Saving(folder, filename);
	for await (const piece of inSlices(pieces)) saving.write(piece);
	return saving.finish();
}

/** A new file, which is removed again if it cannot be written whole. */
class Saving {
	readonly #created: {file: string; descriptor: number};

	constructor(
		private readonly folder: string,
		filename: string,
		mode?: number,
	) {
		prepareFolder(folder);
		this.#created = explaining('save to', folder, () => createNew(folder, filename, mode));
	}

	write(content: Uint8Array | string): void {
		try {
			explaining('save to', this.folder, () => writeFileSync(this.#created.descriptor, content));
		} catch (error) {
			rmSync(this.finish(), {force: true});
			throw error;
		}
	}

	finish(): string {
		explaining('save to', this.folder, () => closeSync(this.#created.descriptor));
		return this.#created.file;
	}
}
