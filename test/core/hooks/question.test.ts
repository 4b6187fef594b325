import {createHash} from 'node:crypto';
import {readFileSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {hookAgents} from '../../../source/core/coding-agents/agents/known.js';
import {type HookEvent, parseEvent} from '../../../source/core/hooks/event.js';
import {questionOf} from '../../../source/core/hooks/question.js';
import {toText} from '../../../source/library/protocol/json.js';
import {temporaryFolder} from '../../support/cleanup.js';
import {hookEvent} from '../../support/hooks.js';
import {hasShared, sharedPath} from '../../support/shared.js';

const [claude, codex] = hookAgents;

function ask(text: string, agent = claude) {
	const event = parseEvent(text) as HookEvent;
	const question = questionOf(agent, event, event.folder);
	return {text: question.text, hash: toText(question.attachments[0].content)};
}

const sha256sum = (input: string) => `${createHash('sha256').update(input).digest('hex')}  -\n`;

function askPatch(body: string, more = {}) {
	const cwd = temporaryFolder();
	writeFileSync(path.join(cwd, 'a.py'), 'def one():\n  pass\ndef two():\n  pass\n');
	return ask(hookEvent(`*** Begin Patch\n${body}\n*** End Patch\n`, {tool: 'apply_patch', cwd, ...more}), codex).text;
}

test.skipIf(!hasShared).each([
	['claude-pretooluse-bash', 'app: Run this command in /home/alice/app?\n\ntouch made\n\ndescription: Make a file'],
	['claude-permissionrequest-bash', '\n\ntouch made\n\n'],
	['codex-pretooluse-bash', '\n\ntouch made\n\n'],
	['claude-pretooluse-edit', '+++ b/notes.txt\n@@ -?,1 +?,1 @@\n-b\n+c'],
	['claude-pretooluse-write', '+++ b/new.txt\n@@ -0,0 +1,2 @@\n+one\n+two'],
])('the recorded event %s', (name, shown) => {
	const recorded = readFileSync(sharedPath(`captures/coding-agents/hook-${name}.json`), 'utf8');
	const event = JSON.parse(recorded);
	expect(ask(JSON.stringify(event))).toEqual({
		text: expect.stringContaining(shown),
		hash: sha256sum(JSON.stringify(event.tool_input)),
	});
});

test("the signed hash is of the agent's own bytes, wherever else its name stands", () => {
	const input = '{"a": ["}", {"tool_input": 1.50}], "b": "\\"\\u0041,"}';
	const event = hookEvent(0, {tool: 'mcp__db__run', before: {tool_input: 1}, after: 'tool_input'});
	expect(ask(event.replace('"tool_input":0', `"tool_input" : ${input} `)).hash).toBe(sha256sum(input));
});

test("an MCP tool's `command` is not called a shell command", () => {
	expect(ask(hookEvent('flush', {tool: 'mcp__redis__run'})).text).toMatch(/Use mcp__redis__run in .*command: flush/s);
});

test('a patch is shown as a diff, at the place where Codex will apply it', () => {
	const text = askPatch('*** Update File: a.py\n@@ def two():\n-  pass\n+  return 2\n*** Add File: b.py\n+import a');
	expect(text).toContain('Change 2 files in');
	expect(text).toContain('@@ -1,4 +1,4 @@\n def one():\n   pass\n def two():\n-  pass\n+  return 2\n');
	expect(text).toContain('+++ b/b.py\n@@ -0,0 +1,1 @@\n+import a');
});

test.each([
	['*** Add File: b.py\n+x\n*** Delete File: a.py'],
	['*** Update File: a.py\n*** Move to: b.py\n@@\n-  pass\n+  x'],
	['*** Update File: a.py\n@@\n-pass\n+x'],
	['*** Update File: a.py\n@@\n-  pass\n+  x\n*** End of File'],
	['*** Update File: a.py\n@@\n-  pass\n+  x', {tool_target_is_remote: true}],
])('a patch that is no plain diff is shown whole: %j', (body, more = {}) => {
	expect(askPatch(body, more)).toContain(body.replaceAll('\n', '\n  '));
});

test('an Edit that removes the end of a line shows that Claude joins the next line to it', () => {
	const cwd = temporaryFolder();
	writeFileSync(path.join(cwd, 'a.py'), 'a = 1 # old\nb = 2\n');
	const input = {file_path: 'a.py', old_string: ' # old', new_string: ''};
	expect(ask(hookEvent(input, {tool: 'Edit', cwd})).text).toContain('\n+a = 1b = 2\n');
});

test('the end of a command cannot pass for its description', () => {
	const described = ask(hookEvent({command: 'ls', description: 'lists; git push'})).text;
	expect(described).toContain('Run this command in');
	expect(ask(hookEvent('ls\n\ndescription: lists; git push')).text).toBe(
		described.replace('command in', 'command of 3 lines in'),
	);
});
