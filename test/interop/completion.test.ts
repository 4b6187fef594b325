import {existsSync, mkdirSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {describe, expect, test} from 'vitest';
import {install} from '../../scripts/tools.js';
import {temporaryFolder} from '../support/cleanup.js';
import {mockAgent} from '../support/mock-agent.js';
import {startProxy, startServer} from '../support/nats.js';
import {cliPath, startConsole} from '../support/pty.js';
import {newUser, temporaryFile} from '../support/secure-servers.js';

const shells = {
	bash: {command: () => ['bash', '--norc'], load: 'eval "$(agent-console completion bash)"'},
	zsh: {
		command: () => [install('zsh'), '-f'],
		load: 'autoload compinit; compinit -u; eval "$(agent-console completion zsh)"',
	},
	fish: {
		command: () => [install('fish'), '--no-config'],
		load: 'set fish_autosuggestion_enabled 0; agent-console completion fish | source',
	},
};

/** A shell in which `agent-console` completes for real, and otherwise prints the arguments that it was given. */
async function openShell({command, load}, url) {
	const home = temporaryFolder();
	const wrapper = `#!/bin/sh
[ "$1" = completion ] && exec "${process.execPath}" "${cliPath}" "$@"
printf '<%s>' "$@"; echo\n`;
	writeFileSync(path.join(home, 'agent-console'), wrapper, {mode: 0o755});
	writeFileSync(path.join(home, 'my receipt.json'), '');
	mkdirSync(path.join(home, '.config/nats/context'), {recursive: true});
	writeFileSync(path.join(home, '.config/nats/context/staging.json'), '{}');
	const keys = temporaryFile(`alice ${newUser().user}\nbob ${newUser().user}\n@prod alice bob\n`);
	const env = {HOME: home, PATH: `${home}:${process.env.PATH}`, NATS_URL: url, AGENT_CONSOLE_TRUSTED_KEYS: keys};
	const ui = startConsole({command: command(), env, cwd: home, cols: 200, rows: 80});
	ui.type(`${load}; echo "is"ready\r`);
	await ui.waitFor('isready');
	async function completes(line, expected) {
		ui.type(`agent-console ${line}\t\r`);
		await ui.waitFor(expected);
	}

	return {ui, home, completes};
}

describe.each(Object.entries(shells))('%s', (_name, shell) => {
	test('completes commands, flags, contexts, people, groups and files, also with a bus that hangs', async () => {
		const proxy = await startProxy((await startServer()).port);
		proxy.freeze();
		const {ui, completes} = await openShell(shell, proxy.url);
		await completes('confi', '<confirm>');
		await completes('help conn', '<help><connection>');
		await completes('list --jso', '<list><--json>');
		await completes('list --context st', '<--context><staging>');
		await completes('list --context=st', '<--context=staging>');
		await completes('confirm "Go on?" --from @p', '<--from><@prod>');
		await completes('confirm x --from alice,b', '<--from><alice,bob>');
		await completes('keep of', '<keep><off>');
		await completes('run cl', '<run><claude>');
		await completes('run claude codex=.conf', '<run><claude><codex=.config');
		await completes('serve gem', '<serve><gemini>');
		await completes('prompt x --attach=my', '<--attach=my receipt.json>');
		await completes('verify my', '<verify><my receipt.json>');
		await completes('confirm from-file --from bob < my', '<confirm><from-file><--from><bob>');
		await completes('keep 2> /dev/null of', /<keep><off>.*<keep><off>/s);
		await completes('prompt nob', '<prompt><nob>');
		expect(ui.screen()).not.toMatch(/agent-console:|error/i);
	});

	test('completes a live address, which stays text', async () => {
		const server = await startServer();
		const name = "$(touch x);`touch y`'*";
		await mockAgent(server, {metadata: {owner: name}});
		const {home, completes} = await openShell(shell, 'nats://127.0.0.1:1');
		await completes(`prompt -s ${server.url} mo`, `<mock/${name}/main>`);
		expect(['x', 'y'].filter(file => existsSync(path.join(home, file)))).toEqual([]);
	});
});
