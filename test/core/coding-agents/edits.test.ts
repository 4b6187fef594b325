import {realpathSync, rmSync, symlinkSync, writeFileSync} from 'node:fs';
import {applyPatch} from 'diff';
import {expect, test} from 'vitest';
import {againstDisk, sinceMade, unifiedDiff} from '../../../source/core/coding-agents/edits.js';
import {describeToolCall} from '../../../source/core/coding-agents/tool-call.js';
import {watchFiles} from '../../../source/core/coding-agents/watched-files.js';
import {readDiff} from '../../../source/tui/diff/read.js';
import {temporaryFolder} from '../../support/cleanup.js';

function folderWith(files: Record<string, string>) {
	const folder = realpathSync(temporaryFolder());
	for (const [name, text] of Object.entries(files)) writeFileSync(`${folder}/${name}`, text);
	return folder;
}

const numbered = (count: number) => Array.from({length: count}, (_, index) => `line ${index + 1}\n`);
const lines = numbered(20_000);

test.each([
	['changes 1,053 lines', lines.map((line, index) => (index % 19 ? line : 'changed\n')), 2106],
	['adds 2,000 blank lines', lines.map((line, index) => (index % 10 ? line : `${line}\n`)), 2000],
	['moves 1,500 lines to the end', [...lines.slice(1500), ...lines.slice(0, 1500)], 3000],
	['rewrites the last 3,000, with no line break', [...lines.slice(0, -3000), 'x\n'.repeat(2999), 'x'], 6000],
])('a write that %s of 20,000 has a diff of only those', (_, changed, count) => {
	const [before, after] = [lines.join(''), changed.join('')];
	const diff = unifiedDiff([{path: 'a', before, after, scope: 'file'}], '/app');
	expect(diff.match(/^[+-]/gm).length - 2).toBe(count);
	expect(applyPatch(before, diff) === after).toBe(true);
});

test('so has one to a file whose lines repeat', () => {
	const rows = lines.map((_, index) => `${index % 50}\n`);
	const [before, after] = [rows.join(''), rows.map((row, index) => (index % 19 ? row : 'x\n')).join('')];
	const diff = unifiedDiff([{path: 'a', before, after, scope: 'file'}], '/app');
	expect([diff.match(/^[+-]/gm).length - 2, applyPatch(before, diff) === after]).toEqual([2106, true]);
});

test('an edit that was made already has its true line numbers, or none', () => {
	const folder = folderWith({a: numbered(40).join('').replace('line 30', 'thirty')});
	const diffOf = (after: string) => unifiedDiff(sinceMade([{path: 'a', before: 'line 30', after}], folder), folder);
	expect(diffOf('thirty')).toContain('@@ -27,7 +27,7 @@\n line 27\n');
	expect(diffOf('line 1')).toBe('--- a/a\n+++ b/a\n@@ -?,1 +?,1 @@\n-line 30\n+line 1\n');
	expect(readDiff(diffOf('line 1').split('\n')).files).toMatchObject([{name: 'a', added: 1, removed: 1}]);
});

test('a move shows what it replaces', () => {
	const folder = folderWith({old: 'a\nb\n', taken: 'precious\n'});
	const move = (path: string) => [{from: 'old', path, before: 'a\n', after: 'A\n'}];
	const change = '@@ -1,2 +1,2 @@\n-a\n+A\n b';
	expect(describeToolCall({name: 'Edit', folder, edits: move('taken')})).toBe(
		`Move old to taken in ${folder}?\n\nThe move replaces taken.\n\n--- a/taken\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-precious\n--- a/old\n+++ b/taken\n${change}`,
	);
	expect(describeToolCall({name: 'Edit', folder, edits: move('free')})).toBe(
		`Move old to free in ${folder}?\n\n--- a/old\n+++ b/free\n${change}`,
	);
	expect(againstDisk([{from: 'old', path: 'free', before: '', after: ''}], folder)).toMatchObject([{after: 'a\nb\n'}]);
});

test('a file counts as changed once it is edited, made, removed or led elsewhere, and not when it is only saved', () => {
	const folder = folderWith({edited: 'a', saved: 'a', removed: 'a', linked: 'a'});
	const whyStale = watchFiles(['edited', 'saved', 'made', 'removed', `${folder}/linked`, 'absent'], folder);
	writeFileSync(`${folder}/saved`, 'a');
	expect(whyStale()).toBeUndefined();
	writeFileSync(`${folder}/edited`, 'b');
	writeFileSync(`${folder}/made`, '');
	for (const name of ['removed', 'linked']) rmSync(`${folder}/${name}`);
	symlinkSync('saved', `${folder}/linked`);
	expect(whyStale()).toMatch(/^edited, made, removed, linked changed while the question waited/);
});
