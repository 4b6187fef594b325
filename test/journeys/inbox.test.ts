import {createInbox} from '@nats-io/transport-node';
import {expect, test} from 'vitest';
import {newUserSeed, signerFromSeed} from '../../source/library/identity/keys.js';
import {prompt} from '../../source/library/index.js';
import {talk} from '../support/caller.js';
import {command, send} from '../support/console.js';
import {callerOn, failureOf, startHostingConsole} from '../support/hosting-console.js';
import {startProxy, startServer} from '../support/nats.js';

async function asked(text) {
	const server = await startServer();
	const ui = await startHostingConsole(server);
	const caller = await callerOn(server);
	const reply = failureOf(caller.ask(text));
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	return {...caller, ui, reply};
}

test('Ctrl+O stays on the open request when another arrives, and Ctrl+N goes on', async () => {
	const {ui, ask, reply} = await asked('Run the tests?');
	const later = ask('Drop the database?');
	await ui.waitFor('2 waiting');
	ui.press('ctrl+n');
	await ui.waitFor('┃ Drop the database?');
	ui.press('ctrl+n');
	await ui.waitFor('┃ Run the tests?');
	ui.press('ctrl+o');
	send(ui, 'y');
	expect(await reply).toBe('y');
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	send(ui, 'n');
	expect(await later).toBe('n');
});

test('a request taller than the pane opens at its start', async () => {
	const {ui} = await asked(Array.from({length: 50}, (_, number) => `step ${number}.`).join('\n'));
	await ui.waitFor('┃ step 0.');
	expect(ui.screen()).toContain('more below');
});

test('an Enter held in the palette does not go on to send the draft', async () => {
	const {ui, reply} = await asked('Deploy?');
	ui.type('yes');
	ui.press('ctrl+p');
	ui.type('answer');
	ui.press('enter', 'enter');
	await ui.waitFor('Enter seems to be held down');
	await command(ui, 'decline');
	expect((await reply).code).toBe(403);
});

test('the keys of the help page do not end up in the reply', async () => {
	const {ui, reply} = await asked('Deploy?');
	ui.type('?');
	await ui.waitForGone('┃ Deploy?');
	ui.type('q');
	await ui.waitFor('┃ Deploy?');
	send(ui, 'no');
	expect(await reply).toBe('no');
});

test('at most 100 wait, however many keys ask', async () => {
	const {ui, nc, human} = await asked('The first');
	const newIdentity = () => ({signer: signerFromSeed(newUserSeed()), account: 'A'});
	const identities = Array.from({length: 10}, newIdentity);
	const askAs = async identity => failureOf((await prompt(nc, human, 'More', {identity})).text());
	for (let number = 0; number < 99; number++) void askAs(identities[number % 10]);
	await ui.waitFor('100 waiting');
	expect((await askAs(newIdentity())).code).toBe(429);
});

test('the warning of a full inbox goes as soon as there is room', async () => {
	const server = await startServer();
	const ui = await startHostingConsole(server);
	const {ask} = await callerOn(server);
	for (let number = 0; number < 21; number++) void failureOf(ask('More'));
	await ui.waitFor(/20 waiting.*is full/s);
	ui.press('ctrl+o');
	send(ui, 'done');
	await ui.waitFor('19 waiting');
	expect(ui.screen()).not.toContain('is full');
});

test('callers that left take nobody’s place', async () => {
	const server = await startServer();
	const ui = await startHostingConsole(server);
	const {nc, human, ask} = await callerOn(server);
	for (let number = 0; number < 20; number++) nc.publish(human.prompt.subject, 'gone', {reply: createInbox()});
	await ui.waitFor('20 waiting');
	await ui.waitForGone('waiting ^O');
	void failureOf(ask('Still here'));
	await ui.waitFor('1 waiting');
});

test('a caller that was only reconnecting is waiting again', async () => {
	const server = await startServer();
	const [ui, proxy] = await Promise.all([startHostingConsole(server), startProxy(server.port)]);
	void failureOf((await callerOn(proxy)).ask('Deploy?'));
	await ui.waitFor('1 waiting');
	proxy.cut();
	await ui.waitFor('caller left');
	proxy.mend();
	await ui.waitFor('1 waiting');
});

test('a question back that is lost in an outage comes again, and the reply is whole', async () => {
	const server = await startServer();
	const proxy = await startProxy(server.port);
	const ui = await startHostingConsole(proxy);
	const {nc, human} = await callerOn(server);
	const reply = talk(nc, human, 'Deploy?', 'On staging');
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	proxy.freeze();
	await command(ui, 'ask Where?');
	await ui.waitFor('┃ Where?');
	proxy.cut();
	await ui.waitFor('reconnecting');
	proxy.mend();
	await ui.waitFor('→ On staging');
	send(ui, 'yes');
	expect(await reply).toMatchObject({error: undefined, questions: ['Where?'], text: 'yes'});
});

test('a command that was pasted into the draft is never the reply', async () => {
	const {ui, reply} = await asked('Deploy?');
	ui.paste('/decline not today');
	ui.press('enter');
	await ui.waitFor('this is a command');
	ui.press('enter');
	expect(await reply).toMatchObject({code: 403, description: 'not today'});
});

test('two slashes start a reply that reads like a command', async () => {
	const {ui, reply} = await asked('What should I type?');
	send(ui, '//help');
	expect(await reply).toBe('/help');
});
