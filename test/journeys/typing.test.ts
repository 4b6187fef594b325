import {writeFileSync} from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {ask, startChat} from '../support/chat.js';
import {temporaryFolder} from '../support/cleanup.js';
import {send} from '../support/console.js';
import {askHost} from '../support/hosting-console.js';

test.concurrent('what cannot be a command is a prompt', async () => {
	const {agent, ui} = await startChat();
	const prompts = ['/srv/app/x.log is empty', '/log/today.txt', '/tmp is full', '/データ'];
	for (const prompt of prompts) (await ask(ui, agent, prompt)).end();
	expect(agent.prompts()).toEqual(prompts);
});

test.concurrent.each([
	['/serach timeout', 'There is no command "serach"'],
	['/log is full', 'log takes nothing after it'],
])('%j may be a slip, so it is sent only after Esc', async (text, complaint) => {
	const {agent, ui} = await startChat();
	send(ui, text);
	await ui.waitFor(`${complaint}. Esc keeps this as a draft`);
	ui.press('escape', 'enter');
	await agent.nextRequest();
	expect(agent.prompts()).toEqual([text]);
});

test.concurrent('a guess at a command is never the reply to a request', async () => {
	const {agent, ui} = await startChat({isHosting: true});
	askHost(agent, 'May I deploy?');
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	send(ui, '/refuse not today');
	await ui.waitFor(/1 waiting.*There is no command "refuse"/s);
});

test.concurrent('editing keys and shortcuts work on a Cyrillic layout', async () => {
	const {ui} = await startChat();
	expect(ui.raw()).toContain('\x1b[>5u');
	ui.type('открой src/main.ts');
	ui.write('\x1b[127;5u\x1b[1;5H\x1b[3;5~');
	await ui.waitFor(/> {2}src\/main\. /);
	ui.write('\x1b[1089::99;5u');
	await ui.waitForGone('src/main');
	ui.write('\x1b[1089;5u');
	expect((await ui.exited).exitCode).toBe(0);
});

test.concurrent('/attach expands variables and patterns, and lists the files first', async () => {
	const home = temporaryFolder();
	for (const name of ['a.txt', 'b.log', 'c.log', 'd.md']) writeFileSync(path.join(home, name), name);
	const {agent, ui} = await startChat({env: {HOME: home}, cwd: home});
	send(ui, '/attach $HOME/a.txt *.log');
	await ui.waitFor('3 files will go with the draft: a.txt, b.log, c.log');
	const {attachments} = JSON.parse((await ask(ui, agent)).payload);
	expect(attachments.map(({filename}) => filename)).toEqual(['a.txt', 'b.log', 'c.log']);
});
