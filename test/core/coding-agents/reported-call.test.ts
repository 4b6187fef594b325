import {realpathSync, symlinkSync, writeFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {agentNamed} from '../../../source/core/coding-agents/agents/known.js';
import {ReportedCall} from '../../../source/core/coding-agents/reported-call.js';
import {describeToolCall} from '../../../source/core/coding-agents/tool-call.js';
import {temporaryFolder} from '../../support/cleanup.js';

const newFolder = () => realpathSync(temporaryFolder());

function asked(request, {folder = '/app', agent = undefined} = {}) {
	const call = new (agentNamed(agent)?.Call ?? ReportedCall)('1', folder);
	call.addRequest({toolCallId: '1', ...request});
	return {question: describeToolCall(call.toolCall), card: call.card()};
}

const note = (text: string) => [{type: 'content', content: {type: 'text', text}}];
const diff = (path: string, oldText, newText, kind?) => ({type: 'diff', path, oldText, newText, _meta: {kind}});

test.each([
	['claude', {}, '[in /tmp] tidy', '/app?\n\nrm a\n\n[in /tmp] tidy'],
	['claude', {cwd: '/tmp'}, '', '/app?\n\nrm a\n\ncwd: /tmp'],
	['opencode', {cwd: '/tmp'}, '', '/app?\n\nrm a\n\ncwd: /tmp'],
	['opencode', {cwd: '/tmp', workdir: 'sub'}, '', '/app/sub?\n\nrm a\n\ncwd: /tmp'],
	['codex', {cwd: '/tmp'}, '', '/tmp?\n\nrm a'],
	['gemini', {}, '[in sub] (tidy)', '/app/sub?\n\nrm a\n\n(tidy)'],
	['gemini', {}, '[in [id] x] (tidy) [background]', '/app/[id] x?\n\nrm a\n\n(tidy) [background]'],
	['another', {cwd: '/tmp'}, '[in sub]', '/tmp?\n\nrm a\n\n[in sub]'],
])('the folder of a command is the one that %s would use, given %j and "%s"', (agent, input, text, rest) => {
	const {question} = asked({kind: 'execute', rawInput: {command: 'rm a', ...input}, content: note(text)}, {agent});
	expect(question).toBe(`Run this command in ${rest}`);
});

test('a tool with an argument called command is not taken for the shell', () => {
	const {question} = asked({kind: 'other', name: 'mcp__prod__ssh', rawInput: {command: 'rm -r data', cwd: '/app'}});
	expect(question).toBe('Use mcp__prod__ssh in /app?\n\ncommand: rm -r data\ncwd: /app');
});

test('the tool of an MCP server is named, and a summary of its arguments is not passed off as all of them', () => {
	const _meta = {'gemini-cli': {mcp: {server_name: 'db', tool_name: 'query'}}};
	expect(asked({kind: 'other', title: 'DROP ALL', _meta}, {agent: 'gemini'}).question).toBe(
		"Use mcp__db__query in /app?\n\nThe agent does not give the tool's exact arguments, so this may not be all.\nDROP ALL",
	);
	const rawInput = {server: 'db', tool: 'query', arguments: {}};
	expect(asked({kind: 'execute', rawInput}, {agent: 'codex'}).question).toMatch(/^Use mcp__db__query in /);
});

test("the result of Codex's call to an MCP server has that server's text", () => {
	const call = new (agentNamed('codex').Call)('1', '/app');
	call.update({toolCallId: '1', status: 'completed', rawOutput: {result: {content: [{type: 'text', text: '3 rows'}]}}});
	expect(call.result).toMatchObject({output: '3 rows', isError: false});
});

test('a file that Gemini CLI empties is not called deleted', () => {
	const {question} = asked({kind: 'edit', content: [diff('/app/a', 'one\n', '', 'delete')]}, {agent: 'gemini'});
	expect(question).toBe('Edit a in /app?\n\n--- a/a\n+++ b/a\n@@ -?,1 +?,0 @@\n-one');
});

test('the hunks of one file are one edit', () => {
	const folder = newFolder();
	writeFileSync(`${folder}/a`, 'one\ntwo\nthree\n');
	const content = [diff(`${folder}/a`, 'one\n', '1\n'), diff(`${folder}/a`, 'three\n', '3\n')];
	const whole = '--- a/a\n+++ b/a\n@@ -1,3 +1,3 @@\n-one\n+1\n two\n-three\n+3';
	expect(asked({kind: 'edit', content}, {folder})).toMatchObject({
		question: `Edit a in ${folder}?\n\n${whole}`,
		card: {input: {path: 'a', diff: `${whole}\n`}},
	});
});

test('a deletion is called one', () => {
	const {question} = asked({kind: 'edit', content: [diff('/app/a', 'one\n', '', 'delete')]});
	expect(question).toBe('Delete a in /app?\n\n--- a/a\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-one');
});

test('a file that changes with no diff is counted and named', () => {
	const locations = [{path: '/app/a'}, {path: '/etc/large'}];
	expect(asked({kind: 'edit', locations, content: [diff('a', 'x', 'y')]}).question).toContain(
		'Change 2 files, 1 of them outside /app?\nOutside: /etc/large\n\nThe agent gives no diff for /etc/large,',
	);
	expect(asked({kind: 'edit', locations}).question).toContain('no diff for a,');
});

test('a link out of the folder says where it leads, even to a file that is yet to be made', () => {
	const [folder, elsewhere] = [newFolder(), newFolder()];
	writeFileSync(`${elsewhere}/old`, 'secret');
	const links = {old: `${elsewhere}/old`, new: `${elsewhere}/new`, sub: elsewhere, loop: 'loop/loop'};
	for (const [name, target] of Object.entries(links)) symlinkSync(target, `${folder}/${name}`);
	const writing = (file: string) => asked({kind: 'edit', content: [diff(file, null, 'x')]}, {folder}).question;
	expect(['old', 'new', 'sub/a', 'loop'].map(file => writing(file).split('\n')[0])).toEqual([
		`Overwrite old, which leads to ${elsewhere}/old, outside ${folder}?`,
		`Create new, which leads to ${elsewhere}/new, outside ${folder}?`,
		`Create sub/a, which leads to ${elsewhere}/a, outside ${folder}?`,
		`Create loop in ${folder}?`,
	]);
	expect(writing('old')).not.toContain('secret');
});

test.each([
	['claude', 'a = 1 # old\nb = 2\n', ' # old', '', '-a = 1 # old\n-b = 2\n+a = 1b = 2'],
	['another', 'a = 1 # old\nb = 2\n', ' # old', '', '-a = 1 # old\n+a = 1\n b = 2'],
	['claude', 'a\r\nb\r\nc\r\n', 'b\nc', 'x\ny', ' a\r\n-b\r\n-c\r\n+x\r\n+y\r'],
	['claude', 'a\r\nb\r\nc\r\n', 'b', '', ' a\r\n-b\r\n c\r'],
])('a diff is the change that %s makes to %j, given %j and %j', (agent, text, before, after, lines) => {
	const folder = newFolder();
	writeFileSync(`${folder}/a`, text);
	expect(asked({kind: 'edit', content: [diff('a', before, after)]}, {folder, agent}).question.split('@@\n')[1]).toBe(
		lines,
	);
});

test("Codex's command is shown without the quotes around it, but never as its title alone", () => {
	const title = `awk '{print $1}' "a b"`;
	const shown = (command: string) => asked({kind: 'execute', title, rawInput: {command}}, {agent: 'codex'}).question;
	expect(shown(`"awk '{print "'$1}'"' \\"a b\\""`)).toBe(`Run this command in /app?\n\n${title}`);
	expect(shown(`cd / && ${title}`)).toContain(`cd / && ${title}`);
});

test('a note that repeats an argument of several lines is left out', () => {
	const {question} = asked({name: 'Post', rawInput: {plan: 'one\ntwo'}, content: note('one\ntwo')});
	expect(question).toBe('Use Post in /app?\n\nplan:\n  one\n  two');
});

test('a title is not taken for the command, and an earlier update that had the command is shown', () => {
	const call = new ReportedCall('1', '/app');
	call.update({toolCallId: '1', kind: 'execute', title: 'Bash', content: note('psql -f drop.sql')});
	expect(describeToolCall(call.addRequest({toolCallId: '1', title: 'Apply it', content: note('Needs approval')}))).toBe(
		"Use Shell in /app?\n\nThe agent does not give the tool's exact arguments, so this may not be all.\nBash\npsql -f drop.sql\nApply it\nNeeds approval",
	);
});

test("a plan is asked by its text, which for Gemini CLI is in a file that no other tool's title can name", () => {
	const folder = newFolder();
	writeFileSync(`${folder}/plan.md`, '# Tidy\n\n1. Do it\n');
	const question = 'Go ahead with this plan?\n\n# Tidy\n\n1. Do it';
	expect(asked({kind: 'switch_mode', rawInput: {plan: '# Tidy\n\n1. Do it\n'}})).toMatchObject({
		question,
		card: {name: 'Plan', input: {title: 'Tidy'}},
	});
	const title = `Requesting plan approval for: ${folder}/plan.md`;
	const gemini = (id: string) => new (agentNamed('gemini').Call)(id, '/app').addRequest({toolCallId: id, title});
	expect(describeToolCall(gemini('exit_plan_mode__1'))).toBe(question);
	expect(describeToolCall(gemini('mcp_db_query__1'))).not.toContain('Do it');
});

test.each([
	[{cell_id: 'b', new_source: 'x = 1\ny = 3'}, '@@ -?,2 +?,2 @@\n x = 1\n-y = 2\n+y = 3'],
	[{cell_id: 'cell-0', new_source: '', edit_mode: 'delete'}, '@@ -?,1 +?,0 @@\n-x = 1'],
	[{cell_id: 'b', new_source: 'z = 4', edit_mode: 'insert'}, '@@ -?,0 +?,1 @@\n+z = 4'],
])('an edit of a notebook, %j, is a diff of its cell', (input, hunk) => {
	const folder = newFolder();
	const cells = [{source: 'x = 1'}, {id: 'b', source: ['x = 1\n', 'y = 2']}];
	writeFileSync(`${folder}/n.ipynb`, JSON.stringify({cells}));
	const request = {name: 'NotebookEdit', kind: 'other', rawInput: {notebook_path: `${folder}/n.ipynb`, ...input}};
	const {question} = asked(request, {folder, agent: 'claude'});
	expect(question).toMatch(/^Edit n.ipynb in .*\n\ncell_id: /);
	expect(question.split('+++ b/n.ipynb\n')[1]).toBe(hunk);
});
