import fc from 'fast-check';
import {expect, test} from 'vitest';
import {InertStream, inert, inertLine} from '../../../source/core/text/inert.js';
import {check} from '../../support/property.js';
import {chunksOf, honest, hostileParts, textOf} from '../../tui/support.js';

function streamed(chunks) {
	const stream = new InertStream();
	return chunks.map(chunk => stream.push(chunk)).join('') + stream.end();
}

test.each([
	['a\r\nb\tc\rd', 'a\nb\tc␍d'],
	['\x1b[8mrm\x7f\x9b', '␛[8mrm␡‹U+009B›'],
	['a\u202eb\u200b\u3164', 'a‹U+202E›b‹U+200B›‹U+3164›'],
	['r\u200dm\ufe0f 1\ufe0f', 'r‹U+200D›m‹U+FE0F› 1‹U+FE0F›'],
	['🏴\u{e0072}\u{e007f}\ud83d', '🏴‹U+E0072›‹U+E007F›‹U+D83D›'],
	[`e${'\u0301'.repeat(9)}`, `e${'\u0301'.repeat(8)}‹U+0301›`],
])('shows what is hidden in %j', (text, shown) => {
	expect(inert(text)).toBe(shown);
});

test.each(honest)('lets %s through at once', text => {
	expect(inert(text)).toBe(text);
	expect(new InertStream().push(text)).toBe(text);
});

test('leaves no control, and a second pass changes nothing', () => {
	check(
		fc.property(textOf(hostileParts), text => {
			const shown = inert(text);
			expect(shown).not.toMatch(/(?![\n\t])[\p{Cc}\p{Cs}\p{Bidi_Control}\u200b\u2028\xad]/u);
			expect(inert(shown)).toBe(shown);
		}),
		2000,
	);
});

test('a line is one line, cut between characters', () => {
	expect(inertLine('a\r\nb\tc')).toBe('a b c');
	expect(inertLine('ab😀😀', 4)).toBe('ab…');
});

test('a stream drops colours and shows other sequences', () => {
	expect(streamed(['\x1b[3', '1mred\x1b', '[0m\x1b[K\x1b[?2', '5l\x1b(', 'B\x1b[2J\x1b['])).toBe('red␛[2J␛[');
});

test('chunking does not change a stream', () => {
	check(
		fc.property(textOf(hostileParts), fc.integer({min: 1, max: 5}), (text, size) => {
			expect(streamed(chunksOf(text, [size]))).toBe(inert(text.replace(/\x1b\[[\d;]*m/g, '')));
		}),
		2000,
	);
});
