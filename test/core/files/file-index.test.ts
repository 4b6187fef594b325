import {expect, test} from 'vitest';
import {FileIndex} from '../../../source/core/files/file-index.js';

test('names that start with the query come first, then paths that hold it, then scattered letters', async () => {
	const paths = ['l/o/g.ts', 'logs/a.txt', 'src/deep/Login.ts', 'src/login.ts', 'readme.md', 'cafe\u0301.md'];
	const index = await FileIndex.of(paths);
	expect(index.find('LOG', 9)).toEqual(['src/login.ts', 'src/deep/Login.ts', 'logs/a.txt', 'l/o/g.ts']);
	expect(index.find('log', 1)).toEqual(['src/login.ts']);
	expect(index.find('deep/log', 9)).toEqual(['src/deep/Login.ts']);
	expect(index.find('café', 9)).toEqual(['cafe\u0301.md']);
	expect(index.find('gol', 9)).toEqual([]);
});

test('what was typed before never changes what is found', async () => {
	const paths = Array.from({length: 300}, (_, number) => `p${number % 7}/u${number % 31}/${number}.txt`);
	const index = await FileIndex.of(paths);
	for (const word of ['p3u12tx', 'u1/2', '29.t', 'txtp', '1']) {
		for (const query of [...word].map((_, end) => word.slice(0, end + 1))) {
			expect(index.find(query, 5)).toEqual((await FileIndex.of(paths)).find(query, 5));
		}
	}
});
