import {existsSync, readdirSync, symlinkSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {clickOn, send} from '../../support/console.js';
import {userWith} from '../../support/running.js';

const count = 'session.memory.count = (session.memory.count ?? 0) + 1; say("prompt number " + session.memory.count)';

async function expectCount(ui, number: number) {
	send(ui, count);
	await ui.waitFor(new RegExp(`prompt number ${number}\\b[^\\n]*\\n[^\\n]*took(?![^]*prompt number \\d)`));
}

async function quit(ui) {
	ui.press('ctrl+c');
	expect((await ui.exited).exitCode).toBe(0);
}

test('a conversation opens again by any path to its folder, until /new or /clear', async () => {
	const user = userWith('claude');
	const link = path.join(user.root, 'link');
	symlinkSync(user.folder, link);
	const first = user.run();
	await first.waitFor('Claude Code works in');
	await expectCount(first, 1);
	await expectCount(first, 2);
	await quit(first);

	const second = user.run([], {cwd: link});
	await second.waitFor(/● claude-code.*prompt number 2/s);
	expect(second.screen()).not.toMatch(/signed by|new conversation/);
	await expectCount(second, 3);
	send(second, '/new');
	await second.waitFor('── new conversation');
	await quit(second);

	const third = user.run();
	await third.waitFor(/● claude-code.*prompt number 3/s);
	await expectCount(third, 1);
	expect(third.screen()).toMatch(/prompt number 3.*── new conversation.*prompt number 1/s);
	send(third, '/clear');
	await third.waitFor('Delete the conversation');
	third.type('y');
	await third.waitFor('Claude Code works in');
	await expectCount(third, 1);
});

test('a stored name that cannot be read sends nothing, and /new mends it', async () => {
	const user = userWith('claude');
	const ui = user.run();
	await ui.waitFor('Claude Code works in');
	await expectCount(ui, 1);
	const state = path.join(user.home, '.local/state');
	const file = readdirSync(state, {recursive: true}).find(name => name.endsWith('.conversation'));
	writeFileSync(path.join(state, file), '{"v":2}');
	send(ui, 'say("unsent")');
	await ui.waitFor(/> say\("unsent"\).*later\s+release/s);
	ui.press('ctrl+c');
	send(ui, '/new');
	await ui.waitFor('── new conversation');
	await expectCount(ui, 1);
});

test('two agents stand side by side, and an answer goes to the one that asked', async () => {
	const user = userWith('claude', 'gemini');
	const ui = user.run([], {cols: 160});
	await ui.waitFor(/Claude Code works in.*Gemini CLI works in/);
	send(ui, 'say("chose " + await touch("one"))');
	await ui.waitFor('Run this command');
	ui.press('tab');
	send(ui, 'say("chose " + await touch("two"))');
	await ui.waitFor('2 waiting');
	ui.press('ctrl+o');
	send(ui, 'no');
	await ui.waitFor('chose reject_once');
	ui.press('ctrl+o');
	send(ui, 'always');
	await ui.waitFor(/^│ chose allow_always/m);
	expect(ui.screen()).toContain('││ chose reject_once');
	expect(['one', 'two'].map(name => existsSync(path.join(user.folder, name)))).toEqual([true, false]);

	clickOn(ui, 'chose reject_once');
	ui.type('for gemini');
	await ui.waitFor(/│ > +││ > for gemini/);
	ui.resize(80, 24);
	await ui.waitForGone('chose allow_always');
	expect(ui.lines()[0]).toMatch(/claude-code.*gemini/);
	expect(ui.screen()).toContain('> for gemini');
});
