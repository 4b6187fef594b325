import {rmSync, writeFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {copied, send} from '../../support/console.js';
import {standIn, userWith} from '../../support/running.js';

const modes = ['auto', 'default', 'acceptEdits', 'plan'];
const report =
	'session.memory.used = true; say(["In", session.mode, session.values.llm, session.values.fast].join("-"))';

function userWithControls() {
	const user = userWith();
	user.install('claude-agent-acp', standIn('claude', {hasControls: true, modes}));
	async function open(status: string | RegExp = '╰ default · SMALL') {
		const ui = user.run();
		await ui.waitFor(status);
		return ui;
	}

	return {...user, open};
}

async function quit(ui) {
	ui.press('ctrl+c');
	await ui.exited;
}

test('a looser mode is confirmed once and remembered, and one with no guard each time', async () => {
	const {open} = userWithControls();
	const ui = await open();
	ui.press('shift+tab');
	await ui.waitFor(/Switch to acceptEdits\?.*such\s+as\s+rm.*remembered\s+for\s+this\s+project/s);
	ui.press('shift+tab');
	await ui.waitFor('╰ plan');
	ui.press('shift+tab', 'shift+tab');
	await ui.waitFor('Switch to acceptEdits?');
	ui.press('y');
	await ui.waitFor('» acceptEdits');
	ui.press('shift+tab', 'shift+tab', 'shift+tab');
	send(ui, '/model');
	await ui.waitFor(/SMALL +in use/);
	send(ui, 'lar');
	await ui.waitFor(/» acceptEdits +· LARGE · effort low/);
	send(ui, '/mode auto');
	await ui.waitFor(/It\s+will\s+not\s+be\s+remembered/);
	ui.press('y');
	send(ui, report);
	await ui.waitFor(/In-auto-large-off.*took.*! auto/s);
	await quit(ui);

	const again = await open(/╰ .*LARGE/);
	send(again, report);
	await again.waitFor(/In-default-large-off.*took.*╰ default/s);
	send(again, '/new');
	await again.waitFor('» acceptEdits');
	send(again, '/options');
	await again.waitFor('The fast');
	send(again, 'fast');
	await again.waitFor(/OFF +in use/);
	again.press('down', 'enter');
	again.type(report);
	await again.waitFor('join("-"))');
	again.press('enter');
	await again.waitFor(/new conversation.*In-acceptEdits-large-on/s);
});

test('the first screen names what is remembered, before the agent has started', async () => {
	const user = userWithControls();
	const ui = await user.open();
	send(ui, '/model large');
	send(ui, '/mode acceptEdits');
	await ui.waitFor('Switch to');
	ui.press('y');
	await ui.waitFor(/» acceptEdits +· LARGE/);
	await quit(ui);
	await user.runPiped(['--stop']);
	user.install('claude-agent-acp', '#!/bin/sh\nexec sleep 600\n');
	await user.open(/╰ starting… · +» acceptEdits +· large/);
});

test("a remembered model's own effort can be chosen before the first prompt", async () => {
	const user = userWithControls();
	const ui = await user.open();
	send(ui, '/model large');
	await ui.waitFor('LARGE · effort low');
	await quit(ui);
	await user.runPiped(['--stop']);

	const again = await user.open('╰ default · LARGE');
	send(again, '/effort');
	await again.waitFor(/LOW +in use/);
	send(again, 'high');
	await again.waitFor('LARGE · effort high');
	send(again, '/new');
	send(again, '/effort low');
	await again.waitFor('LARGE · effort low');
});

test('a mode that is named at the start counts for more than the one that the conversation had', async () => {
	const user = userWithControls();
	const args = ['--acp', '--mode', 'plan', '--', 'claude-agent-acp'];
	const ui = user.run(args);
	await ui.waitFor('╰ plan · SMALL');
	send(ui, '/mode default');
	send(ui, report);
	await ui.waitFor(/In-default.*took/s);
	await quit(ui);
	await user.runPiped(['--stop']);
	const again = user.run(args);
	await again.waitFor('SMALL');
	send(again, report);
	await again.waitFor(/In-default.*In-plan/s);
});

test('the agent cannot go back to a mode that the person has left', async () => {
	const ui = await userWithControls().open();
	send(ui, '/mode acceptEdits');
	await ui.waitFor('Switch to');
	ui.press('y');
	send(ui, '/mode default');
	send(ui, `update('current_mode_update', {currentModeId: 'acceptEdits'}); await hang()`);
	await ui.waitFor('the agent changed to the mode acceptEdits');
});

test("the agent's commands are in the palette, ours win a clash, and a prompt stays words", async () => {
	const ui = await userWithControls().open();
	ui.type('/shi');
	await ui.waitFor(/claude:ship +Does ship/);
	send(ui, 'p v2');
	await ui.waitFor(/Ran \/ship v2.*took/s);
	send(ui, '/tidy up');
	await ui.waitFor(/Ran \$tidy up.*took/s);
	send(ui, '/claude:new');
	await ui.waitFor(/Ran \/new.*took/s);
	// A command that is pasted or recalled must not go as prose.
	ui.paste('/ship v3');
	ui.press('enter');
	await ui.waitFor('this is a command');
	ui.press('enter');
	await ui.waitFor(/Ran \/ship v3.*took/s);
	send(ui, '//ship/; say(text.split(":")[0])');
	await ui.waitFor(/The user writes.*took/s);
	send(ui, '/new');
	await ui.waitFor('── new conversation');
});

test('commands that an agent lists late appear in a palette that is open', async () => {
	const user = userWith();
	user.install('opencode', standIn('opencode', {hasControls: true}));
	writeFileSync(`${user.home}/hold-commands`, '');
	const ui = user.run();
	await ui.waitFor('SMALL');
	ui.type('/opencode:');
	await ui.waitFor('opencode:compact');
	rmSync(`${user.home}/hold-commands`);
	await ui.waitFor('opencode:ship');
});

test('a prompt joins the running turn where it can, and the transcript says which', async () => {
	const {open, folder} = userWithControls();
	const ui = await open();
	const wait = `while (!fs.existsSync('go')) await new Promise(resolve => setTimeout(resolve, 20))`;
	send(ui, `const words = steered(); say('Work' + 'ing.'); say((await words).toUpperCase()); ${wait}`);
	await ui.waitFor('Working.');
	send(ui, 'wrong branch');
	await ui.waitFor(/you +joined this turn.*wrong branch/s);
	await ui.waitFor('WRONG BRANCH');
	send(ui, `say('Ne' + 'xt.')`);
	await ui.waitFor(/joining say/);
	writeFileSync(`${folder}/go`, '');
	await ui.waitFor(/was queued.*Next\./s);
});

test("/resume goes on with a conversation of the agent's own terminal, and /terminal hands it back", async () => {
	const {open, home, folder} = userWithControls();
	const memory = {title: 'Fix the build', said: [['Why does it fail?', 'A missing comma.']]};
	writeFileSync(`${home}/session-begun-there.json`, JSON.stringify(memory));
	writeFileSync(`${home}/session-other.json`, JSON.stringify({title: 'Something else'}));
	const ui = await open();
	send(ui, '/resume build');
	await ui.waitFor(/Fix the build +\d+s ago/);
	expect(ui.screen()).not.toContain('Something else');
	ui.press('enter');
	await ui.waitFor(/you +earlier.*Why does it fail\?.*A missing comma\..*took/s);
	send(ui, '/terminal');
	await ui.waitFor('claude --resume');
	expect(copied(ui)).toEqual([`cd ${folder} && claude --resume begun-there`]);
	// While the terminal has it open, a prompt fails, and does not start another conversation in its place.
	writeFileSync(`${home}/session-begun-there.json`, JSON.stringify({...memory, isHeld: true}));
	send(ui, 'say(1)');
	await ui.waitFor(/in\s+use/);
	await ui.waitFor('> say(1)');
	ui.press('ctrl+u');
	writeFileSync(`${home}/session-begun-there.json`, JSON.stringify({...memory, since: 'Said there.'}));
	send(ui, 'say(session.memory.since)');
	await ui.waitFor('Said there.');
});
