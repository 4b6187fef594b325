import {expect, test} from 'vitest';
import {Notices} from '../../../source/console/state/notices.js';
import {ReceivedFiles} from '../../../source/core/files/received.js';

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
