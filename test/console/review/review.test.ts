import {expect, test} from 'vitest';
import {Review} from '../../../source/console/review/review.js';
import {contentsOf} from '../../../source/core/inbox/contents.js';
import {lineBlocks} from '../../../source/tui/diff/blocks.js';
import {plain, style} from '../../../source/tui/text/style.js';
import {Viewport} from '../../../source/tui/viewport.js';

function open(prompt: string, ...files: string[]) {
	const attachments = files.map(text => ({filename: 'f', content: Buffer.from(text)}));
	const review = new Review(contentsOf({prompt, attachments, extras: {}}));
	const viewport = new Viewport({blocks: () => review.blocks});
	viewport.toTop();
	const paint = (width = 42) => viewport.window(width, 10).map(plain);
	return {review, viewport, paint};
}

const numbered = (count: number) => Array.from({length: count}, (_, line) => `line ${line}`).join('\n');

test('a jump to the end leaves the middle unseen, and only the first approval is held', () => {
	const {review, viewport, paint} = open(numbered(200));
	paint();
	viewport.follow();
	paint();
	expect(review.holdApproval(viewport)).toBe('180 lines were never on screen');
	expect(paint()[0]).toBe('┃ line 10');
	expect(review.holdApproval(viewport)).toBeUndefined();
});

test('a line that takes several blocks is one line, and is seen only when every row has been', () => {
	const {review, viewport, paint} = open('x'.repeat(10_000));
	for (paint(); viewport.hasMoreBelow; paint()) {
		expect(review.unseenCount).toBe(1);
		viewport.scroll(viewport.pageRows);
	}

	expect(review.holdApproval(viewport)).toBeUndefined();
});

test('rows that were seen at one width do not count for another', () => {
	const {review, viewport, paint} = open('x'.repeat(600));
	paint(22);
	viewport.follow();
	paint(42);
	expect(review.unseenCount).toBe(1);
});

test.each(['\0', 'diff --git a/x b/x\nGIT binary patch\nliteral 1\nIcmZPo000310RR91'])('%j counts as unseen', file => {
	const {review, viewport, paint} = open('Go?', file);
	paint();
	expect(review.holdApproval(viewport)).toBe('1 binary file cannot be shown');
});

test('the escapes in a quoted file name do not become control characters', () => {
	const {review} = open('diff --git "a/\\033[2J" "b/\\033[2J"\nnew file mode 100644');
	expect(review.document.files[0].name).toBe('␛[2J');
});

test('the lines of another diff in the conversation are not taken for the review’s own', () => {
	const {review} = open('Go?\nNow?');
	const viewport = new Viewport({blocks: () => [...lineBlocks(['a', 'b'], 7, {}), ...review.blocks]});
	viewport.window(42, 10);
	expect(review.linesInView(viewport)).toEqual({first: 0, last: 1});
});

test('a file’s name that wraps cannot pass for two files', () => {
	const attachments = [{filename: `${'x'.repeat(30)} (1 B) ${'y'.repeat(30)}`, content: Buffer.from('')}];
	const {blocks} = new Review(contentsOf({prompt: '', attachments, extras: {}}));
	expect(blocks.flatMap(block => block.rows(40)).map(row => plain(row)[0])).toEqual(['▤', '┆']);
});

test.each([
	[
		'\x1b[1m\x1b[31m-\x1b[0m\x1b[0m db \x1b[92mnew\r\nmore\x1b[m\r\n',
		[`${style.red('-')} db ${style.green('new')}`, style.green('more')],
	],
	['\x1b[38;5;9ma\x1b[48;2;31;32;33mb\x1b[38;5;232mc', [`${style.red('a')}${style.red('b')}c`]],
	['\x1b[8ma\x1b[30mb\x1b[97mc\x1b[41md\x1b[7;2me\x1b[38;2;0;0;31mf', ['abcdef']],
	['\x1b[31ma\x1b[2Jb', ['a␛[2Jb']],
	['@@ -1 +0,0 @@\n\x1b[32m-a', [style.cyan('@@ -1 +0,0 @@'), style.red('-a')]],
])('the file %j keeps its colours, and no style that could hide or disguise text', (file, rows) => {
	const shown = open('Go?', file).review.blocks.at(-1).rows(80);
	expect(shown).toEqual(rows.map(row => `${style.cyan('│')} ${row}`));
});
