import fc from 'fast-check';
import {marked} from 'marked';
import {expect, test} from 'vitest';
import {codeBlocks} from '../../../source/tui/markdown/code-blocks.js';
import {readLines, start} from '../../../source/tui/markdown/lines.js';
import {renderLines} from '../../../source/tui/markdown/render.js';
import {maxBlockLength} from '../../../source/tui/text/block.js';
import {plain} from '../../../source/tui/text/style.js';
import {check} from '../../support/property.js';
import {chunkSizes, chunksOf, expectRows, hostileParts, rowsOf, streamOf, textOf} from '../support.js';

const expectSameAsWhole = text =>
	expect(rowsOf(streamOf([text]).blocks)).toEqual(renderLines(start, readLines(start, text), 80));

const ordinary = [
	'# Title',
	'Title\n=====',
	'Some *text*\nwith a [reference][later].',
	'- a\n- b\n  - c\n  - d\n- [x] e',
	'1. one\n1. two\n\n   more\n\n1. three',
	'3. run\n   ```sh\n   ls\n\n   # all\n   ```\n4. then\n   1. x\n   1. y',
	'> quoted\n>\n> - a\n> - b\n>\n> end',
	'```py\ndef f():\n\n    return 1\n```',
	'a | b\n-|-\n1 | 2',
	'<!-- a\n\n# b -->',
	'<div>\n  a\n</div>',
	'---',
];

const documents = fc.array(fc.constantFrom(...ordinary), {maxLength: 25, size: 'max'}).map(parts => parts.join('\n\n'));

test('an ordinary document renders as if parsed whole', () => {
	check(fc.property(documents, text => void expectSameAsWhole(text)));
});

test('an ordinary document has the structure that a CommonMark parser finds', () => {
	check(
		fc.property(documents, text => {
			const tokens = [];
			marked.walkTokens(marked.lexer(text), token => tokens.push(token));
			const theirs = type => tokens.filter(token => token.type === type);
			const lines = readLines(start, text);
			const opened = lines.flatMap(({containers, kept}) => containers.slice(kept));
			const ours = kind => lines.filter(line => line.kind === kind).length;
			expect(codeBlocks(text)).toEqual(theirs('code').map(token => token.text));
			expect(opened.filter(({sign}) => sign === '>')).toHaveLength(theirs('blockquote').length);
			expect(opened.filter(({sign}) => sign !== '>')).toHaveLength(theirs('list_item').length);
			expect(ours('heading')).toBe(theirs('heading').filter(({raw}) => raw.startsWith('#')).length);
			expect([ours('delimiter'), ours('rule')]).toEqual([theirs('table').length, theirs('hr').length]);
		}),
	);
});

test.each([
	['paragraph', '', 'some *words*\n'],
	['list', '', '1. item\n'],
	['loose list', '', '- item\n\n'],
	['nested list', '1. top\n', '   1. item\n      - deep\n'],
	['quote', '', '> quoted\n'],
	['fence', '```js\n', 'let a = 1;\n\n'],
	['fence in an item', '- item\n  ```\n', '  code\n'],
	['indented code', '', '    code\n'],
])('an endless %s is cut without a seam', (_name, opening, line) => {
	const text = opening + line.repeat(150);
	expect(streamOf([text]).blocks.length).toBeGreaterThan(2);
	expectSameAsWhole(text);
});

test('each block of a long table has the header', () => {
	const {blocks} = streamOf([`name | n\n-|-\n${'row | 1\n'.repeat(200)}`]);
	const rows = rowsOf(blocks).map(plain);
	expect(rows.filter(row => row === 'name │ n')).toHaveLength(blocks.length);
	expect(rows.filter(row => row === 'row  │ 1')).toHaveLength(200);
});

test('a cut line keeps its text', () => {
	const rows = rowsOf(streamOf([`a ${'*#* '.repeat(9000)}`]).blocks);
	expect(rows.join('').replaceAll(' ', '')).toBe(`a${'*#*'.repeat(9000)}`);
});

test('chunking changes nothing, and every row is safe', () => {
	const syntax = ['\n', '\n', '\n\n', '- ', '1. ', '> ', '```', '    ', '**', '|', '[later]', '&#27;', '[later]: x'];
	const parts = [...hostileParts, ...syntax, ...syntax, ...ordinary.map(part => `\n${part}\n`)];
	check(
		fc.property(textOf(parts, 120), chunkSizes, fc.integer({min: 1, max: 60}), (text, sizes, width) => {
			const whole = streamOf([text]);
			const chunked = streamOf(chunksOf(text, sizes), stream => rowsOf(stream.blocks, width));
			const rows = rowsOf(chunked.blocks, width);
			expect(rows).toEqual(rowsOf(whole.blocks, width));
			expectRows(rows, width);
			// Only in code is a blank line a row of its own.
			if (!text.includes('```')) expect([rows[0], rows.at(-1)]).not.toContain('');
		}),
		150,
	);
});

test.each(['>', '[', '*', '*a ', '- ', '`', '|', '\n', ' ', '[a](', '<a ', 'http://a(', '**a ', 'x'])(
	'survives a flood of %j',
	unit => {
		const text = unit.repeat(20_000 / unit.length);
		const stream = streamOf(chunksOf(text, [999]));
		expect(stream.source).toBe(text);
		expect(stream.blocks.map(block => block.source)).toEqual(streamOf([text]).blocks.map(block => block.source));
		expect(stream.blocks.every(block => block.source.length <= 2 * maxBlockLength)).toBe(true);
		expectRows(rowsOf(stream.blocks), 80);
		expect(() => codeBlocks(text)).not.toThrow();
	},
);

test('blocks keep their identity', () => {
	const text = 'A paragraph.\n\n'.repeat(100);
	const stream = streamOf([text]);
	const before = [...stream.blocks];
	stream.append(text);
	expect(before.every((block, index) => stream.blocks[index] === block)).toBe(true);
});
