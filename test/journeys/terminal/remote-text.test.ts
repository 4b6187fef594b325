import {expect, test} from 'vitest';
import {ask, startChat} from '../../support/chat.js';
import {command, consoleOn, send} from '../../support/console.js';
import {askHost} from '../../support/hosting-console.js';
import {mockAgent} from '../../support/mock-agent.js';
import {startServer} from '../../support/nats.js';
import type {TestConsole} from '../../support/pty.js';

const controls = [
	'\x1b]52;c;aGk=\x07',
	'\x1b]8;;https://example.com\x1b\\a\x1b]8;;\x1b\\',
	'\x1b]2;owned\x07',
	'\x1b[2J',
	'\x1b[8m',
	'\r',
	'\x9b2J\x9d2;owned\x9c',
	'\u202e',
].join('-');

/** The label comes first, since a line may be cut short. */
const hostile = (label: string) => `${label}${controls}!`;
const fileNamed = (label: string) => ({filename: hostile(label), content: 'aGk='});

/** All that the console itself has reason to write: modes, moves, styles without concealing, title and alert. */
const ours = [
	/\x1b\[(?:\?\d+(?:[hlsr]|\$p)|>5u|>4;1m|22;0t|\d+;\d+H|K|(?:[0-479]|2[2-479]|3\d)m)/g,
	// A link's target is the text that it shows.
	/\x1b\]8;id=url;([!-~]+)\x1b\\\1\x1b\]8;;\x1b\\/g,
	/\x1b\]2;(?:\(\d+ waiting\) )?agent-console\x1b\\/g,
	/\x07\x1b\]9;agent-console: [^\p{Cc}\p{Cf}]*\x1b\\/gu,
];

function expectNoEffect(ui: TestConsole) {
	const raw = ui.raw();
	// The last frame may be only partly read.
	const frames = raw.slice(0, raw.lastIndexOf('\x1b[?2026l'));
	const rest = ours.reduce((text, pattern) => text.replace(pattern, ''), frames);
	expect(rest.match(/.{0,20}[\p{Cc}\p{Cf}].{0,20}/gsu)).toBeNull();
	expect(ui.title()).toMatch(/^(\(\d+ waiting\) )?agent-console$/);
}

const size = {cols: 200, rows: 60};

test.concurrent('controls in metadata have no effect, in any view or in the notification', async () => {
	const server = await startServer();
	const agent = await mockAgent(server, {
		agent: hostile('\u202e\x07\x9cname'),
		subjectToken: 'mock',
		intervalSeconds: 1,
		description: hostile('about'),
		metadata: {[hostile('key')]: hostile('value')},
		promptMetadata: {note: hostile('endpoint')},
	});
	const ui = consoleOn(server, [], size);
	await ui.waitFor('about␛');
	ui.press('d');
	await ui.waitFor(screen => ['key␛', 'value␛', 'endpoint␛'].every(text => screen.includes(text)));
	ui.press('escape', 'enter');
	(await ask(ui, agent)).query('Sure?');
	await ui.waitFor('1 waiting');
	expect(ui.raw()).toMatch(/\x1b\]9;[^\x1b]*name␛/);
	await agent.kill();
	ui.press('escape', 'L');
	await ui.waitFor(/ Log .*name␛/s);
	expectNoEffect(ui);
});

test.concurrent('controls in a reply have no effect, even when split across chunks', async () => {
	const {agent, ui} = await startChat(size);
	const turn = await ask(ui, agent);
	turn.text(`${hostile('text')}\n\n\`\`\`\n${hostile('code')}\n\`\`\`\n\n`);
	// Markdown can also spell a control without containing one.
	turn.text('entity&#27;[2J&#x9b;2J&#x202e;&#13; [link](https://example.com/&#27;[2J)\n\nsplit\x1b]5');
	await ui.waitFor('split');
	turn.text('2;c;aGk=\x07 then\x1b[');
	await ui.waitFor('then');
	turn.text('8mshown\n\n');
	turn.status(hostile('status'));
	turn.status(`tool_use:${JSON.stringify({id: '1', name: hostile('tool'), input: {command: hostile('input')}})}`);
	turn.status(`tool_result:${JSON.stringify({tool_use_id: '1', output: hostile('output')})}`);
	turn.chunk('response', {text: '', attachments: [fileNamed('file'), fileNamed('other')]});
	turn.query(hostile('query'));
	ui.press('ctrl+t');
	await ui.waitFor('query␛');
	// A carriage return in a tool's output redraws the line.
	await ui.waitFor('Lines were redrawn');
	await command(ui, 'source');
	for (const label of ['text␛', 'code␛', 'split␛]52', 'shown', 'status␛', 'tool␛', 'output␛', 'file']) {
		await ui.waitFor(label);
	}

	// A header cannot hold a carriage return.
	turn.error(500, hostile('error').replace('\r', ''), hostile('body'));
	turn.end();
	await ui.waitFor('error␛');
	send(ui, '/save .');
	await ui.waitFor('Save a file');
	ui.press('escape');
	send(ui, '/raw');
	await ui.waitFor('Wire messages');
	ui.press('G');
	await ui.waitFor('body␛');
	expectNoEffect(ui);
});

test.concurrent('controls in a host prompt have no effect', async () => {
	const {agent, ui} = await startChat({...size, isHosting: true});
	askHost(agent, hostile('request'), {attachments: [fileNamed('file')]});
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	await ui.waitFor(/request␛.*file/s);
	expectNoEffect(ui);
});
