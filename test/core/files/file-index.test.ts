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
