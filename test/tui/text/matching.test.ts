import fc from 'fast-check';
import {afterEach, beforeEach, expect, test, vi} from 'vitest';
import {textBlocks} from '../../../source/tui/text/block.js';
import {highlightRows, rowsMatching} from '../../../source/tui/text/matching.js';
import {plain, style} from '../../../source/tui/text/style.js';
import {check} from '../../support/property.js';
import {expectRows, rowsOf, streamOf} from '../support.js';

beforeEach(() => void vi.stubEnv('NO_COLOR', ''));
afterEach(() => void vi.unstubAllEnvs());

const inverted = rows => [...rows.join('\n').matchAll(/\x1b\[7m(.*?)\x1b\[27m/g)].map(([, text]) => plain(text));
const squeezed = text => text.replaceAll(' ', '');

test('highlights literal matches in any case, keeping styles', () => {
	const {red, inverse} = style;
	expect(highlightRows([red('xA.y'), 'ab'], 'a.', 80)).toEqual([red('x') + inverse(red('A.')) + red('y'), 'ab']);
});

test('a match is found once and highlighted whole, wherever it stands and however it wraps', () => {
	const needles = ['the old  retry loop', '/srv/app/(logs)/today.log', '設定をserverで変更します', 'İzmir 🚀 Zürich'];
	const places = ['so § ends', '> - so **§** ends', '```\nso § ends\n```', 'a|b\n-|-\nc|so § ends'];
	const blocksOf = (place, text) =>
		place ? streamOf([place.replace('§', text)]).blocks : textBlocks(`so ${text} ends`, {prefix: '┃ '});
	const widths = fc.integer({min: 10, max: 40});
	check(
		fc.property(fc.constantFrom(...needles), fc.constantFrom('', ...places), widths, (needle, place, width) => {
			const rows = rowsOf(blocksOf(place, needle), width);
			const highlighted = highlightRows(rows, needle, width);
			expect(squeezed(inverted(highlighted).join(''))).toBe(squeezed(needle));
			expect(rowsMatching(rows, needle, width)).toEqual([highlighted.findIndex(row => row.includes('\x1b[7m'))]);
			expect(highlighted.map(plain)).toEqual(rows.map(plain));
			expectRows(highlighted, width);
		}),
		500,
	);
});

test('the end of one line and the start of the next make no word', () => {
	expect(rowsMatching(['step 4', '2. next'], '42', 80)).toEqual([]);
});

test('a needle of any length can be looked for', () => {
	const text = 'abcdefghij'.repeat(10_000);
	expect(rowsMatching(rowsOf(textBlocks(text).slice(0, 1)), text, 80)[0]).toBe(0);
});
