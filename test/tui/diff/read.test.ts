import fc from 'fast-check';
import {expect, test} from 'vitest';
import {diffBlocks} from '../../../source/tui/diff/blocks.js';
import {readDiff} from '../../../source/tui/diff/read.js';
import {plain, style} from '../../../source/tui/text/style.js';
import {fortyFileDiff} from '../../support/diffs.js';
import {check} from '../../support/property.js';

const read = (text: string) => readDiff(text.split('\n'));
const rowsOf = (text: string, width = 80) => diffBlocks(text, {prefix: '│ '}).flatMap(block => block.rows(width));

test('each file of a diff from git has its name, its status and its counts', () => {
	const {files, hunks, malformed} = read(fortyFileDiff());
	expect([files.length, hunks.length, malformed]).toEqual([40, 73, 0]);
	expect(files.slice(34)).toMatchObject([
		{name: 'api/part34.ts', added: 2, removed: 2},
		{name: 'logo.png', status: 'binary'},
		{name: 'before.ts → moved.ts', status: 'renamed'},
		{name: 'run.bat', added: 1, removed: 1},
		{name: 'wide.js', status: 'new', added: 1},
		{name: 'zone.txt', status: 'new', added: 1},
	]);
});

test('a removed line that looks like a header is a removed line, and prose around a diff has no kind', () => {
	const {kinds, files} = read('Edit?\n--- a/q.sql\n+++ b/q.sql\n@@ -1 +1 @@\n--- old\n+++ new\nSay yes.');
	expect([...kinds]).toEqual([undefined, 'header', 'header', 'hunk', 'removed', 'added', undefined]);
	expect(files).toMatchObject([{name: 'q.sql', added: 1, removed: 1}]);
});

test('a malformed hunk is counted as that, and costs the others nothing', () => {
	const diff = read('--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n+smuggled\n@@ -5 +5 @@\n-c\n+d');
	expect(diff).toMatchObject({malformed: 1, files: [{added: 1, removed: 1}]});
});

test.each([
	['i/q.sql', 'w/q.sql', 'q.sql'],
	['c/q.sql', 'i/q.sql', 'q.sql'],
	['old/q.sql', 'new/q.sql', 'old/q.sql → new/q.sql'],
])('a change from %s to %s is headed %s', (before, after, name) => {
	expect(read(`--- ${before}\n+++ ${after}\n@@ -1 +1 @@\n-a\n+b`).files).toMatchObject([{name}]);
});

test('a list is no diff', () => {
	expect(read('- one\n+ two\n--- \n@@ hello')).toBeUndefined();
});

test('changes are coloured, and the rest of a wrapped line has another bar', () => {
	expect(rowsOf('@@ -1 +1 @@\n-a\n+0123456789A-b', 14)).toEqual([
		`│ ${style.cyan('@@ -1 +1 @@')}`,
		`│ ${style.red('-a')}`,
		`│ ${style.green('+0123456789A')}`,
		`┆ ${style.green('-b')}`,
	]);
});

test('no line is dropped or changed, whatever it is', () => {
	const pieces = [
		'diff --git a/x b/x',
		'--- a/x',
		'+++ b/x',
		'@@ -1 +1 @@',
		'@@ -1,2 +0,0 @@',
		'-a',
		'+b',
		' c',
		'',
		'\\ No',
		'rename to "',
		'prose',
	];
	check(
		fc.property(fc.array(fc.constantFrom(...pieces), {minLength: 2, maxLength: 150, size: 'max'}), lines => {
			expect(rowsOf(lines.join('\n')).map(row => plain(row).slice(2))).toEqual(lines);
		}),
	);
});
