import {mkdirSync, mkdtempSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {afterAll, expect, test, vi} from 'vitest';
import {parseFiles} from '../../../source/core/files/glob.js';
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
	[`$HOME/a "\${HOME}/b c" '$HOME' \\$HOME $NOT_SET/d`, [`${home}/a`, `${home}/b c`, '$HOME', '$HOME', '$NOT_SET/d']],
	['$HOME/my docs', [`${home}/my docs`]],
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
	['$HOME/note-a', `${home}/note-a.md`, ['note-a.md']],
	['~/missing/x', '~/missing/x', []],
])('completes %j to %j', (partial, completed, candidates) => {
	expect(completePath(partial)).toEqual({completed, candidates});
});

test('what is completed parses back to the file', () => {
	const {completed} = completePath(completePath('~/m').completed);
	expect(parsePaths(completed)).toEqual([`${home}/my docs/${awkward}`]);
});

test.each([
	['~/*', ['note-a.md', 'note-b.md']],
	['$HOME/note-?.md ~/.h*', ['note-a.md', 'note-b.md', '.hidden']],
	['~/note-[b-z].{md,txt}', ['note-b.md']],
	['~/**/*.txt', [`my docs/${awkward}`]],
	['"$HOME/my docs"/../*-a.md', ['my docs/../note-a.md']],
	['~/"*.md"', ['*.md']],
])('finds the files of %j', (argument, names) => {
	expect(parseFiles(argument)).toEqual(names.map(name => `${home}/${name}`));
});

test('a pattern that matches nothing is refused, even beside one that does', () => {
	expect(() => parseFiles('~/*.md ~/*.log')).toThrow(/\*\.log: no file matches/);
});

test('a name with wildcards in it means itself, and a search through too many files is refused', () => {
	const folder = `${home}/my docs/[id]`;
	mkdirSync(folder);
	for (let number = 0; number <= 20_000; number++) writeFileSync(`${folder}/${number}`, '');
	expect(parseFiles('~/my\\ docs/[id]/1 ~/note-a.md')).toEqual([`${folder}/1`, `${home}/note-a.md`]);
	expect(() => parseFiles('~/**/*.md')).toThrow('too many files');
});
