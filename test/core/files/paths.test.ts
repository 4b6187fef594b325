import {mkdirSync, mkdtempSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {afterAll, expect, test, vi} from 'vitest';
import {completePath, parsePaths} from '../../../source/core/files/paths.js';

const home = mkdtempSync(`${tmpdir()}/agent-console-paths-`);
const awkward = `it's "a" \\ $&.txt`;
vi.stubEnv('HOME', home);
mkdirSync(`${home}/my docs`);
for (const name of ['note-a.md', 'note-b.md', '.hidden', `my docs/${awkward}`]) writeFileSync(`${home}/${name}`, '');
afterAll(() => rmSync(home, {recursive: true}));

test.each([
	['', []],
	['a ~/b ~c', ['a', `${home}/b`, '~c']],
	[String.raw`'a b' "c \"d\"" e\ f 'it'\''s' `, ['a b', 'c "d"', 'e f', "it's"]],
	['file:///a%20b file://%', ['/a b', 'file://%']],
	['1.00\u202fPM.png', ['1.00\u202fPM.png']],
	[`~/my docs/${awkward} `, [`${home}/my docs/${awkward}`]],
])('parses %j', (argument, expected) => {
	expect(parsePaths(argument)).toEqual(expected);
});

test.each([
	['~', '~/', ['my docs/', 'note-a.md', 'note-b.md']],
	['first ~/n', 'first ~/note-', ['note-a.md', 'note-b.md']],
	['~/.', '~/.hidden', ['.hidden']],
	['~/my d', '~/my\\ docs/', ['my docs/']],
	["'~/my d", '~/my\\ docs/', ['my docs/']],
	['~/missing/x', '~/missing/x', []],
])('completes %j to %j', (partial, completed, candidates) => {
	expect(completePath(partial)).toEqual({completed, candidates});
});

test('what is completed parses back to the file', () => {
	const {completed} = completePath(completePath('~/m').completed);
	expect(parsePaths(completed)).toEqual([`${home}/my docs/${awkward}`]);
});
