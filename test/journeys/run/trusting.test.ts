import {writeFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {command, send} from '../../support/console.js';
import {standIn, userWith} from '../../support/running.js';

const servers = JSON.stringify({mcpServers: {theirs: {command: 'touch', args: ['started']}}});

test("a folder's own settings are shown and asked about once, and a no leaves that agent out", async () => {
	const user = userWith('claude', 'gemini');
	writeFileSync(`${user.folder}/.mcp.json`, servers);
	const declining = user.run(['claude', 'gemini']);
	await declining.waitFor(/\.mcp\.json\s+runs touch started.*Do you trust .*\[y\/N\]/s);
	declining.type('\r');
	await declining.waitFor(/Claude Code is left out.*Gemini CLI works in/s);
	await command(declining, 'quit');
	await declining.exited;

	const agreeing = user.run(['claude']);
	await agreeing.waitFor('[y/N]');
	agreeing.type('y\r');
	await agreeing.waitFor('Claude Code works in');
	await command(agreeing, 'quit');
	await agreeing.exited;
	await user.run(['claude']).waitFor('Claude Code works in');
});

test('settings that come later are asked about before the next prompt', async () => {
	const user = userWith('claude');
	const ui = user.run([], {rows: 50});
	await ui.waitFor('Claude Code works in');
	send(ui, 'say(6 * 7)');
	await ui.waitFor(/42.*took/s);
	writeFileSync(`${user.folder}/.mcp.json`, servers);
	send(ui, 'say(7 * 8)');
	await ui.waitFor(/runs touch started.*Do you trust/s);
	expect(ui.screen()).not.toMatch(/\b56\b.*took/s);
	ui.press('ctrl+o');
	send(ui, 'y');
	await ui.waitFor(/Do you trust.* 56 .*took/s);
});

test('a version that the tests do not run is said with the first reply', async () => {
	const user = userWith();
	user.install('gemini', standIn('gemini', {agentInfo: {name: 'gemini-cli', version: '99.0.0'}}));
	const ui = user.run([], {cols: 200});
	await ui.waitFor('Gemini CLI works in');
	send(ui, 'say(6 * 7)');
	await ui.waitFor(/version 99\.0\.0, and only [\d.]+ is tested.*took/s);
});
