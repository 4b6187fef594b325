import {statSync} from 'node:fs';
import {expect, test} from 'vitest';
import {logFileIn, ProcessLog} from '../../../source/core/background/log.js';
import {temporaryFolder} from '../../support/cleanup.js';

test('the log stays small, and keeps its latest lines whole for the next process', () => {
	const folder = temporaryFolder();
	const log = new ProcessLog(folder, () => {});
	const lines = Array.from({length: 700}, (_, number) => `${number} `.padEnd(900, 'x'));
	for (const line of lines) log.add(line);
	expect(statSync(logFileIn(folder)).size).toBeLessThan(512 * 1024);
	expect(new ProcessLog(folder, () => {}).latest.map(({text}) => text)).toEqual(lines.slice(-199));
});
