import fc from 'fast-check';
import stringWidth from 'string-width';
import {afterEach, beforeEach, expect, test, vi} from 'vitest';
import {maxBlockLength, textBlocks} from '../../../source/tui/text/block.js';
import {plain, style} from '../../../source/tui/text/style.js';
import {fit, graphemes, truncate, widthOf} from '../../../source/tui/text/width.js';
import {wrap, wrapExact, wrapVerbatim} from '../../../source/tui/text/wrap.js';
import {check} from '../../support/property.js';
import {expectRows, honest, rowsOf, styledText, textOf} from '../support.js';

beforeEach(() => {
	vi.stubEnv('NO_COLOR', '');
});
afterEach(() => {
	vi.unstubAllEnvs();
});

const widths = fc.integer({min: 1, max: 30});

test('an inner style does not end the outer one', () => {
	expect(style.bold(`${style.dim('a')}b`)).toBe('\x1b[1m\x1b[2ma\x1b[22m\x1b[1mb\x1b[22m');
});

test('NO_COLOR removes only colours', () => {
	vi.stubEnv('NO_COLOR', '1');
	expect(style.red(style.bold('a'))).toBe('\x1b[1ma\x1b[22m');
});

test('the width of every basic character agrees with string-width', () => {
	const pairs = Array.from({length: 0xffe0}, (_, index) => String.fromCharCode(0x20 + index).repeat(2));
	expect(pairs.filter(pair => widthOf(pair) !== stringWidth(pair))).toEqual([]);
});

test('widths and graphemes agree with the libraries', () => {
	const segmenter = new Intl.Segmenter();
	check(
		fc.property(fc.oneof(styledText, textOf(honest, 200), fc.string({unit: 'grapheme'})), row => {
			expect(widthOf(row)).toBe(stringWidth(row));
			expect(graphemes(plain(row))).toEqual(Array.from(segmenter.segment(plain(row)), part => part.segment));
		}),
	);
});

test('cuts and pads to the width', () => {
	expect(truncate('日本語', 4)).toBe('日…');
	check(
		fc.property(styledText, widths, (row, width) => {
			expectRows([truncate(row, width)], width);
			expect(stringWidth(fit(row, width))).toBe(width);
		}),
	);
});

test('wraps words, long words, tabs and styles', () => {
	expect(wrap('one two three\n\n\tx abcdefghij', 7)).toEqual(['one two', 'three', '', '    x', 'abcdefg', 'hij']);
	expect(wrap(style.red('ab cd'), 2)).toEqual([style.red('ab'), style.red('cd')]);
	expect(wrapExact('ab  cd', 3)).toEqual(['ab ', ' cd']);
});

test('wrapped rows fit and lose nothing', () => {
	check(
		fc.property(styledText, widths, (text, width) => {
			for (const each of [wrap, wrapExact, wrapVerbatim]) expectRows(each(text, width), width);
			const joined = each => plain(each(text, width + 3).join(''));
			expect(joined(wrapExact)).toBe(plain(text));
			expect(joined(wrapVerbatim)).toBe(plain(text));
			expect(joined(wrap).replaceAll(' ', '')).toBe(plain(text).replaceAll(' ', ''));
		}),
	);
});

test('text blocks keep every line, behind the prefix', () => {
	const lines = Array.from({length: 200}, (_, index) => (index % 3 ? ` *${index}* ` : ''));
	const blocks = textBlocks(lines.join('\n'), {prefix: '┃ ', paint: style.bold});
	expect(blocks).toHaveLength(4);
	expect(rowsOf(blocks)).toEqual(lines.map(line => `┃ ${style.bold(line)}`));
});

test.each(['x', 'some words ', '👩🏽‍💻'])('a huge line of %j becomes small blocks', unit => {
	const text = unit.repeat(200_000 / unit.length);
	const blocks = textBlocks(text);
	expect(blocks.every(({source}) => source.length <= maxBlockLength && source.isWellFormed())).toBe(true);
	expect(rowsOf(blocks).join('') === text).toBe(true);
});
