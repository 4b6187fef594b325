import {expect, test} from 'vitest';
import {ask, startChat} from '../support/chat.js';
import {consoleOn, copied, send} from '../support/console.js';
import {askHost} from '../support/hosting-console.js';
import {mockAgent} from '../support/mock-agent.js';
import {startServer} from '../support/nats.js';

test.concurrent('/source shows a reply and a tool result as they came, and a copy is the source', async () => {
	const {agent, ui} = await startChat();
	const turn = await ask(ui, agent);
	const reply = '# list them\nls **all** of pkg/__init__.py in 3~5 s, or 7~9';
	turn.status(`tool_result:${JSON.stringify({output: '\x1b[31m10%\r\x1b[K100%\x1b[0m'})}`);
	turn.end(reply);
	ui.press('ctrl+t');
	await ui.waitFor(/│ 100% .*│ list them .*│ ls all of pkg\/__init__\.py in 3~5 s, or 7~9 .*took/s);
	send(ui, '/source');
	await ui.waitFor(/│ 10%␍100% .*│ # list them .*│ ls \*\*all\*\* of.*\/source is on/s);
	ui.press('shift+tab', 's', 'c');
	await ui.waitFor(/│ list them .*clipboard/s);
	expect(copied(ui)).toEqual([reply]);
});

test.concurrent('an address longer than the pane is one link, and the frame stays in line', async () => {
	const {agent, ui} = await startChat({cols: 80, rows: 24});
	const url = `https://a.example/${'0123456789'.repeat(10)}`;
	(await ask(ui, agent)).end(`Open ${url}.`);
	await ui.waitFor('took');
	const lastFrames = ui.raw().slice(ui.raw().lastIndexOf('Open'));
	const links = [...lastFrames.matchAll(/\x1b\]8;id=url;(.*?)\x1b\\(.*?)\x1b\]8;;/g)];
	expect(links.map(([, target]) => target)).toEqual([url, url, url]);
	expect(links.map(([, , text]) => text.replace(/\x1b\[\d+m/g, '')).join('')).toBe(url);
	expect(
		new Set(
			ui
				.lines()
				.slice(1, -1)
				.map(line => line.length),
		),
	).toEqual(new Set([80]));
});

test.concurrent('the right pane previews the selected agent until there is a turn', async () => {
	const server = await startServer();
	const agent = await mockAgent(server, {
		description: 'Reviews pull requests',
		instanceId: 'first-one',
		promptMetadata: {attachments_ok: 'false', extensions: 'cancel, receipt'},
		endpoints: [{name: 'review', subject: 'reviews'}],
	});
	await mockAgent(server, {
		name: 'strict',
		description: 'long '.repeat(300),
		promptMetadata: {min_sender_trust: 'signed'},
	});
	const ui = consoleOn(server, [], {cols: 160});
	await ui.waitFor('2 online');
	ui.press('G');
	await ui.waitFor(/long …?.*signed senders only/s);
	ui.press('g');
	const facts = [
		/Reviews pull requests/,
		/identity +unsigned/,
		/up to 1 MB · no attachments · any sender/,
		/extensions +cancel · receipt/,
		/endpoints +prompt · review · status/,
		/Instances \(1\).*first-one/s,
	];
	await ui.waitFor(screen => facts.every(fact => fact.test(screen)));
	ui.resize(80, 14);
	await ui.waitFor('/details shows the rest');
	ui.press('enter');
	await ui.waitFor('No messages yet');
	await ask(ui, agent);
	await ui.waitForGone('Reviews pull requests');
});

test.concurrent('the right pane previews the selected inbox request, and leaves it waiting', async () => {
	const {agent, ui} = await startChat({isHosting: true});
	askHost(agent, 'May I deploy?\nIt changes *every* host.');
	await ui.waitFor('1 waiting');
	ui.press('tab');
	await ui.waitFor(/┃ It changes \*every\* host\..*enter open/s);
	expect(ui.screen()).toContain('1 waiting');
});
