import fs from 'node:fs';
import {createUser} from '@nats-io/nkeys';
import {expect, test} from 'vitest';
import {logFile} from '../../../source/core/history/layout.js';
import {end, key, prompt, say, setUp, whole} from './support.js';

test('flushes by itself, merging the text of each turn', async () => {
	const {open, read} = setUp();
	const history = open();
	for (const record of [prompt('a'), prompt('b'), say('a', 'x', 5), say('b', 'other'), say('a', 'y', 6), end('a')]) {
		history.append(key, record);
	}

	await expect.poll(read).toEqual([
		[prompt('a'), say('a', 'xy', 5), end('a')],
		[prompt('b'), say('b', 'other')],
	]);
});

test('finds turns backwards in steps, and reads one that was written later by its ID', () => {
	const {open, write} = setUp();
	const turns = Array.from({length: 44}, (_, index) => whole(`t${index}`, '漢'.repeat(1500)));
	write([prompt('slow'), ...turns.flat(), end('slow')]);
	const history = open();
	const reader = history.reader(key);
	for (const record of whole('later')) history.append(key, record);
	const ids = turns.map(([{turn}]) => turn);
	const older = () => reader.older().map(({turn}) => turn);
	expect([older(), older(), older()]).toEqual([ids.slice(24), ids.slice(4, 24), ['slow', ...ids.slice(0, 4)]]);
	expect([reader.hasOlder, older()]).toEqual([false, []]);
	expect(reader.read({turn: 'slow', page: 0})).toEqual({opening: prompt('slow'), records: [end('slow')]});
	expect(reader.read({turn: 'later', page: 0}).records).toEqual(whole('later').slice(1));
});

test('any key gets a private file of its own', () => {
	const {folder, open, write, read, files} = setUp();
	const keys = ['a/b', 'a-b', 'A/b', '../../up', '', 'x'.repeat(5000), '\0', '\ud800', '\ud801', '__proto__'];
	for (const [index, name] of [...keys, 'inbox'].entries()) {
		write(whole(`t${index}`), name);
		fs.utimesSync(logFile(folder, name), index, index);
	}

	expect(keys.map(name => read(name))).toEqual(keys.map((_, index) => [whole(`t${index}`)]));
	expect(open().recent(100)).toEqual(keys.toReversed());
	expect(open().recent(1)).toEqual(['__proto__']);
	expect(fs.statSync(folder).mode & 0o777).toBe(0o700);
	expect(new Set(files().map(file => fs.statSync(file).mode & 0o777))).toEqual(new Set([0o600]));
});

test('keeps buses and logins apart, however a server is spelled', () => {
	const {open, folder, state} = setUp();
	expect(open({servers: ['nats://me:se@cret@localhost']}).folder).toBe(folder);
	expect(open({servers: ['a', 'b']}).folder).toBe(open({servers: ['b', 'a']}).folder);
	expect(open({servers: ['127.0.0.1:4223']}).folder).not.toBe(folder);
	expect(open({principal: 'bob'}).folder).not.toBe(folder);
	expect(open({env: {HOME: state, XDG_STATE_HOME: 'relative'}}).folder).toContain(
		`${state}/.local/state/agent-console/`,
	);
});

test('clearing also ends open readers and the turn in progress', () => {
	const {open, write, read, stored} = setUp();
	write(whole('old', 'private'));
	const history = open();
	const reader = history.reader(key);
	history.append(key, prompt('live', 'private'));
	history.clear(key);
	expect(history.recent(5)).toEqual([]);
	for (const record of [say('live', 'private'), ...whole('new')]) history.append(key, record);
	history.close();
	expect([reader.older(), reader.hasOlder]).toEqual([[], false]);
	expect(read()).toEqual([whole('new')]);
	expect(stored()).not.toContain('private');
});

test('stores no seed, whether typed, drafted or streamed in pieces', () => {
	const {open, stored} = setUp();
	const user = createUser();
	const seed = new TextDecoder().decode(user.getSeed());
	const history = open();
	history.append(key, prompt('a', `USA${seed} ${user.getPublicKey()}`));
	for (const letter of seed) history.append(key, say('a', letter));
	history.saveDraft(key, `seed\n${seed}`);
	history.close();
	expect(stored().match(/seed hidden/g)).toHaveLength(3);
	expect(stored()).not.toContain(seed.slice(-8));
	expect(stored()).toContain(user.getPublicKey());
});

test('past its limit a turn keeps its start, its questions and its end, and marks the cut', () => {
	const {write, read, log} = setUp();
	const pages = Array.from({length: 80}, (_, page) => [
		{turn: 'a', at: 2, page: page + 1, type: 'page'},
		{...say('a', `page ${page + 1} `.padEnd(2 ** 20, 'x')), page: page + 1},
		...(page === 70 ? [{turn: 'a', at: 2, page: 71, type: 'query', query: 0, text: 'ok?'}] : []),
	]);
	write([prompt('a'), ...pages.flat(), {...end('a'), page: 80}]);
	expect(fs.statSync(log).size / 2 ** 20).toBeCloseTo(68, 0);
	const kept = read()
		.flat()
		.filter(({type}) => type !== 'page');
	expect(kept.slice(64).map(({type, text}) => (type === 'text' ? text.slice(0, 7) : type))).toEqual([
		'page 64',
		'warning',
		'query',
		'page 77',
		'page 78',
		'page 79',
		'page 80',
		'end',
	]);
});

test('keeps the beginning of a prompt that is too long, and notes that it is not the original', () => {
	const {write, read} = setUp();
	write([prompt('a', 'x'.repeat(9_000_000)), end('a')]);
	expect(read()[0]).toMatchObject([{type: 'prompt', altered: true}, {type: 'warning'}, {type: 'end'}]);
});
