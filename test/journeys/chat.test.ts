import {readdirSync, readFileSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {newUserSeed} from '../../source/library/identity/keys.js';
import {ask, startChat} from '../support/chat.js';
import {temporaryFolder} from '../support/cleanup.js';
import {clickOn, command, consoleOn, copied, send, stored} from '../support/console.js';
import {mockAgent} from '../support/mock-agent.js';
import {startServer} from '../support/nats.js';

test('streams a reply with tool cards, progress, cost and timings', async () => {
	const {ui, agent} = await startChat();
	const request = await ask(ui, agent, '{not json');
	expect(JSON.parse(request.payload)).toEqual({prompt: '{not json'});
	request.status('ack');
	request.status('tool_use:{"id":"1","name":"Read","input":{"path":"a.txt"}}');
	request.status('tool_result:{"tool_use_id":"1","output":"file body","is_error":false}');
	request.text('**Hello');
	await ui.waitFor('streaming…');
	request.status('plan: 2 step(s)');
	request.raw('not json');
	request.chunk('thinking', 'hidden');
	request.text('** world');
	request.status('cost:{"turn_cost_usd":0.0123}');
	request.end();
	await ui.waitFor(/first token \S+ · took \S+ · \$0\.0123/);
	for (const text of ['✓ Read a.txt', 'Hello world', 'plan: 2 step(s)']) expect(ui.screen()).toContain(text);
	expect(ui.screen()).not.toMatch(/file body|hidden/);

	clickOn(ui, 'Read a.txt');
	await ui.waitFor('file body');
	await command(ui, 'raw');
	await ui.waitFor('the terminator');
	expect(ui.screen()).toContain('{"type":"thinking","data":"hidden"}');
});

test('partial output stays beside an error, and what was queued comes back', async () => {
	const {ui, agent} = await startChat();
	const first = await ask(ui, agent, 'one');
	send(ui, 'two');
	await ui.waitFor('queued two');
	send(ui, 'three');
	await ui.waitFor('queued three');
	ui.press('up');
	await ui.waitFor('> three');
	ui.press('enter');
	await ui.waitFor('queued three');

	first.end();
	const second = await agent.nextRequest();
	expect(second.payload).toBe('two');
	second.text('half a thought');
	second.error(429, 'slow down');
	await ui.waitFor('error 429: slow down');
	expect(ui.screen()).toContain('half a thought');
	expect(ui.screen()).toContain('> three');
	expect(agent.requests).toHaveLength(2);
});

test('each address keeps its own draft and streams in the background', async () => {
	const {server, ui, agent} = await startChat();
	const other = await mockAgent(server, {name: 'other'});
	await ui.waitFor('2 online');
	const request = await ask(ui, agent);
	ui.type('kept');
	ui.press('escape', 'down', 'enter');
	expect((await ask(ui, other, 'for other')).payload).toBe('for other');
	request.text('background reply');
	request.end();
	await ui.waitFor(/main +unread/);
	ui.press('escape', 'up');
	await ui.waitFor('background reply');
	expect(ui.screen()).toContain('> kept');
});

test('a prompt that nobody took returns to the draft', async () => {
	const {ui, agent} = await startChat({agent: {pings: false}});
	await agent.kill();
	await expect.poll(() => agent.nc.isClosed()).toBe(true);
	send(ui, 'anyone there');
	await ui.waitFor('no responders');
	expect(ui.screen()).toContain('> anyone there');
});

test('a signed endpoint is refused locally, with the remedy', async () => {
	const {ui, agent} = await startChat({agent: {promptMetadata: {min_sender_trust: 'signed'}}});
	send(ui, 'hello');
	await ui.waitFor('--nkey');
	expect(ui.screen()).toContain('not signing: no seed');
	expect(ui.screen()).toContain('> hello');
	expect(agent.requests).toEqual([]);
});

test('Ctrl+C clears the draft, then stops listening, then quits', async () => {
	const {ui, agent} = await startChat();
	await ask(ui, agent);
	ui.type('draft');
	await ui.waitFor('> draft');
	ui.press('ctrl+c');
	await ui.waitForGone('> draft');
	ui.press('ctrl+c');
	await ui.waitFor('stopped listening');
	ui.press('up');
	await ui.waitFor('> go');
	ui.press('ctrl+c', 'ctrl+c');
	expect((await ui.exited).exitCode).toBe(0);
});

test('two slashes start a prompt with one, a question mark can too, and an unavailable command says why', async () => {
	const {ui, agent} = await startChat();
	const request = await ask(ui, agent, '//compact');
	expect(request.payload).toBe('/compact');
	request.end();
	await ui.waitFor('took');
	expect((await ask(ui, agent, '?why')).payload).toBe('?why');
	send(ui, '/decline no');
	await ui.waitFor(screen => screen.split('\n').at(-1).includes('Open a waiting inbox request first.'));
	expect(ui.screen()).toContain('/decline no');
});

test('attaches by completed path, checks the size first, and saves only on request', async () => {
	const folder = temporaryFolder();
	writeFileSync(path.join(folder, 'my notes.txt'), 'notes');
	writeFileSync(path.join(folder, 'big.bin'), Buffer.alloc(5000));
	const {ui, agent} = await startChat({cwd: folder, agent: {promptMetadata: {max_payload: '4KB'}}});
	send(ui, '/attach big.bin');
	await ui.waitFor('over the limit of 4 KB');
	ui.press('escape');
	ui.type('/attach my');
	ui.press('tab', 'enter');
	await ui.waitFor('▤ my notes.txt (5 B)');
	const request = await ask(ui, agent, 'read this');
	expect(JSON.parse(request.payload).attachments).toEqual([{filename: 'my notes.txt', content: btoa('notes')}]);

	request.chunk('response', {text: 'here', attachments: [{filename: '../big.bin', content: btoa('new')}]});
	request.end();
	await ui.waitFor('▤ ../big.bin (3 B)');
	expect(readdirSync(folder)).toHaveLength(2);
	send(ui, '/save');
	await ui.waitFor('Saved');
	expect(readFileSync(path.join(folder, 'big-2.bin'), 'utf8')).toBe('new');
});

test('searches, copies source and exports', async () => {
	const folder = temporaryFolder();
	const {ui, agent} = await startChat({cwd: folder});
	const request = await ask(ui, agent);
	const lines = Array.from({length: 300}, (_, number) => `- item ${number}${number % 100 === 7 ? ' Needle' : ''}`);
	const source = `${lines.join('\n')}\n\n\`\`\`sh\nls -l\n\`\`\`\n`;
	request.text(source);
	request.end();
	await ui.waitFor('took');

	send(ui, '/search needle');
	await ui.waitFor('item 207 Needle');
	ui.type('n');
	await ui.waitFor('item 107 Needle');
	ui.type('NcC');
	await ui.waitFor('item 207 Needle');
	await expect.poll(() => copied(ui)).toEqual([source, 'ls -l']);

	await command(ui, 'export');
	await ui.waitFor('Exported');
	expect(readFileSync(path.join(folder, readdirSync(folder)[0]), 'utf8')).toContain(source);
	ui.type('z');
	await ui.waitForGone('│');
});

test('a seed never reaches the screen, even split across chunks', async () => {
	const seed = newUserSeed();
	const {ui, agent} = await startChat();
	const request = await ask(ui, agent);
	request.text(`key ${seed.slice(0, 30)}`);
	await ui.waitFor('key');
	request.text(`${seed.slice(30)} done`);
	request.end();
	await ui.waitFor('key ‹NKEY seed hidden› done');
	await command(ui, 'raw');
	await ui.waitFor('the terminator');
	expect(ui.raw()).not.toContain(seed.slice(0, 30));
});

test('a huge line, an unclosed fence and an endless stream leave the keys working', async () => {
	const {ui, agent} = await startChat();
	const request = await ask(ui, agent);
	request.text('x'.repeat(1_000_000));
	request.text(`\n${'>'.repeat(5000)} deep\n\`\`\`js\n${'const a = 1;\n'.repeat(20_000)}`);
	for (let count = 0; count < 8; count++) request.text('y'.repeat(999_000));
	request.text('\nstill going');
	await ui.waitFor('still going');
	ui.type('alive');
	await ui.waitFor('> alive');
	ui.press('shift+tab');
	ui.type('g');
	await ui.waitFor(/you {2}\d\d:\d\d/);
	expect(ui.screen()).toContain('more below');
});

test('a prompt that comes back while the external editor is open is kept beside its text', async () => {
	const folder = temporaryFolder();
	const editor = path.join(folder, 'editor');
	writeFileSync(editor, '#!/bin/sh\necho editing; read _; echo edited > "$1"\n', {mode: 0o755});
	const {ui, agent} = await startChat({env: {EDITOR: editor}});
	const request = await ask(ui, agent);
	send(ui, 'the queued one');
	await ui.waitFor('queued the queued one');
	ui.press('ctrl+g');
	await ui.waitFor('editing');
	request.error(500, 'boom');
	await expect.poll(() => stored(ui.home)).toContain('boom');
	ui.write('\r');
	await ui.waitFor(/> the queued one.*\n.*│ +edited/);
});

test('agents with custom subjects stay apart, and a subject given as the target is the one prompted', async () => {
	const server = await startServer();
	const join = (place, metadata = {}) => mockAgent(server, {promptSubject: `acme.${place}.prompt`, metadata});
	await Promise.all([join('test'), join('live')]);
	await join('blue', {session: 'shared'});
	const green = await join('green', {session: 'shared'});
	const ui = consoleOn(server, ['acme.green.prompt']);
	await ui.waitFor(/3 online.*subjects differ/s);
	expect((await ask(ui, green, 'for green')).payload).toContain('for green');
});

test('a reply too big for the clipboard points at /export', async () => {
	const {agent, ui} = await startChat();
	const request = await ask(ui, agent);
	request.text(`${'日'.repeat(26_000)}\n\nthe end`);
	await ui.waitFor('the end');
	await command(ui, 'copy');
	await ui.waitFor('Save it with /export');
	expect(copied(ui)).toEqual([]);
});
