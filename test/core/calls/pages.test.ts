import fc from 'fast-check';
import {expect, test} from 'vitest';
import {FenceFollower} from '../../../source/core/calls/fences.js';
import {Pages, pageLength} from '../../../source/core/calls/pages.js';
import {readLine, start} from '../../../source/tui/markdown/lines.js';
import {check} from '../../support/property.js';
import {chunkSizes, chunksOf} from '../../tui/support.js';

const fences = ['```', '```sh', '````', '~~~', '~~~ py', '```a```', '~~~^^'];
const margins = ['', '', ' ', '   ', '      ', '- ', '10. ', '> ', '> - ', '- > '];
const line = fc
	.tuple(fc.constantFrom(...margins), fc.constantFrom(...fences, 'text', 'text', ''))
	.map(parts => parts.join(''));
const codeOf = line => (line.kind === 'code' ? line.content : line.kind === 'closer');

test('a page that starts at any line has the same code as the whole text', () => {
	check(
		fc.property(fc.array(line, {maxLength: 12, size: 'max'}), chunkSizes, (lines, sizes) => {
			const follower = new FenceFollower();
			let whole = start;
			for (const text of lines) {
				whole = readLine(whole, text);
				expect(codeOf(readLine(readLine(start, follower.opener ?? ''), text))).toBe(codeOf(whole));
				for (const chunk of chunksOf(`${text}\n`, sizes)) follower.follow(chunk);
			}
		}),
		3000,
	);
});

test('a status in the middle of a line does not divide the line', () => {
	const pages = new Pages();
	const records = [
		{type: 'text', text: 'x'.repeat(pageLength)},
		{type: 'status', text: 'busy'},
		{type: 'text', text: 'end\nnext'},
	].flatMap(record => [...pages.divide(record)]);
	expect(records.slice(-3)).toEqual([{type: 'text', text: 'end\n'}, {type: 'page'}, {type: 'text', text: 'next'}]);
});

test('follows a fence in any number of quotes', () => {
	const follower = new FenceFollower();
	const quotes = '> '.repeat(1000);
	follower.follow(`${quotes}~~~\n${quotes}code\n`);
	expect(follower.opener).toBe(`${quotes}~~~`);
	follower.follow(`${quotes.slice(2)}text\n`);
	expect(follower.opener).toBeUndefined();
});
