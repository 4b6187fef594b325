import {mkdirSync, writeFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {ToolArguments} from '../../../../source/cli/commands/mcp/arguments.js';
import {definitions} from '../../../../source/cli/commands/mcp/definitions.js';
import {temporaryFolder} from '../../../support/cleanup.js';
import {refusal, withAgent} from './support.js';

const valid = {
	prompt_agent: {address: 'a/b/c', prompt: 'hi'},
	wait_agent: {call_ids: ['a']},
	answer_agent: {call_id: 'a', answer: 'yes'},
	confirm_with_people: {text: 'Deploy?', from: ['alice']},
};

const read = (tool: string, name: string, value: unknown) =>
	new ToolArguments(definitions[tool].inputSchema).read({...valid[tool], [name]: value}).values[name];

test.each([
	['confirm_with_people', 'need', '2', 2],
	['confirm_with_people', 'from', 'alice', ['alice']],
	['confirm_with_people', 'from', '["alice", "bob"]', ['alice', 'bob']],
	['confirm_with_people', 'within', '', undefined],
	['wait_agent', 'call_ids', '["a"]', ['a']],
	['wait_agent', 'call_ids', '1e5', ['1e5']],
	['wait_agent', 'timeout_ms', '0', 0],
	['prompt_agent', 'attachments', null, undefined],
	['prompt_agent', 'attachments', 'null', undefined],
	['prompt_agent', 'attachments', '/tmp/a, b.txt', ['/tmp/a, b.txt']],
	['prompt_agent', 'wait', 'False', false],
	['prompt_agent', 'prompt', '["stays", "text"]', '["stays", "text"]'],
	['prompt_agent', 'prompt', 'null', 'null'],
	['answer_agent', 'answer', 2, '2'],
])('%s takes %s given as %j', (tool, name, value, meant) => {
	expect(read(tool, name, value)).toEqual(meant);
});

test.each([
	['confirm_with_people', 'need', 'two'],
	['confirm_with_people', 'need', '1.5'],
	['confirm_with_people', 'from', ['alice', null]],
	['confirm_with_people', 'within', 90_000],
	['prompt_agent', 'wait', 'later'],
	['prompt_agent', 'prompt', null],
	['answer_agent', 'answer', true],
	['answer_agent', 'answer', 1.1],
])('%s refuses %s given as %j', (tool, name, value) => {
	expect(() => read(tool, name, value)).toThrow(`Nothing was sent. \`${name}`);
});

test('an unknown argument is ignored and named, and the schemas use only what all clients accept', async () => {
	const {client, use, ask, mock} = await withAgent();
	expect(await ask({wait: 'false', attachments: null, wait_for_previous: true})).toMatchObject({
		state: 'running',
		warnings: ['Unknown arguments were ignored: wait_for_previous.'],
	});
	expect(await use('prompt_agent', {address: mock.address, message: 'hi'})).toEqual(
		refusal('`prompt`: It is missing or empty. Unknown arguments were ignored: message.'),
	);

	const keywordsOf = ({properties = {}, items, ...rest}) => [
		...Object.keys(rest),
		...[...Object.values(properties), ...(items ? [items] : [])].flatMap(keywordsOf),
	];
	const {tools} = await client.listTools();
	const keywords = new Set(tools.flatMap(({inputSchema}) => keywordsOf(inputSchema)));
	expect(keywords).toEqual(new Set(['type', 'description', 'required']));
});

test('~ is the home folder, although no shell expands it', async () => {
	const HOME = temporaryFolder();
	mkdirSync(`${HOME}/work`);
	for (const file of ['keys', 'work/notes.txt']) writeFileSync(`${HOME}/${file}`, '');
	const {ask, mock} = await withAgent({env: {HOME}, flags: ['--root', '~/work', '--trusted-keys', '~/keys']});
	expect(await ask({attachments: ['~/keys']})).toEqual(refusal('outside the allowed folders'));
	await ask({attachments: ['~/work/notes.txt'], wait: false});
	expect(JSON.parse((await mock.nextRequest()).payload).attachments).toMatchObject([{filename: 'notes.txt'}]);
});
