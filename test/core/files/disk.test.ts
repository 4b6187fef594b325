import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {replaceFile} from '../../../source/core/files/disk.js';
import {temporaryFolder} from '../../support/cleanup.js';

const modeOf = file => fs.statSync(file).mode & 0o777;

test("a user's file is written through links, even to nothing yet, and keeps its mode", () => {
	const folder = temporaryFolder();
	const [first, second, target] = ['first', 'second', 'repository/keys'].map(name => path.join(folder, name));
	fs.symlinkSync('second', first);
	fs.symlinkSync('repository/keys', second);
	replaceFile(first, 'one', {isUsersOwn: true});
	fs.chmodSync(target, 0o664);
	replaceFile(first, 'two', {isUsersOwn: true});
	expect(fs.readlinkSync(first)).toBe('second');
	expect([fs.readFileSync(target, 'utf8'), modeOf(target)]).toEqual(['two', 0o664]);
	expect(fs.readdirSync(path.dirname(target))).toEqual(['keys']);
});

test('a linked folder that is not there yet is made, and a loop of links is left alone', () => {
	const folder = temporaryFolder();
	fs.symlinkSync('dotfiles/claude', path.join(folder, '.claude'));
	replaceFile(path.join(folder, '.claude/settings.json'), '{}', {isUsersOwn: true});
	expect(fs.readdirSync(path.join(folder, 'dotfiles/claude'))).toEqual(['settings.json']);

	fs.symlinkSync('loop', path.join(folder, 'loop'));
	expect(() => replaceFile(path.join(folder, 'loop'), '{}', {isUsersOwn: true})).toThrow('ELOOP');
});

test('a file of ours is closed to other users', () => {
	const file = path.join(temporaryFolder(), 'state/drafts.json');
	replaceFile(file, '{}');
	expect([modeOf(file), modeOf(path.dirname(file))]).toEqual([0o600, 0o700]);
});
