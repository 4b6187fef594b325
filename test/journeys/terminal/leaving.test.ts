import {describe, expect, test} from 'vitest';
import {send} from '../../support/console.js';
import {preload} from '../../support/preload.js';
import {expectRestored, startChatInShell} from '../../support/shell.js';

const once = 'console "$@"; echo "status $?"; report';

describe.concurrent('the shell gets its terminal back', () => {
	test('after quitting', async () => {
		const {ui} = await startChatInShell(once);
		send(ui, '/quit');
		await expectRestored(ui);
		expect(ui.screen()).toContain('status 0');
	});

	test.each([
		['SIGINT', 130],
		['SIGTERM', 143],
	] as const)('after %s', async (name, status) => {
		const {ui, signal} = await startChatInShell(once);
		signal(name);
		await expectRestored(ui);
		expect(ui.screen()).toContain(`status ${status}`);
	});

	test.each(['throw', 'reject'] as const)('after an uncaught %s, with the error in view', async action => {
		const {ui, signal} = await startChatInShell(once, {env: preload(action)});
		signal('SIGUSR2');
		await expectRestored(ui);
		expect(ui.lines()[0]).toMatch(/^agent-console: .*a forced fault/);
		expect(ui.screen()).toMatch(/^status [1-9]/m);
	});

	test('while suspended', async () => {
		const {ui} = await startChatInShell('set -m; console "$@"; report; read _; fg; report');
		ui.type('my draft');
		await ui.waitFor('> my draft');
		ui.press('ctrl+z');
		await expectRestored(ui);
		ui.write('\r');
		await ui.waitFor('> my draft');
		ui.press('ctrl+c', 'ctrl+c');
		await ui.waitFor('finished');
		await expectRestored(ui);
	});

	test('while the editor is open', async () => {
		const VISUAL = `edit() { [ "$was" = "$(stty -g)" ] && echo 'stty same'; read text; echo "$text" > "$1"; }; edit`;
		const {agent, ui} = await startChatInShell(`export was; ${once}`, {env: {VISUAL}});
		ui.press('ctrl+g');
		await expectRestored(ui);
		ui.write('from the editor\r');
		await ui.waitFor('> from the editor');
		ui.press('enter');
		(await agent.nextRequest()).end();
		expect(agent.prompts()).toEqual(['from the editor']);
		await ui.waitFor('took');
		send(ui, '/quit');
		await ui.waitFor('finished');
		await expectRestored(ui);
	});
});
