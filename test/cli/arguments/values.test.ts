import {expect, test} from 'vitest';
import {durationOf, sizeOf} from '../../../source/cli/arguments/values.js';

test('every duration has one grammar, in which a bare number is seconds', () => {
	const texts = ['90', '0.5', '90s', '15m', '1h30m', '250ms', '2d'];
	const expected = [90_000, 500, 90_000, 900_000, 5_400_000, 250, 172_800_000];
	expect(texts.map(text => durationOf(text, '--within'))).toEqual(expected);
	for (const text of ['0', '', 'soon', '1h30', '-5s', '25d', '1.2.3'])
		expect(() => durationOf(text, '--within')).toThrow('--within must be a duration');
});

test('every size has one grammar', () => {
	const texts = ['2048', '2KB', '500mb', '1.5G', '2GiB', '1 TB'];
	const expected = [2048, 2048, 500 * 2 ** 20, 1.5 * 2 ** 30, 2 ** 31, 2 ** 40];
	expect(texts.map(text => sizeOf(text, '--max'))).toEqual(expected);
	for (const text of ['0', '', 'big', '5XB', '-1GB'])
		expect(() => sizeOf(text, '--max')).toThrow('--max must be a size');
});
