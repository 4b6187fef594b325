import fc from 'fast-check';
import {expect, test} from 'vitest';
import {textBlocks} from '../../../source/tui/text/block.js';
import {linkUrls} from '../../../source/tui/text/links.js';
import {highlightRows} from '../../../source/tui/text/matching.js';
import {plain} from '../../../source/tui/text/style.js';
import {truncate} from '../../../source/tui/text/width.js';
import {check} from '../../support/property.js';
import {expectRows, rowsOf, streamOf} from '../support.js';

/** Each stretch that is a link, as its target and its text. */
const linksIn = styled =>
	[...styled.matchAll(/\x1b\]8;id=url;(.*?)\x1b\\(.*?)\x1b\]8;;\x1b\\/g)].map(([, url, text]) => [url, plain(text)]);

test.each([
	['See https://a.example/b?c=1&d=%20#e.', 'https://a.example/b?c=1&d=%20#e'],
	['(https://a.example/Rust_(film))', 'https://a.example/Rust_(film)'],
	["get('http://[::1]:80/a_'),", 'http://[::1]:80/a_'],
	['<https://a.example>、', 'https://a.example'],
	['见https://a.example/b，然后', 'https://a.example/b'],
	['https://a.example/b—or not', 'https://a.example/b'],
	['|https://a.example/b|', 'https://a.example/b'],
	['https://a.example/b<br>c', 'https://a.example/b'],
])('links the address in %j', (text, url) => {
	expect(linksIn(linkUrls(text))).toEqual([[url, url]]);
});

test.each([
	'https://a.example/Zürich?q=%20é',
	'https://a.example/wiki/東京タワー#概要',
	'https://a.example/Москва_(река)',
	'https://a.example/हिन्दी/𠮷',
	'https://a.example/Michelson–Morley',
	'https://a.example/می\u200cخواهم',
])('links %s, encoded as a browser would', url => {
	expect(linksIn(linkUrls(`See ${url}.`))).toEqual([[new URL(url).href, url]]);
});

test.each([
	'file:///etc/hosts ssh://a.example javascript:a() mailto:a@a.example xhttp://a.example https://',
	'https://exаmple.com https://a.exampleノb.example/c https://a.example:é@b.example https://аpple.example',
	'https://a.example/b에서 https://a.example/b获取',
	'https://a.example/{id} https://a.example/<id> https://a.example/?f=a|b https://a.example/a^b https://a.example/a(b',
	`https://a.example/${'é'.repeat(400)}`,
	'https://a.example/‹NKEY seed hidden›',
	`https://a.example/${'x'.repeat(2000)}`,
])('links nothing in %.60j', text => {
	expect(linkUrls(text)).toBe(text);
});

test('every row of an address leads to all of it, wherever it stands and however it is cut or marked', () => {
	const url = `https://a.example/${'path_m;1/'.repeat(12)}?q=*a*&end`;
	const places = ['§', '**§**.', '[label](§)', '[§](§)', '`§`', '> - §', '```js\nget(§)\n```', 'a|b\n-|-\n§|c'];
	const blocksOf = place => (place ? streamOf([place.replaceAll('§', url)]).blocks : textBlocks(url, {prefix: '┃ '}));
	check(
		fc.property(fc.constantFrom('', ...places), fc.integer({min: 10, max: 150}), (place, width) => {
			const rows = highlightRows(rowsOf(blocksOf(place), width), 'h_m', width);
			const links = linksIn(rows.join('\n'));
			expectRows(rows, width);
			expect(new Set(links.map(([target]) => target))).toEqual(new Set([url]));
			expect(links.map(([, text]) => text).join('')).toBe(url);
			expectRows(
				rows.map(row => truncate(row, 8)),
				8,
			);
		}),
	);
});
