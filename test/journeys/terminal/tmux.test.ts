import {execFile, spawnSync} from 'node:child_process';
import {writeFileSync} from 'node:fs';
import path from 'node:path';
import {promisify} from 'node:util';
import {describe, expect, test} from 'vitest';
import {ask, type ChatOptions, startChat} from '../../support/chat.js';
import {afterTest, temporaryFolder} from '../../support/cleanup.js';
import {askHost} from '../../support/hosting-console.js';
import {cliPath} from '../../support/pty.js';
import {eventually} from '../../support/wait.js';

const hasTmux = spawnSync('tmux', ['-V']).status === 0;

/** The console in a tmux server of its own, with default settings unless some are given. `ui` is the terminal outside. */
async function startChatInTmux(options: ChatOptions = {}, settings = '') {
	const home = temporaryFolder();
	const flags = ['-S', path.join(home, 'tmux'), '-f', path.join(home, 'tmux.conf')];
	writeFileSync(path.join(home, 'tmux.conf'), settings);
	const tmux = async (...args: string[]) => (await promisify(execFile)('tmux', [...flags, ...args])).stdout.trim();
	afterTest(() => tmux('kill-server').catch(() => {}));
	// The console outlives its tmux by a moment, and must not write to a home that is being removed.
	const command = ['tmux', ...flags, 'new-session', process.execPath, cliPath];
	return {...(await startChat({...options, command, args: ['--no-history'], env: {HOME: home}})), tmux};
}

describe.skipIf(!hasTmux).concurrent('in tmux, which must be installed', () => {
	test('the newline key in the footer adds a line', async () => {
		const {agent, ui} = await startChatInTmux();
		ui.type('one');
		await ui.waitFor('> one');
		const [, letter] = /\^(\w) newline/.exec(ui.screen()) ?? [];
		ui.press(`ctrl+${letter}`);
		ui.type('two');
		await ui.waitFor(/> one .*\n.* {3}two/);
		ui.write('\r');
		await agent.nextRequest();
		expect(agent.prompts()).toEqual(['one\ntwo']);
	});

	test('with extended keys, Shift+Enter adds a line, and the other keys still work', async () => {
		const {agent, ui} = await startChatInTmux({}, 'set -s extended-keys on');
		ui.type('one');
		await ui.waitFor('> one');
		ui.press('shift+enter');
		ui.type('Two three');
		await ui.waitFor(/> one .*\n.* {3}Two three/);
		ui.press('ctrl+w');
		await ui.waitForGone('three');
		ui.write('\r');
		await agent.nextRequest();
		expect(agent.prompts()).toEqual(['one\nTwo ']);
	});

	test.each(['query', 'host prompt'])('a %s flags a background window, and 20 arrivals ring little', async kind => {
		const {agent, ui, tmux} = await startChatInTmux({isHosting: true});
		const turn = await ask(ui, agent);
		const flag = () => tmux('display-message', '-p', '-t', ':0', '#{window_bell_flag}');
		await tmux('new-window', 'cat', '-');
		expect(await flag()).toBe('0');

		const startedAt = performance.now();
		if (kind === 'query') turn.query('Go on?');
		else askHost(agent, 'May I deploy?');
		await eventually(async () => expect(await flag()).toBe('1'));
		for (let count = 1; count < 20; count++) {
			if (count % 5 === 0) askHost(agent, `Request ${count}`);
			else turn.query(`Query ${count}`);
			await agent.nc.flush();
		}

		await eventually(async () => expect(await tmux('display-message', '-p', '-t', ':0', '#T')).toContain('20 waiting'));
		await tmux('select-window', '-t', ':0');
		await ui.waitFor('20 waiting');
		expect(ui.bells()).toBeGreaterThan(0);
		expect(ui.bells()).toBeLessThanOrEqual(Math.ceil((performance.now() - startedAt) / 5000));
	});
});
