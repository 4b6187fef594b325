import fc from 'fast-check';
import stringWidth from 'string-width';
import {expect} from 'vitest';
import {InertStream} from '../../source/core/text/inert.js';
import {MarkdownStream} from '../../source/tui/markdown/stream.js';
import {linkUrls} from '../../source/tui/text/links.js';
import {StyledText} from '../../source/tui/text/sgr.js';
import {plain, style} from '../../source/tui/text/style.js';

const scotland = '🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}';
export const honest = [
	'👨‍👩‍👧',
	'❤️',
	'❤️‍🔥',
	'👩🏽‍💻',
	'1️⃣',
	'🇳🇴',
	scotland,
	'e\u0301',
	'می\u200cخواهم',
	'क्\u200dष',
	'日本',
	'한',
];

export const textOf = (parts, maxLength = 40) =>
	fc.array(fc.constantFrom(...parts), {maxLength, size: 'max'}).map(chosen => chosen.join(''));

export const hostileParts = [
	...honest,
	...'a1 m[;\n\r\t\0\x07\x1b\x7f\x9b\xad\u0301\u200b\u200c\u200d\u202e\u2028\u20e3\ufe0f\u{e0067}\u{e0100}🏴',
	...['\ud83d', '\udc69', '\x1b[31m', '\x1b[0m', '\x1b]52;c;eA==\x07', '\u0301'.repeat(7)],
];

export const styledText = fc
	.array(
		fc.tuple(
			textOf([...honest, ...'ab  │●…', 'word', linkUrls('https://a.example/m;1')], 10),
			fc.subarray(Object.values(style), {maxLength: 2}),
		),
	)
	.map(parts => parts.map(([text, paints]) => paints.reduce((inner, paint) => paint(inner), text)).join(''));

export const chunkSizes = fc.array(fc.integer({min: 1, max: 40}), {minLength: 1});

export function chunksOf(text, sizes) {
	const chunks = [];
	for (let start = 0; start < text.length; start += chunks.at(-1).length) {
		chunks.push(text.slice(start, start + sizes[chunks.length % sizes.length]));
	}

	return chunks;
}

export function streamOf(chunks, afterEach = _stream => {}, look = {}) {
	const inert = new InertStream();
	const stream = new MarkdownStream(look);
	for (const chunk of chunks) {
		stream.append(inert.push(chunk));
		afterEach(stream);
	}

	stream.append(inert.end());
	return stream;
}

export const rowsOf = (blocks, width = 80) => blocks.flatMap(block => block.rows(width));

/** Each row fits, holds no control but our styles and links, and leaves none open. */
export function expectRows(rows, width) {
	const leaksStyle = row => new StyledText(`${row}x`).take(plain(row).length, plain(row).length + 1) !== 'x';
	const isBad = row => stringWidth(row) > width || /[\p{Cc}\u202e\u2060]/u.test(plain(row)) || leaksStyle(row);
	expect(rows.filter(isBad)).toEqual([]);
}
