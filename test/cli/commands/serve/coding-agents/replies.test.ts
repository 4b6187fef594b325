import {existsSync, writeFileSync} from 'node:fs';
import {fileURLToPath} from 'node:url';
import {expect, test} from 'vitest';
import {startProxy, startServer} from '../../../../support/nats.js';
import {letPass, until} from '../../../../support/wait.js';
import {firstWords} from '../support.js';
import {named, servingAgent} from './support.js';

const progress = (text: string) => ({type: 'progress', text});

test('messages are the reply, and all else that the agent does is a status', async () => {
	const {ask, agent, folder, host} = await servingAgent();
	expect(agent.address).toMatch(new RegExp(`^node/.+/${folder.split('/').at(-1).toLowerCase()}$`, 'i'));
	const {text, error, activities} = await ask(`
		for (const text of ['Let me', ' see.\\ntool_use:{}']) update('agent_thought_chunk', {content: {type: 'text', text}});
		say('One'); say(' moment.');
		update('plan', {entries: ['completed', 'in_progress', 'pending'].map(status => ({content: 'a\\nb', status, priority: 'low'}))});
		update('tool_call', {toolCallId: '1', title: 'Terminal', name: 'Bash', kind: 'execute', rawInput: {}});
		update('tool_call_update', {toolCallId: '1', rawInput: {description: 'List', command: 'ls'}});
		update('tool_call_update', {toolCallId: '1', status: 'completed', rawOutput: 'a.txt'});
		update('tool_call', {toolCallId: '2', title: 'Edit', kind: 'edit', status: 'failed', content: [{type: 'diff', path: 'a.txt', oldText: 'a\\n', newText: 'b\\n'}]});
		update('notice', {severity: 'info', title: 'Low on context'});
		update('from_a_later_version', {});
		say('Done.'); cost(0.25);`);
	expect([text, error]).toEqual(['One moment.\n\nDone.', undefined]);
	expect(activities).toEqual([
		progress('thinking: Let me see.'),
		progress('thinking: tool_use:{}'),
		expect.toSatisfy(plan => /a b.*a b.*a b/s.test(JSON.stringify(plan))),
		{type: 'tool_use', id: '1', name: 'Bash', input: {command: 'ls', description: 'List'}},
		{type: 'tool_result', id: '1', output: 'a.txt', isError: false},
		{
			type: 'tool_use',
			id: '2',
			name: 'Edit',
			input: {path: 'a.txt', diff: '--- a/a.txt\n+++ b/a.txt\n@@ -?,1 +?,1 @@\n-a\n+b\n'},
		},
		{type: 'tool_result', id: '2', output: '', isError: true},
		progress('notice: Low on context'),
		{type: 'cost', turnUsd: 0.25, totalUsd: 0.25},
	]);
	await until(() => host.stderr().includes('the agent answered'));
	expect(host.stderr().trim().split('\n')).toEqual(
		['Mode default', 'Serving', 'started', 'answered'].map(words => expect.stringContaining(words)),
	);
});

test("the cost is each prompt's share of the session's total, also after a restart", async () => {
	const served = await servingAgent();
	const costOf = async ({ask}, total: string) =>
		(await ask(`session.memory.a = 1; cost(${total})`, named('a'))).activities;
	await costOf(served, '0.1');
	expect(await costOf(served, '0.3')).toEqual([{type: 'cost', turnUsd: 0.2, totalUsd: 0.3}]);
	const again = await served.restart();
	expect(await costOf(again, '0.7')).toMatchObject([{turnUsd: 0.4}]);
	expect(await costOf(again, '0.05')).toMatchObject([{turnUsd: 0.05}]);
	expect(await costOf(again, '1.05, "EUR"')).toEqual([progress('This prompt cost 1 EUR.')]);
});

test('a 5 MB tool result shows its start and end, and a 5 MB message arrives whole', async () => {
	const {ask} = await servingAgent();
	const {text, error, activities} = await ask(`
		update('tool_call', {toolCallId: '1', title: 'Big', status: 'completed', rawOutput: 'start' + '\\0'.repeat(5e6) + 'end'});
		say('é'.repeat(5e6));`);
	expect([error, text === 'é'.repeat(5e6)]).toEqual([undefined, true]);
	const [, start, leftOut, end] = /^(start\0+)\n\[… (\d+) characters left out …\]\n(\0+end)$/.exec(
		activities[1].output,
	);
	expect(start.length + Number(leftOut) + end.length).toBe(5_000_008);
});

test('the agent is read no faster than the bus takes its output', async () => {
	const proxy = await startProxy((await startServer()).port);
	const {send, folder} = await servingAgent({server: proxy});
	const reply = await send(`
		say('ready\\n');
		while (!fs.existsSync('go')) await new Promise(resolve => setTimeout(resolve, 20));
		for (let count = 0; count < 200; count++) {
			say('x'.repeat(1e5));
			await new Promise(resolve => process.stdout.write('', resolve));
		}
		fs.writeFileSync('done', '');`);
	await firstWords(reply);
	proxy.freeze();
	writeFileSync(`${folder}/go`, '');
	await letPass(1500);
	expect(existsSync(`${folder}/done`)).toBe(false);
	proxy.mend();
	expect([await reply.ended, reply.text().length]).toEqual([undefined, 20_000_006]);
});

const attachments = [
	{filename: 'shot.PNG', content: Buffer.from([0x89, 0x50, 0])},
	{filename: '../notes.txt', content: Buffer.from('é')},
	{filename: 'data.bin', content: Buffer.from([0xff])},
];

test('attachments are content where the agent takes that', async () => {
	const capabilities = {promptCapabilities: {image: true, embeddedContext: true}};
	const {ask} = await servingAgent({quirks: {capabilities}});
	expect(JSON.parse((await ask('say(JSON.stringify(blocks))', {attachments})).text)).toMatchObject([
		{type: 'image', mimeType: 'image/png', data: 'iVAA'},
		{type: 'resource', resource: {text: 'é', uri: expect.stringMatching(/\/notes\.txt$/)}},
		{type: 'resource_link', name: 'data.bin'},
	]);
});

test('other attachments are links to a private folder, which goes with the session', async () => {
	const {ask} = await servingAgent();
	const script = `const files = blocks.map(({uri}) => new URL(uri));
		say(JSON.stringify([files[0], fs.statSync(new URL('.', files[0])).mode & 0o777, files.map(file => fs.readFileSync(file, 'hex'))]))`;
	const [uri, mode, contents] = JSON.parse((await ask(script, {attachments})).text);
	expect([mode, contents]).toEqual([0o700, ['895000', 'c3a9', 'ff']]);
	await until(() => !existsSync(fileURLToPath(uri)));
});

test("an image from the agent is an attachment, and a prompt is never one of the agent's own commands", async () => {
	const {ask} = await servingAgent();
	const {files} = await ask(
		`update('agent_message_chunk', {content: {type: 'image', mimeType: 'image/png', data: 'iVAA'}})`,
	);
	expect(files).toMatchObject([{filename: 'image.png', content: attachments[0].content}]);
	expect((await ask(' /logout/; say(text)')).text).toBe('The user writes:\n /logout/; say(text)');
});
