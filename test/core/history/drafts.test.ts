import fs from 'node:fs';
import {expect, test} from 'vitest';
import {key, setUp} from './support.js';

test('a draft passes from console to console until it is emptied', () => {
	const {open, files} = setUp();
	const first = open();
	first.saveDraft(key, 'unsent');
	first.close();
	const second = open();
	expect([...second.takeDrafts()]).toEqual([[key, 'unsent']]);
	expect(open().takeDrafts().size).toBe(0);
	second.close();
	const third = open();
	expect([...third.takeDrafts()]).toEqual([[key, 'unsent']]);
	third.saveDraft(key, '');
	third.close();
	expect(files()).toEqual([]);
});

test("two consoles' drafts for one conversation are both kept", () => {
	const {open} = setUp();
	for (const text of ['one', 'two', '']) {
		const history = open();
		history.saveDraft(key, text);
		history.close();
	}

	expect(open().takeDrafts().get(key)?.split('\n\n').sort()).toEqual(['one', 'two']);
});

test('a draft comes back exactly, and a file that cannot be understood is left alone', () => {
	const {open, folder} = setUp();
	fs.mkdirSync(folder, {recursive: true});
	fs.writeFileSync(`${folder}/drafts-0-0-a.json`, JSON.stringify({v: 1, drafts: {a: '\x1b[2J', b: 7}}));
	fs.writeFileSync(`${folder}/drafts-0-0-b.json`, JSON.stringify({v: 2, drafts: {c: 'newer'}}));
	fs.writeFileSync(`${folder}/drafts-0-0-c.json`, '{');
	expect([...open().takeDrafts()]).toEqual([['a', '\x1b[2J']]);
	expect(fs.existsSync(`${folder}/drafts-0-0-b.json`)).toBe(true);
});
