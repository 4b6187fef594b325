import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {Pins} from '../../../source/core/fleet/pins.js';
import {temporaryFolder} from '../../support/cleanup.js';
import {until} from '../../support/wait.js';

function loaded(folder) {
	const pins = new Pins(folder);
	pins.load();
	return pins;
}

test('two consoles never undo each other’s pins, whatever the addresses hold', () => {
	const folder = path.join(temporaryFolder(), 'pins');
	const [one, other] = [loaded(folder), loaded(folder)];
	const odd = '../../\0\n/x/\ud800';
	one.toggle('a/b/c');
	other.toggle('A/B/C');
	one.toggle(odd);
	other.toggle('gone/b/c');
	other.toggle('gone/b/c');
	expect(loaded(folder).addresses.sort()).toEqual([odd, 'A/B/C', 'a/b/c']);
	expect([other.load(), other.addresses.includes(odd), other.load()]).toEqual([true, true, false]);
});

test('a file saved by hand counts, and one that cannot be read is named and left alone', () => {
	const folder = temporaryFolder();
	const files = {'mine.json': '\ufeff{"v": 1, "address": "a/b/c"}\r\n', 'cut.json': '{"v":1,', 'new.json': '{"v":2}'};
	for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), text);
	const pins = loaded(folder);
	expect(pins.addresses).toEqual(['a/b/c']);
	expect(pins.unreadable.map(file => path.basename(file)).sort()).toEqual(['cut.json', 'new.json']);
	pins.toggle('a/b/c');
	expect(fs.readdirSync(folder).sort()).toEqual(['cut.json', 'new.json']);
});

test('an entry that cannot be opened costs no other pin, and a file edited in place counts', async () => {
	const folder = temporaryFolder();
	fs.mkdirSync(path.join(folder, 'folder.json'));
	fs.writeFileSync(path.join(folder, 'good.json'), '{"v":1,"address":"a/b/c"}');
	fs.writeFileSync(path.join(folder, 'typo.json'), '{"v":1,');
	const pins = loaded(folder);
	expect([pins.addresses, pins.unreadable.length, pins.load()]).toEqual([['a/b/c'], 2, false]);
	await until(() => {
		fs.writeFileSync(path.join(folder, 'typo.json'), '{"v":1,"address":"d/e/f"}');
		return pins.load();
	});
	expect([pins.addresses, pins.unreadable.length]).toEqual([['a/b/c', 'd/e/f'], 1]);
	await until(() => {
		fs.writeFileSync(path.join(folder, 'good.json'), '{"v":1,"address":"x/y/z"}');
		return pins.load();
	});
	expect(pins.addresses).toEqual(['x/y/z', 'd/e/f']);
});

test('unpinning removes every file that names the address', () => {
	const folder = temporaryFolder();
	loaded(folder).toggle('a/b/c');
	fs.writeFileSync(path.join(folder, 'mine.json'), '{"v":1,"address":"a/b/c"}');
	loaded(folder).toggle('a/b/c');
	expect(fs.readdirSync(folder)).toEqual([]);
});

test('a pin that cannot be stored is refused', () => {
	const file = path.join(temporaryFolder(), 'file');
	fs.writeFileSync(file, '');
	const pins = new Pins(path.join(file, 'pins'));
	expect(() => pins.toggle('a/b/c')).toThrow('not a folder');
	expect(pins.addresses).toEqual([]);
});
