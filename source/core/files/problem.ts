import {Failure} from '../../library/protocol/failure.js';
import {safeLine} from '../text/safe.js';

const notAFolder = 'part of the path is a file, not a folder. Check the path.';
const denied = 'permission denied. Check its owner and mode.';
const full = 'the disk is full. Free some space, or pick another folder.';

const causes: Readonly<Record<string, string>> = {
	ENOENT: 'there is no such file. Check the path.',
	ENOTDIR: notAFolder,
	EEXIST: notAFolder,
	EACCES: denied,
	EPERM: denied,
	ENOSPC: full,
	EDQUOT: full,
	EROFS: 'the disk is read-only. Pick another folder.',
	ELOOP: 'its symbolic links form a loop. Check the path.',
	ENAMETOOLONG: 'the path is too long. Use a shorter one.',
};

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

/** `action` completes "Cannot …", and `cause` ends with the remedy. */
export const cannot = (action: string, path: string, cause: string): Failure =>
	new Failure('invalid', `Cannot ${action} ${safeLine(path)}: ${cause}`);

/** Runs some file work, and puts a system error from it in a person's words. */
export function explaining<T>(action: string, path: string, work: () => T): T {
	try {
		return work();
	} catch (error) {
		const code = codeOf(error);
		if (code === undefined) throw error;
		throw cannot(action, path, causes[code] ?? `${code}. Check the path and the disk.`);
	}
}
