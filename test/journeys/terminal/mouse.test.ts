import {expect, test} from 'vitest';
import {ask, startChat, streamLines} from '../../support/chat.js';
import {copied, send} from '../../support/console.js';
import type {TestConsole} from '../../support/pty.js';
import {eventually} from '../../support/wait.js';

/** Sends what a terminal would in its present modes. Uncaptured, that is arrow keys unless they were switched off. */
function turnWheel(ui: TestConsole, direction: 'up' | 'down') {
	const sendsArrows =
		ui
			.raw()
			.match(/(?<=\x1b\[\?1007)[hlr]/g)
			?.at(-1) !== 'l';
	if (ui.terminal.modes.mouseTrackingMode !== 'none') ui.write(`\x1b[<${direction === 'up' ? 64 : 65};60;10M`);
	else if (sendsArrows) ui.press(direction, direction, direction);
}

test.concurrent.each(['on', 'off'])('the wheel leaves the draft alone with capture %s', async capture => {
	const {agent, ui} = await startChat();
	const turn = await ask(ui, agent, 'an earlier prompt');
	streamLines(turn, 0, 100);
	turn.end();
	await ui.waitFor('took');
	if (capture === 'off') {
		send(ui, '/mouse');
		await ui.waitFor('The mouse is off');
	}

	expect(ui.terminal.modes.mouseTrackingMode !== 'none').toBe(capture === 'on');
	turnWheel(ui, 'up');
	ui.type('my draft');
	turnWheel(ui, 'up');
	if (capture === 'on') await ui.waitForGone('line 99.');
	turnWheel(ui, 'down');
	// Some terminals send arrows whatever they are told.
	ui.press('up', 'up', 'up', 'down', 'down', 'down', 'enter');
	await agent.nextRequest();
	expect(agent.prompts()).toEqual(['an earlier prompt', 'my draft']);
});

test.concurrent('a wrapped code block is copied as its source', async () => {
	const {agent, ui} = await startChat({cols: 80});
	const code = `if (ready) {\n\tcall(${'"an argument", '.repeat(8)}last);\n}`;
	const turn = await ask(ui, agent);
	turn.text(`Like this:\n\n\`\`\`js\n${code}\n\`\`\`\n`);
	turn.end();
	await ui.waitFor('took');
	expect(ui.lines().filter(line => line.includes('argument')).length).toBeGreaterThan(1);

	send(ui, '/copy-code');
	await eventually(() => expect(copied(ui)[0]).toBe(code));

	send(ui, '/chat-only');
	await ui.waitFor('chat only');
	expect(ui.screen()).not.toMatch(/[│╭╰]/);
	expect(ui.terminal.modes.mouseTrackingMode).toBe('none');
});
