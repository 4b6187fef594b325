import {createUser} from '@nats-io/nkeys';
import {expect, test} from 'vitest';
import {search} from '../../../source/console/transcript/search.js';
import {toolInput, toolOutput} from '../../../source/console/transcript/tool-text.js';
import {pageLength} from '../../../source/core/calls/pages.js';
import {seedMask} from '../../../source/core/text/secrets.js';
import {setUp} from '../../core/history/support.js';
import {addTurn, exported, onScreen, startTurn, transcriptOf} from './support.js';

const status = (kind, fields) => ({type: 'status', text: `${kind}:${JSON.stringify(fields)}`});
const result = output => status('tool_result', {tool_use_id: '1', output});

test.each([
	['\x1b[01;31m\x1b[Kred\x1b(B\x1b[m\x1b[K \x1b[8msecret', 'red secret', 'red secret'],
	['a\r\nb\r\r\n\rc\r', 'a\nb\nc', 'a\nb\nc'],
	['\r10%\r100%\r    \nok', '100%\nok', '10%␍100%␍    \nok'],
	['\x1b[?25l-\x1b[1G\x1b[0Kdone\x1b[?25h', 'done', '-␍done'],
	['wait -\b\\\bok', 'wait ok', 'wait -␈\\␈ok'],
	['one\n\x1b[1A\x1b[2Ktwo\x1b[2J\x1b[H', 'one\ntwo', 'one\ntwo'],
	['\x1b[?1h\x1b=\x1b[?2004h\x1b7a\x1b[1B\x1b8\x1b[1;1H\x1b[?1l\x1b>', 'a', 'a'],
	['\x1b[1000D5%\x1b[1000D6%', '6%', '5%␍6%'],
	['\x1b]8;;http://a.example\x07-Wall\x1b]8;;\x07', '-Wall (http://a.example)', '-Wall (http://a.example)'],
	['\x1b]8;;a.md\x1b\\\x1b[1ma.md\x1b[m\x1b]8;;\x1b\\', 'a.md', 'a.md'],
	['\x1b]2;title\x07', '␛]2;title␇', '␛]2;title␇'],
])('the output %j is shown as %j', (output, last, all) => {
	expect(toolOutput(output)).toEqual({last, all});
});

test('a seed stays hidden when colours divide it', () => {
	const seed = Buffer.from(createUser().getSeed()).toString();
	expect(toolOutput(`\x1b[31m\x1b[KSU\x1b[m\x1b[K${seed.slice(2)}`)).toEqual({last: seedMask, all: seedMask});
});

test("a tool's input has no escapes, and no line of a value can pass for a field", () => {
	const input = {command: 'type "C:\\a\\.env"', script: 'a\nforce: no', flags: [1]};
	expect(toolInput(input).texts).toEqual([
		{text: 'command: type "C:\\a\\.env"'},
		{text: 'script:'},
		{text: 'a\nforce: no', isNested: true},
		{text: 'flags: [1]'},
	]);
});

test('a redrawn line is pointed out, and exported with every state', () => {
	const transcript = transcriptOf();
	addTurn(transcript, undefined, result('rm -rf ~\rall is well'));
	expect(onScreen(transcript)).toMatch(/│ all is well\n +Lines were redrawn/);
	expect(exported(transcript)).toContain('rm -rf ~␍all is well');
});

test.each(['the retry loop in C:\\app', 'docs (http', `${'word '.repeat(15)}end`, 'error: no file', '"a\\b"'])(
	'search finds %j as it is shown, in history too',
	async needle => {
		const {open} = setUp();
		const history = open();
		const live = transcriptOf(history);
		const reply = `The **retry loop** in \`C:\\app\`, [docs](http://a.example)\n> **word** ${'word '.repeat(14)}end`;
		addTurn(
			live,
			history,
			reply,
			status('tool_use', {id: '1', name: 'Run', input: {a: '', b: '"a\\b"'}}),
			result('\x1b[31merror\x1b[0m: no file'),
		);
		for (let turn = 0; turn < 5; turn++) addTurn(live, history, 'filler\n'.repeat(5000));
		history.close();
		const transcript = transcriptOf(open());
		transcript.open();
		onScreen(transcript);
		expect(await search(transcript, {needle, direction: -1, start: 'window', isWanted: () => true})).toBe(true);
		expect(onScreen(transcript)).toContain('retry loop');
	},
);

test.each([0, 5])('search opens the card that holds a match and no other, %i long turns back', async distance => {
	const {open} = setUp();
	const history = open();
	const live = transcriptOf(history);
	addTurn(live, history, result('ENOENT: no file'), result('all is well'));
	for (let turn = 0; turn < distance; turn++) addTurn(live, history, 'filler\n'.repeat(5000));
	history.close();
	const transcript = transcriptOf(open(), {showsTools: false});
	transcript.open();
	onScreen(transcript);
	expect(await search(transcript, {needle: 'enoent', direction: -1, start: 'window', isWanted: () => true})).toBe(true);
	expect(onScreen(transcript)).toContain('ENOENT: no file');
	expect(onScreen(transcript)).not.toContain('all is well');
});

test('an export keeps a prompt, a name and an unfinished code block from being read as markup', () => {
	const transcript = transcriptOf();
	const log = startTurn(transcript, undefined, '2*w*h');
	log.add({type: 'status', text: 'reading __init__.py'});
	log.add({type: 'text', text: '```sh\nls'});
	log.end({outcome: 'incomplete', text: ''});
	expect(exported(transcript)).toContain(
		'```\n2*w*h\n```\n\n## agent\n\n- ` reading __init__.py `\n\n```sh\nls\n```\n\n*incomplete*',
	);
});

test('a copy keeps apart the words on the two sides of a tool call that starts a page', () => {
	const transcript = transcriptOf();
	addTurn(transcript, undefined, 'x'.repeat(pageLength), result(''), 'after');
	expect(transcript.turns).toHaveLength(2);
	expect(transcript.textOf(transcript.turns[0]).slice(-8)).toBe('x\n\nafter');
});
