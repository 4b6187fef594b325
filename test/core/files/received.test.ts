import {expect, test} from 'vitest';
import {ReceivedFiles} from '../../../source/core/files/received.js';

test('past 100 MB the oldest received files are forgotten', () => {
	const received = new ReceivedFiles();
	const content = new Uint8Array(40 * 1024 * 1024);
	const notes = ['a', 'b', 'c'].map(filename => received.keep({filename, content}));
	expect(notes.map(note => received.get(note)?.filename)).toEqual([undefined, 'b', 'c']);
});
