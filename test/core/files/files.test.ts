import {execFileSync} from 'node:child_process';
import {existsSync, readdirSync, readFileSync, symlinkSync, truncateSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {checkFilesFit, inspectFile, readFiles} from '../../../source/core/files/attachments.js';
import {saveFile} from '../../../source/core/files/save.js';
import {encodeEnvelope} from '../../../source/library/protocol/envelope.js';
import {temporaryFolder} from '../../support/cleanup.js';
import {check} from '../../support/property.js';

function fileOf(content: string | Uint8Array, name = 'notes.txt'): string {
	const file = path.join(temporaryFolder(), name);
	writeFileSync(file, content);
	return file;
}

test('only a regular file can be attached', () => {
	const folder = temporaryFolder();
	execFileSync('mkfifo', [path.join(folder, 'pipe')]);
	expect(inspectFile(fileOf('hello'))).toMatchObject({name: 'notes.txt', size: 5});
	expect(() => inspectFile(folder)).toThrow('is a folder');
	expect(() => inspectFile(path.join(folder, 'pipe'))).toThrow('not a regular file');
	expect(() => inspectFile('/dev/null')).toThrow('not a regular file');
	expect(() => inspectFile(path.join(folder, 'gone\x1b[2J'))).toThrow('gone␛[2J: there is no such file');
});

test('the limit is on the encoded size, to the byte', () => {
	const files = [fileOf(Buffer.alloc(100_000, 0xfe), 'é"1'), fileOf('')].map(inspectFile);
	const attachments = readFiles(files, 1e6);
	const {length} = encodeEnvelope({prompt: 'x', attachments});
	expect(attachments.map(({content}) => content.length)).toEqual([100_000, 0]);
	expect(() => checkFilesFit(files, length)).not.toThrow();
	expect(() => checkFilesFit(files, length - 1)).toThrow('over the limit');
});

test('a file that has grown is refused unread', () => {
	const file = inspectFile(fileOf('small'));
	truncateSync(file.path, 8 * 1024 ** 3);
	expect(() => readFiles([file], 1000)).toThrow('over the limit');
});

test.each([
	['../../evil.sh', 'evil.sh'],
	['C:\\temp\\evil.exe', 'evil.exe'],
	['.bashrc', 'bashrc'],
	[' --force', 'force'],
	['..', 'attachment'],
	['a\x1b[2J\n\u202egpj.exe', 'a_[2J__gpj.exe'],
	[`${'日'.repeat(5000)}.png`, `${'日'.repeat(66)}.png`],
])('a received name is made safe: %#', (name, safe) => {
	const folder = path.join(temporaryFolder(), 'new/folder');
	expect(saveFile(folder, name, 'x')).toBe(path.join(folder, safe));
});

test('any name lands in the folder, as a new file', () => {
	const folder = temporaryFolder();
	const piece = fc.oneof(fc.constantFrom('/', '\\', '..', '.', '-', ' ', '\0'), fc.string({unit: 'binary'}));
	const property = fc.property(fc.array(piece), pieces => {
		const file = saveFile(folder, pieces.join(''), '');
		return path.dirname(file) === folder && /^[^.\-\s]/.test(path.basename(file));
	});
	check(property, 200);
	expect(readdirSync(folder)).toHaveLength(200);
});

test('saving numbers a name that is taken, even by a dangling link', () => {
	const first = fileOf('first');
	const folder = path.dirname(first);
	const elsewhere = path.join(temporaryFolder(), 'elsewhere');
	symlinkSync(elsewhere, path.join(folder, 'notes-2.txt'));
	expect(saveFile(folder, 'notes.txt', 'third')).toBe(path.join(folder, 'notes-3.txt'));
	expect(readFileSync(first, 'utf8')).toBe('first');
	expect(existsSync(elsewhere)).toBe(false);
});

test('a save that fails leaves nothing', () => {
	const folder = temporaryFolder();
	expect(() => saveFile(folder, 'a', 7 as never)).toThrow('Cannot save');
	expect(readdirSync(folder)).toEqual([]);
	expect(() => saveFile(fileOf(''), 'a', 'x')).toThrow('not a folder');
});
