import fs from 'node:fs';
import path from 'node:path';
import {attempt} from '../../library/protocol/failure.js';

/** The result, or undefined if the file or its folder does not exist. */
export function ifPresent<T>(action: () => T): T | undefined {
	try {
		return action();
	} catch (error) {
		if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
		throw error;
	}
}

/** Gives nothing if the read fails, whatever the cause. */
export const ifReadable = <T>(read: () => T): T | undefined => attempt(read);

/** Gives nothing for a file that is over the limit or cannot be read, or for a pipe or a device, which might never end. */
export const smallText = (file: string, maxBytes: number): string | undefined =>
	ifReadable(() => {
		const stats = fs.statSync(file);
		return stats.isFile() && stats.size <= maxBytes ? fs.readFileSync(file, 'utf8') : undefined;
	});

export function withFile<T>(file: string, flags: 'r' | 'a+', action: (descriptor: number) => T): T {
	const descriptor = fs.openSync(file, flags, 0o600);
	try {
		return action(descriptor);
	} finally {
		fs.closeSync(descriptor);
	}
}

export function readRange(descriptor: number, start: number, end: number): Buffer {
	const bytes = Buffer.alloc(end - start);
	return bytes.subarray(0, fs.readSync(descriptor, bytes, 0, bytes.length, start));
}

/** Makes the folder if need be, and closes it to other users even if it was there before. */
export function makePrivateFolder(folder: string): void {
	fs.mkdirSync(folder, {recursive: true, mode: 0o700});
	fs.chmodSync(folder, 0o700);
}

/** How many links to missing files are followed for one path, so that a loop of them ends. */
const maxLinks = 40;

/** The absolute path where a write to this one lands: at the end of any symbolic links, even if no file is there yet. */
export function targetOf(given: string, links = {left: maxLinks}): string {
	const file = path.resolve(given);
	if (fs.existsSync(file)) return fs.realpathSync.native(file);
	if (path.dirname(file) === file) return file;
	const parent = targetOf(path.dirname(file), links);
	const target = ifReadable(() => fs.readlinkSync(file));
	if (target === undefined || links.left-- <= 0) return path.join(parent, path.basename(file));
	return targetOf(path.resolve(parent, target), links);
}

/**
 * Writes a file whole, so that a crash or a full disk leaves the old content in place. A symbolic link stays a link.
 * The file and its folder are closed to other users, unless it `isUsersOwn`, such as a key list, which keeps its mode.
 */
export function replaceFile(file: string, content: string | Uint8Array, {isUsersOwn = false} = {}): void {
	if (!isUsersOwn) makePrivateFolder(path.dirname(file));
	const target = targetOf(file);
	const temporary = `${target}.${process.pid}.tmp`;
	const modeToKeep = isUsersOwn ? ifPresent(() => fs.statSync(target).mode) : undefined;
	fs.mkdirSync(path.dirname(target), {recursive: true});
	try {
		fs.writeFileSync(temporary, content, {mode: modeToKeep ?? (isUsersOwn ? 0o644 : 0o600), flush: isUsersOwn});
		// The umask applies to a mode that is given at creation.
		if (modeToKeep !== undefined) fs.chmodSync(temporary, modeToKeep);
		fs.renameSync(temporary, target);
	} finally {
		fs.rmSync(temporary, {force: true});
	}
}

/** A lock is held for milliseconds, so one this old was left by a process that died. */
const staleLockMs = 10_000;

/** Runs a short action while no other process runs one for the same file. It blocks until it is its turn. */
export function withLock<T>(file: string, action: () => T): T {
	const lock = `${targetOf(file)}.lock`;
	fs.mkdirSync(path.dirname(lock), {recursive: true});
	for (;;) {
		try {
			fs.mkdirSync(lock);
			break;
		} catch (error) {
			if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
			const takenAt = fs.lstatSync(lock, {throwIfNoEntry: false})?.mtimeMs ?? Date.now();
			if (Math.abs(Date.now() - takenAt) > staleLockMs) ifPresent(() => fs.rmdirSync(lock));
			else Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
		}
	}

	try {
		return action();
	} finally {
		ifPresent(() => fs.rmdirSync(lock));
	}
}

/**
 * Appends in one write, so that another console's lines land before or after these and never inside one.
 * Returns how many lines reached the file, which is fewer than all when the disk fills.
 */
export function appendLines(file: string, lines: readonly string[]): number {
	return withFile(file, 'a+', descriptor => {
		const {size} = fs.fstatSync(descriptor);
		const repair = size > 0 && readRange(descriptor, size - 1, size).toString() !== '\n' ? '\n' : '';
		const written = fs.writeSync(descriptor, repair + lines.join(''));
		let whole = repair.length;
		const count = lines.findIndex(line => {
			const isCut = whole + Buffer.byteLength(line) > written;
			if (!isCut) whole += Buffer.byteLength(line);
			return isCut;
		});
		if (count < 0) return lines.length;
		// The cut line is written again later, and its stump would read as damage.
		if (written > whole && fs.fstatSync(descriptor).size === size + written) fs.ftruncateSync(descriptor, size + whole);
		return count;
	});
}
