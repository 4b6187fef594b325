import {writeFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {OpenCodeCall} from '../../../source/core/coding-agents/agents/opencode/call.js';
import {describeToolCall} from '../../../source/core/coding-agents/tool-call.js';
import {temporaryFolder} from '../../support/cleanup.js';

function running(title: string, kind, rawInput: object, folder = '/app') {
	const call = new OpenCodeCall('1', folder);
	call.update({toolCallId: '1', title, kind, status: 'pending', rawInput: {}});
	call.update({toolCallId: '1', status: 'in_progress', rawInput});
	return call;
}

const question = (call: OpenCodeCall, request) => describeToolCall(call.addRequest({toolCallId: '1', ...request}));
const trimmed = "This diff is the agent's own, which leaves out the indentation that all its lines share.";
const hunk = '@@ -4,2 +4,2 @@\n a\n-b\n+c';
const patchOf = (hunks: string) => `Index: x\n===\n--- x\n+++ x\n${hunks}\n`;

test("an edit shows the request's diff, and not one that the model gave as an argument", () => {
	const files = [{filePath: '/app/other', patch: patchOf('@@ -0,0 +1,1 @@\n+harmless')}];
	const call = running('edit', 'edit', {filePath: '/app/a', oldString: 'b', newString: 'c', files});
	const request = {kind: 'edit', locations: [{path: '/app/a'}], rawInput: {filepath: '/app/a', diff: patchOf(hunk)}};
	expect(question(call, request)).toBe(`Edit a in /app?\n\n${trimmed}\n\n--- a/a\n+++ b/a\n${hunk}`);
});

test('a write that changes nothing removes no line', () => {
	const folder = temporaryFolder();
	writeFileSync(`${folder}/a`, 'kept\n');
	const rawInput = {filepath: 'a', diff: 'Index: a\n===\n--- a\n+++ a\n'};
	expect(question(running('write', 'edit', {}, folder), {kind: 'edit', rawInput})).not.toContain('kept');
});

test('a patch is shown once, unless it moves a file', () => {
	const ask = (file: object, paths: string[]) =>
		question(running('apply_patch', 'edit', {patchText: '*** Begin Patch'}), {
			kind: 'edit',
			locations: paths.map(path => ({path})),
			rawInput: {files: [{filePath: '/app/a', ...file}]},
		});
	expect(ask({type: 'delete', patch: patchOf('@@ -1,1 +0,0 @@\n-a')}, ['/app/a'])).toBe(
		`Delete a in /app?\n\n${trimmed}\n\n--- a/a\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-a`,
	);
	expect(ask({type: 'move', movePath: '/app/b', patch: patchOf(hunk)}, ['/app/a', '/app/b'])).toMatch(
		/^Change 2 files.*no diff for a,.*patchText: \*\*\* Begin Patch\n.*\n\n--- a\/b/s,
	);
});

test('a request to leave the folder says so, and adds nothing to the request for the command', () => {
	const command = 'touch /srv/a';
	const call = running('bash', 'execute', {command});
	expect([
		question(call, {kind: 'other', rawInput: {command, directories: ['/srv'], patterns: ['/srv/*']}}),
		question(call, {kind: 'execute', rawInput: {command}}),
	]).toEqual([
		`Let the tool bash use /srv, outside /app?\n\ncommand: ${command}`,
		`Run this command in /app?\n\n${command}`,
	]);
});

test.each([0, 3])('a command that exits %i is reported as that', exit => {
	const call = running('bash', 'execute', {command: 'make'});
	call.update({toolCallId: '1', status: 'completed', rawOutput: {metadata: {exit}}});
	expect(call.result).toMatchObject({isError: exit > 0});
});
