import {appendFileSync, readFileSync, writeFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {until} from '../../../../support/wait.js';
import {named, servingAgent} from './support.js';

const editing = (oldText: string | null, newText: string) =>
	`{toolCallId: '1', title: 'Edit', kind: 'edit', content: [${JSON.stringify({type: 'diff', path: 'a.txt', oldText, newText})}]}`;

test.each([
	['changed', 'keep\n'],
	['made', null],
])('a yes does not count for a file that was %s while the question waited', async (_, before) => {
	const {send, folder, host} = await servingAgent();
	if (before) writeFileSync(`${folder}/a.txt`, before);
	const reply = await send(
		`if (await ask(${editing(before, 'edited\n')}) === 'allow_once') fs.writeFileSync('a.txt', '')`,
	);
	const query = await reply.query();
	appendFileSync(`${folder}/a.txt`, 'mine\n');
	await query.answer('yes');
	expect(await reply.ended).toBeUndefined();
	expect(readFileSync(`${folder}/a.txt`, 'utf8')).toBe(`${before ?? ''}mine\n`);
	expect(reply.text()).toMatch(/^\(Not allowed after all: a.txt changed .*\)\n\nHeard: Your step .* a.txt changed /);
	expect(host.stderr()).toContain('not allowed after all: a.txt changed');
});

test('a change that ran unasked is marked and logged, unless that was chosen', async () => {
	const done = `update('tool_call', {...${editing('two', '2')}, status: 'completed'})`;
	const unasked = `fs.writeFileSync('a.txt', 'one\\n2\\n'); ${done}`;
	const {ask, host} = await servingAgent({flags: ['--allow-always']});
	expect((await ask(unasked)).activities).toMatchObject([
		{input: {diff: expect.stringContaining('@@ -1,2 +1,2 @@\n one\n-two\n+2\n')}},
		{caveat: 'unasked'},
		{text: 'files edited: a.txt +1 -1'},
	]);
	await until(() => host.stderr().includes('The agent changed a.txt without asking'));

	const resultOf = async reply => (await reply).activities.find(({type}) => type === 'tool_result');
	const asked = ask(`await ask(${editing('two', '2')}); ${done}`, {answer: 'always', ...named('a')});
	expect(await resultOf(asked)).not.toHaveProperty('caveat');
	expect(await resultOf(ask(unasked, named('a')))).not.toHaveProperty('caveat');
	const loose = await servingAgent({flags: ['--mode', 'auto']});
	expect(await resultOf(loose.ask(unasked))).not.toHaveProperty('caveat');
});

test("the question says that Claude Code's mode for edits also runs commands such as rm", async () => {
	const quirks = {agentInfo: {name: '@agentclientprotocol/claude-agent-acp', version: '1'}};
	const {ask} = await servingAgent({flags: ['--allow-always'], quirks});
	const {questions} = await ask(`await ask(${editing(null, 'a')})`, {answer: 'no'});
	expect(questions[0]).toMatch(/That also allows commands that .* delete files .* rm -r\.$/);
});
