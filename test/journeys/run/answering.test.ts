import {readdirSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {describe, expect, test, vi} from 'vitest';
import {send} from '../../support/console.js';
import {preload} from '../../support/preload.js';
import {userWith} from '../../support/running.js';
import {letPass} from '../../support/wait.js';

/** Enter as most terminals send it. */
const plainEnter = '\r';
/** Longer than a question must be on screen, and than the pause before a key repeats. */
const read = () => letPass(900);
const untilGo = 'while (!fs.existsSync("../go")) await new Promise(resolve => setTimeout(resolve, 10));';
const ask = name => `say("\\n${name}:" + await touch("${name}"));`;
const asks = name => new RegExp(`answer below.*touch ${name}.*❯ Yes, once`, 's');

/** A reply that asks about one file, which the person has opened and read, and then goes on as `rest` says. */
async function answering(rest, options = {}) {
	const user = userWith('claude');
	const ui = user.run([], {rows: 48, ...options});
	await ui.waitFor('Claude Code works in');
	send(ui, ask('a') + rest);
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	await ui.waitFor(asks('a'));
	await read();
	return {ui, made: () => readdirSync(user.folder), go: () => writeFileSync(path.join(user.root, 'go'), '')};
}

/** This follows whatever the console sent before, so its effect proves that no answer went earlier. */
async function expectStillOpen(ui, name) {
	ui.press('ctrl+c');
	await ui.waitForGone('answer below');
	ui.press('ctrl+o');
	send(ui, 'no');
	await ui.waitFor(`${name}:reject_once`);
}

vi.setConfig({maxConcurrency: 2});

describe.concurrent('after Ctrl+O', () => {
	test('each further question of the reply takes one key, and the state ends with the reply', async () => {
		const {ui, made} = await answering(ask('b') + ask('c'));
		ui.write(plainEnter);
		await ui.waitFor(asks('b'));
		await read();
		ui.press('down', 'down', 'down');
		await ui.waitFor('❯ No');
		ui.write(plainEnter);
		await ui.waitFor(asks('c'));
		await read();
		ui.press('right');
		await ui.waitFor('❯ Always');
		ui.press('left');
		ui.write(plainEnter);
		await ui.waitFor(/b:reject_once.*c:allow_once.*│ > /s);
		expect(made()).toEqual(['a', 'c']);

		send(ui, ask('d'));
		await ui.waitFor('^O to answer');
		expect(ui.screen()).not.toContain('❯');
	});

	test.each([
		['a held Enter', plainEnter],
		['an Enter that is held while the wheel turns', `\x1B[<65;40;10M${plainEnter}`],
	])('%s allows only the question that was read', async (_, repeat) => {
		const {ui, made} = await answering(ask('b'));
		ui.write(plainEnter);
		const held = setInterval(() => ui.write(repeat), 30);
		await ui
			.waitFor(asks('b'))
			.then(read)
			.finally(() => clearInterval(held));
		await expectStillOpen(ui, 'b');
		expect(made()).toEqual(['a']);
	});

	test.each([
		['the repeats of a held Enter that arrive at once', ui => ui.write(plainEnter.repeat(9))],
		['a paste that ends in a newline', ui => ui.paste('yes\n')],
		['a paste of a newline alone', ui => ui.paste('\r')],
		['a paste that the terminal did not mark', ui => ui.write('yes\r\n')],
	])('nothing is allowed by %s', async (name, act) => {
		const {ui, made} = await answering('');
		act(ui);
		await ui.waitFor(name.includes('held') ? 'held down' : screen => !screen.includes('❯'));
		if (!name.includes('held')) ui.press('ctrl+c');
		await expectStillOpen(ui, 'a');
		expect(made()).toEqual([]);
	});

	test.each([
		['Enter', ''],
		['a typed yes', 'y'],
	])('%s that meets a question which has just appeared allows nothing', async (_, typed) => {
		const {ui, made, go} = await answering(untilGo + ask('b'), {env: preload('halt')});
		ui.write(plainEnter);
		await ui.waitFor(/a:allow_once.*answering> /s);
		await read();
		ui.signal('SIGUSR2');
		go();
		await ui.waitFor(asks('b'));
		send(ui, typed);
		await ui.waitFor('only just appeared');
		if (typed) ui.press('ctrl+c');
		await expectStillOpen(ui, 'b');
		expect(made()).toEqual(['a']);
	});

	test('a question that has waited beside the open one has only just appeared when it opens', async () => {
		const both = 'void touch("b"); say("c:" + await touch("c"));';
		const {ui, made} = await answering(both, {env: preload('halt')});
		ui.write(plainEnter);
		await ui.waitFor(/answer below.*touch b.*\^O to answer.*touch c/s);
		await read();
		ui.signal('SIGUSR2');
		send(ui, 'no');
		await ui.waitFor(/answered no.*answer below.*touch c/s);
		ui.press('up', 'enter');
		await ui.waitFor('only just appeared');
		await expectStillOpen(ui, 'c');
		expect(made()).toEqual(['a']);
	});

	test.each([
		['typing', ui => ui.type('wait'), '> wait'],
		['Esc', ui => ui.press('escape'), /│ > /],
	])('%s leaves the state, so the next question only waits', async (_, act, shown) => {
		const {ui, go} = await answering(untilGo + ask('b'));
		ui.write(plainEnter);
		await ui.waitFor(/a:allow_once.*answering> /s);
		act(ui);
		await ui.waitForGone('answering>');
		go();
		await ui.waitFor('^O to answer');
		await ui.waitFor(shown);
	});

	test.each([
		['a shell command', '!make all'],
		['a command with a sentence after it', '/task mend the login'],
	])('%s that is half typed stays in the draft', async (_, typed) => {
		const {ui} = await answering('');
		ui.press('ctrl+c');
		await ui.waitForGone('answer below');
		ui.type(typed);
		ui.press('ctrl+o');
		await ui.waitFor('answer below');
		send(ui, 'no');
		await ui.waitFor(`│ > ${typed}`);
	});

	test('a minute without a key ends the state, and Enter then takes no choice', async () => {
		const {ui, made} = await answering('', {env: preload('later')});
		ui.signal('SIGUSR2');
		await ui.waitForGone('❯');
		ui.write(plainEnter);
		await expectStillOpen(ui, 'a');
		expect(made()).toEqual([]);
	});

	test('lines that were never on screen hold up the first Enter', async () => {
		const command = '"true\\n".repeat(200)';
		const {ui} = await answering(
			`say("b:" + await ask({toolCallId: "b", kind: "execute", rawInput: {command: ${command}}}))`,
		);
		ui.write(plainEnter);
		await ui.waitFor('lines unseen');
		await read();
		ui.write(plainEnter);
		await ui.waitFor('Not sent yet');
		await expectStillOpen(ui, 'b');
	});
});
