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

test('pages backwards in whole turns, and sees nothing written later', () => {
	const {open, write} = setUp();
	const turns = Array.from({length: 44}, (_, index) => whole(`t${index}`, '漢'.repeat(1500)));
	write([prompt('slow'), ...turns.flat(), end('slow')]);
	const reader = open().reader(key);
	write(whole('later'));
	expect(reader.older()).toEqual(turns.slice(24));
	expect(reader.older()).toEqual(turns.slice(4, 24));
	expect(reader.older()).toEqual([[prompt('slow'), end('slow')], ...turns.slice(0, 4)]);
	expect([reader.hasMore, reader.older()]).toEqual([false, []]);
});

test('a page stops at its size, but reaches the start of a long turn', () => {
	const {open, write} = setUp();
	const long = whole('long', '😀'.repeat(200_000));
	write([...whole('short'), ...long]);
	expect(open().reader(key).older()).toEqual([long]);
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
	expect([reader.older(), reader.hasMore]).toEqual([[], false]);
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

test('caps an endless turn, and still keeps its questions and end', () => {
	const {write, read, log} = setUp();
	const query = {turn: 'a', at: 2, type: 'query', query: 1, text: 'ok?'} as const;
	write([prompt('a'), ...Array.from({length: 200}, () => say('a', 'x'.repeat(100_000))), query, end('a')]);
	expect(fs.statSync(log).size / 2 ** 20).toBeCloseTo(8, 0);
	expect(
		read()[0]
			?.map(({type}) => type)
			.filter(type => type !== 'text'),
	).toEqual(['prompt', 'gap', 'query', 'end']);
});

test('keeps the beginning of a prompt that is over the cap', () => {
	const {write, read} = setUp();
	write([prompt('a', 'x'.repeat(9_000_000)), end('a')]);
	expect(read()[0]?.map(({type}) => type)).toEqual(['prompt', 'gap', 'end']);
});
