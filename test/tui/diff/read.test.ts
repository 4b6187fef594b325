import {execSync} from 'node:child_process';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {diffBlocks} from '../../../source/tui/diff/blocks.js';
import {readDiff} from '../../../source/tui/diff/read.js';
import {plain, style} from '../../../source/tui/text/style.js';
import {temporaryFolder} from '../../support/cleanup.js';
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
	['b/q.sql', 'a/q.sql', 'q.sql'],
	['a/q.sql', 'a/q.sql', 'a/q.sql'],
	['old/q.sql', 'new/q.sql', 'old/q.sql → new/q.sql'],
])('a change from %s to %s is headed %s', (before, after, name) => {
	expect(read(`--- ${before}\n+++ ${after}\n@@ -1 +1 @@\n-a\n+b`).files).toMatchObject([{name}]);
});

/** What the last of these shell commands prints in a new repository. */
function inRepository(script: string) {
	const cwd = temporaryFolder();
	const setUp = 'git config --global user.name me; git config --global user.email me@example.com; git init -qb main';
	return execSync(`${setUp}; ${script}`, {
		cwd,
		env: {PATH: process.env.PATH, HOME: cwd},
		encoding: 'utf8',
		stdio: 'pipe',
	});
}

test('a merge is coloured and counted, under a heading before its header', () => {
	const text = inRepository(`save() { printf 'top\\n%s\\n\\nend' "$1" > é.txt; git add é.txt; git commit -qm "$1"; }
		save base; git checkout -qb other; save theirs; git checkout -q main; save ours; git merge other >&2; save both; git show`);
	const lines = text.split('\n');
	const {files, kinds, malformed} = readDiff(lines);
	expect([files, malformed]).toMatchObject([[{name: 'é.txt', status: 'merge', added: 1, removed: 2}], 0]);
	expect(lines[files[0].line]).toMatch(/^diff --cc/);
	const kindOf = line => kinds[lines.indexOf(line)];
	expect(['  top', '- ours', ' -theirs', '++both'].map(kindOf)).toEqual(['context', 'removed', 'removed', 'added']);
	expect(read(text.replace('++both', '++both\n++smuggled')).malformed).toBe(1);
});

test('a submodule has a heading of its own, and a reversed diff names each file once', () => {
	const text =
		inRepository(`git init -q sub; git -C sub commit -qm one --allow-empty; echo 1 > run.sh; git add run.sh sub
		echo 2 > run.sh; git -C sub commit -qm two --allow-empty; touch sub/new; git -C sub add new; git diff -R --submodule=log`);
	expect(read(text).files).toMatchObject([
		{name: 'run.sh', added: 1, removed: 1},
		{name: 'sub', status: 'submodule'},
	]);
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
		'diff --cc x',
		'@@@ -1,1 -1,0 +1,1 @@@',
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
