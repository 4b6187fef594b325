import {execFile, spawn} from 'node:child_process';
import {once} from 'node:events';
import fs from 'node:fs';
import {promisify} from 'node:util';
import {expect, test, vi} from 'vitest';
import {encodeLine} from '../../../source/core/history/lines.js';
import {afterTest} from '../../support/cleanup.js';
import {end, key, prompt, say, setUp, whole} from './support.js';

/** A disk that takes `room` more bytes of log. Returns what frees it. */
function fillDisk(room: number) {
	const {writeSync} = fs;
	const spy = vi.spyOn(fs, 'writeSync').mockImplementation((descriptor, text) => {
		if (room === 0) throw new Error('ENOSPC: no space left on device, write');
		const written = writeSync(descriptor, Buffer.from(text).subarray(0, room));
		room -= written;
		return written;
	});
	afterTest(() => spy.mockRestore());
	return () => spy.mockRestore();
}

test('skips junk, other versions, startless turns and a torn last line', () => {
	const {write, read, log} = setUp();
	write(whole('a'));
	const future = encodeLine(prompt('future')).replace('"v":1', '"v":2');
	fs.appendFileSync(log, `\0\0\n\nnull\n${future}${encodeLine(end('startless'))}{"v":1,"turn":"to`);
	expect(read()).toEqual([whole('a')]);
	write(whole('b'));
	expect(read()).toEqual([whole('a'), whole('b')]);
});

test('a huge damaged stretch is passed over', () => {
	const {write, read, log} = setUp();
	write(whole('a'));
	fs.truncateSync(log, 40 * 2 ** 20);
	expect(read()).toEqual([whole('a')]);
});

test('wherever a line in the middle of a reply is cut short, with or without its newline, the hole is marked', () => {
	const {write, read, log} = setUp();
	write(whole('before'));
	const start = fs.readFileSync(log, 'utf8') + [prompt('a'), say('a', 'one')].map(encodeLine).join('');
	const middle = encodeLine(say('a', 'two {x}'));
	const rest = [say('a', 'three'), end('a'), ...whole('after')].map(encodeLine).join('');
	for (let cut = 1; cut < middle.length - 1; cut++) {
		for (const newline of ['\n', '']) {
			fs.writeFileSync(log, start + middle.slice(0, cut) + newline + rest);
			expect(read()).toMatchObject([
				whole('before'),
				[prompt('a'), {text: 'one'}, {type: 'gap'}, {text: 'three'}, {outcome: 'incomplete'}],
				whole('after'),
			]);
		}
	}
});

test('a log that an editor saved with a BOM, CRLF and blank lines reads as before', () => {
	const {write, read, log} = setUp();
	write([...whole('a'), ...whole('b')]);
	fs.writeFileSync(log, `\ufeff${fs.readFileSync(log, 'utf8').replaceAll('\n', '\r\n\r\n')}`);
	expect(read()).toEqual([whole('a'), whole('b')]);
});

const firstLine = encodeLine(prompt('a')).length;
test.each([0, 10, firstLine - 1, firstLine, firstLine + 10])(
	'a disk that fills at byte %i loses nothing',
	async room => {
		const {open, read, problems} = setUp();
		const free = fillDisk(room);
		const history = open();
		for (const record of whole('a')) history.append(key, record);
		await expect.poll(() => problems).toEqual([expect.stringContaining('History cannot be saved')]);
		free();
		await expect.poll(read).toEqual([whole('a')]);
	},
);

test('a turn that outgrew the buffer of a full disk does not reopen as complete', () => {
	const {open, write, read, problems} = setUp();
	write(whole('before'));
	const free = fillDisk(0);
	const history = open();
	history.append(key, prompt('a'));
	for (let index = 0; index < 300; index++) history.append(key, say('a', 'x'.repeat(100_000)));
	for (const record of [end('a'), ...whole('unsaved')]) history.append(key, record);
	free();
	history.close();
	expect(read()).toMatchObject([
		whole('before'),
		[prompt('a'), {type: 'text'}, {type: 'gap'}, {outcome: 'incomplete'}],
	]);
	expect(problems).toHaveLength(1);
});

test('nothing throws when the folder cannot exist', () => {
	const {open, state, problems} = setUp();
	fs.writeFileSync(`${state}/agent-console`, '');
	const history = open();
	history.append(key, prompt('a'));
	history.saveDraft(key, 'draft');
	expect([history.reader(key).older(), history.recent(5), history.takeDrafts().size]).toEqual([[], [], 0]);
	history.close();
	expect(problems).toEqual([expect.stringContaining('be read'), expect.stringContaining('be saved')]);
});

test('two consoles write one conversation at once', async () => {
	const {program, read} = setUp();
	const file = await program(`history.close();
		for (let index = 0; index < 200; index++) {
			for (const record of ${JSON.stringify(whole('', 'x'.repeat(5000)))}) {
				history.append('${key}', {...record, turn: process.pid + '-' + index});
			}
		}`);
	await Promise.all([1, 2].map(() => promisify(execFile)(process.execPath, [file])));
	expect(read().map(turn => turn.length)).toEqual(Array.from({length: 400}, () => 3));
});

test('a turn and a draft survive kill -9, and the draft is taken only then', async () => {
	const {program, read, open, files} = setUp();
	const file = await program(`history.append('${key}', ${JSON.stringify(prompt('a'))});
		history.saveDraft('${key}', 'unsent');
		process.stdin.resume();`);
	const child = spawn(process.execPath, [file]);
	afterTest(() => void child.kill('SIGKILL'));
	await vi.waitFor(() => expect(files().some(name => name.endsWith('.json'))).toBe(true), 30_000);
	expect(open().takeDrafts().size).toBe(0);
	child.kill('SIGKILL');
	await once(child, 'exit');
	expect(read()).toEqual([[prompt('a')]]);
	expect([...open().takeDrafts()]).toEqual([[key, 'unsent']]);
});
