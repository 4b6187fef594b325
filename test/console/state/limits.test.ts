import {expect, test} from 'vitest';
import {limitMemory} from '../../../source/console/state/memory.js';
import {Notices} from '../../../source/console/state/notices.js';
import {ReceivedFiles} from '../../../source/console/state/received-files.js';
import {Transcript} from '../../../source/console/transcript/transcript.js';
import {Turn} from '../../../source/console/transcript/turn.js';

const look = {now: 0, showsTools: false};

function threadOf(millions) {
	const transcript = new Transcript('', look);
	const opening = {type: 'prompt', text: 'x'.repeat(99_000), files: [], turn: 't', at: 0};
	for (let number = 0; number < millions * 10; number++) transcript.turns.push(Turn.restore([opening], look));
	return {transcript};
}

test('past the total limit the biggest transcripts give way, but not a small one or the one in view', () => {
	const threads = [threadOf(1), ...Array.from({length: 9}, () => threadOf(3.5))];
	limitMemory(threads, threads[1]);
	expect(threads.reduce((sum, {transcript}) => sum + transcript.size, 0)).toBeLessThanOrEqual(24_000_000);
	expect(threads.map(({transcript}) => transcript.isCutShort)).toEqual([false, false, ...Array(8).fill(true)]);
});

test('past 100 MB the oldest received files are forgotten', () => {
	const received = new ReceivedFiles();
	const content = new Uint8Array(40 * 1024 * 1024);
	const notes = ['a', 'b', 'c'].map(filename => received.keep({filename, content}));
	expect(notes.map(note => received.get(note)?.filename)).toEqual([undefined, 'b', 'c']);
});

test('a dismissed problem stays away, and does not hide a different one', () => {
	const notices = new Notices(() => {});
	notices.raise('host', 'first');
	notices.dismissProblems();
	notices.raise('host', 'first');
	expect(notices.problems).toEqual([]);
	notices.raise('host', 'second');
	expect(notices.problems).toEqual(['second']);
});
