import {closeSync, constants, fstatSync, openSync, type Stats, statSync} from 'node:fs';
import {basename, resolve} from 'node:path';
import {readUpTo} from '../../library/connection/files.js';
import {type Attachment, base64Length} from '../../library/protocol/envelope.js';
import {Failure} from '../../library/protocol/failure.js';
import {describeSize} from '../../library/protocol/sizes.js';
import {cannot, explaining} from './problem.js';

export type FileToSend = {path: string; name: string; size: number};

const emptyEnvelopeBytes = JSON.stringify({prompt: '', attachments: []}).length;

// A pipe or a device could block for ever, or never end.
function checkRegular(path: string, stats: Stats): void {
	if (stats.isDirectory()) throw cannot('attach', path, 'it is a folder. Attach the files in it, or an archive.');
	if (!stats.isFile()) throw cannot('attach', path, 'it is not a regular file. Save its content to one first.');
}

/** Looks at a file without opening it. */
export function inspectFile(path: string): FileToSend {
	const stats = explaining('attach', path, () => statSync(path));
	checkRegular(path, stats);
	return {path: resolve(path), name: basename(path), size: stats.size};
}

/** The bytes that a file adds to a request's JSON, with the comma after it. */
const entryBytes = ({name, size}: FileToSend): number =>
	Buffer.byteLength(JSON.stringify({filename: name, content: ''})) + base64Length(size) + 1;

/** Throws if the files alone, once encoded, would take a message past `limit` bytes. */
export function checkFilesFit(files: readonly FileToSend[], limit: number): void {
	const bytes = files.reduce((sum, file) => sum + entryBytes(file), emptyEnvelopeBytes);
	const [first] = files;
	if (!first || bytes <= limit) return;
	const sizes = `${describeSize(bytes)} once encoded, over the limit of ${describeSize(limit)}`;
	if (files.length === 1) throw cannot('attach', first.name, `it is ${sizes}. Attach something smaller.`);
	throw new Failure('invalid', `Cannot attach these ${files.length} files: they are ${sizes}. Attach fewer.`);
}

/** Stops soon after `limit`, since a file can grow while it is read, and some report a size of zero. */
function readRegular(path: string, limit: number): Buffer {
	// Without O_NONBLOCK, a pipe that has taken the file's place would hang the open.
	const descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
	try {
		checkRegular(path, fstatSync(descriptor));
		return readUpTo(descriptor, limit);
	} finally {
		closeSync(descriptor);
	}
}

/** Reads the files as they are now, which may not be as they were when inspected. */
export function readFiles(files: readonly FileToSend[], limit: number): Attachment[] {
	const current = files.map(file => ({...file, size: inspectFile(file.path).size}));
	checkFilesFit(current, limit);
	return current.map(file => {
		const content = explaining('attach', file.path, () => readRegular(file.path, limit));
		const hasGrown = content.length > file.size;
		file.size = content.length;
		if (hasGrown) checkFilesFit(current, limit);
		return {filename: file.name, content};
	});
}
