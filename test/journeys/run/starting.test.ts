import {existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {command, send, stored} from '../../support/console.js';
import {isRunning} from '../../support/processes.js';
import {runCli} from '../../support/pty.js';
import {standIn, userWith} from '../../support/running.js';
import {until} from '../../support/wait.js';

test('with no agent installed, it says how to get each, and points at demo', async () => {
	const {code, stderr} = await userWith().runPiped();
	expect(code).toBe(2);
	for (const name of ['claude-agent-acp', 'codex-acp', 'gemini-cli', 'opencode-ai']) {
		expect(stderr).toMatch(new RegExp(`npm install --global \\S*${name}`));
	}

	expect(stderr).toContain('agent-console demo');
});

test('it lists all that is missing at once', async () => {
	const env = {AGENT_CONSOLE_NATS_SERVER: '/missing/nats-server'};
	const {code, stderr} = await userWith('claude').runPiped(['claude=nowhere', 'gemini', 'opencode'], {env});
	expect(code).toBe(2);
	expect(stderr).toMatch(/nowhere.*Gemini CLI needs.*OpenCode needs.*\/missing\/nats-server.*agent-console demo/s);
});

test.each([
	['claud', 'Did you mean `claude`?'],
	['claude-code', 'Did you mean `claude`?'],
	['./api', 'claude=<folder>'],
	['claude=', 'The folder of claude is empty'],
	['claude', 'needs a terminal'],
	['--list --stop', 'each go alone'],
	['--acp', '--acp needs a program'],
	['--mode=plan', '--mode goes with --acp'],
	['-- goose acp', 'A program goes with --acp'],
	['--acp -- goose acp', 'goose: it is not on the PATH'],
	['claude claude', 'named twice'],
])('run %s is refused with %j', async (word, remedy) => {
	expect(await userWith('claude').runPiped(word.split(' '))).toMatchObject({
		code: 2,
		stderr: expect.stringContaining(remedy),
	});
});

test('any ACP agent works, in the mode that is given, and nothing is promised of it', async () => {
	const user = userWith('claude');
	user.install('goose', standIn('claude', {modes: ['auto', 'careful']}));
	const ui = user.run(['--acp', '--mode', 'careful', '--', 'goose', 'acp'], {cols: 160});
	await ui.waitFor(/goose works in .*Only the agent's own manual/s);
	expect(ui.screen()).not.toContain('claude');
	send(ui, 'say("mode " + session.mode)');
	await ui.waitFor('mode careful');
});

test('an agent that is not logged in says so on its row, and a prompt to it returns to the draft', async () => {
	const user = userWith('claude');
	user.install('gemini', standIn('gemini', {needsLogin: true}));
	const ui = user.run(['gemini', 'claude']);
	await ui.waitFor(/✗ gemini.*! Gemini CLI is not logged in. Run gemini and sign in/s);
	send(ui, 'say(6 * 7)');
	await ui.waitFor(/error 500: Gemini CLI is not logged in.*> say\(6 \* 7\)/s);

	user.install('gemini', standIn('gemini'));
	ui.press('enter');
	await ui.waitFor(/● gemini.*│ 42 /s);
	expect(ui.screen()).not.toContain('! Gemini CLI');
});

test('its bus is private, the agents see no NATS setting, and quitting leaves nothing running', async () => {
	const user = userWith('claude');
	const ui = user.run([], {env: {NATS_CONTEXT: 'missing', NATS_CREDS: '/missing.creds', NATS_TOKEN: 'hunter2'}});
	await ui.waitFor('Claude Code works in');
	send(ui, 'fs.writeFileSync("seen", JSON.stringify({pid: process.pid, env: process.env})); say(6 * 7)');
	await ui.waitFor(/42[\s\S]*took/);
	const seen = readFileSync(path.join(user.folder, 'seen'), 'utf8');
	expect(seen).not.toMatch(/"NATS_|hunter2|SU[A-Z2-7]{56}/);

	await command(ui, 'whoami');
	await ui.waitFor(/127\.0\.0\.1:\d+/);
	const [address] = /127\.0\.0\.1:\d+/.exec(ui.screen());
	expect(await runCli(['list', '-s', address])).toMatchObject({
		code: 3,
		stderr: expect.stringMatching(/log ?in|credentials/i),
	});

	ui.press('escape', 'ctrl+c');
	expect((await ui.exited).exitCode).toBe(0);
	expect(isRunning(JSON.parse(seen).pid)).toBe(false);
	expect((await runCli(['list', '-s', address])).stderr).toMatch(/refused|nothing is listening/i);
	expect(readdirSync(user.temporary)).toEqual([]);
	expect(stored(user.home)).not.toMatch(/SU[A-Z2-7]{56}/);
});

test('the console takes a prompt while its agent is starting, and quitting ends one that never does', async () => {
	const user = userWith();
	const slow = 'echo $$ > pid\nuntil [ -e go ]; do sleep 0.05; done\nexec';
	user.install(
		'gemini',
		standIn('gemini').replace('exec', () => slow),
	);
	const file = path.join(user.folder, 'pid');
	const first = user.run();
	const pid = await until(() => existsSync(file) && Number(readFileSync(file, 'utf8')));
	first.press('ctrl+c');
	expect((await first.exited).exitCode).toBe(0);
	expect(isRunning(pid)).toBe(false);

	const second = user.run();
	await second.waitFor('> ');
	send(second, 'say(6 * 7)');
	await second.waitFor('no output yet');
	writeFileSync(path.join(user.folder, 'go'), '');
	await second.waitFor(/│ 42 /);
});

/** Has Claude Code without its adapter, and an npm that installs the scripted agent in the adapter's place. */
function userWithoutAdapter({node = 22} = {}) {
	const user = userWith();
	const [adapter, log] = ['adapter', 'npm.log'].map(name => path.join(user.root, name));
	writeFileSync(adapter, standIn('claude'), {mode: 0o755});
	user.install('claude', '#!/bin/sh\n');
	user.install('node', `#!/bin/sh\necho v${node}.0.0\n`);
	user.install(
		'npm',
		`#!/bin/sh\necho "$@" >> ${log}\nmkdir -p "$3/node_modules/.bin"\ncp ${adapter} "$3/node_modules/.bin/claude-agent-acp"\n`,
	);
	return {...user, installs: () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : [])};
}

test('it installs the pinned adapter into the cache, only after a yes, and only once', async () => {
	const user = userWithoutAdapter();
	const declining = user.run();
	await declining.waitFor('[y/N]');
	declining.type('\r');
	expect((await declining.exited).exitCode).toBe(2);
	expect(user.installs()).toEqual([]);

	const agreeing = user.run();
	await agreeing.waitFor('[y/N]');
	agreeing.type('y\r');
	await agreeing.waitFor('Claude Code works in');
	agreeing.press('ctrl+c');
	await agreeing.exited;

	await user.run().waitFor('Claude Code works in');
	expect(user.installs()).toEqual([
		expect.stringMatching(
			/\.cache\/agent-console\/.* --ignore-scripts .*@agentclientprotocol\/claude-agent-acp@\d[\d.]+$/,
		),
	]);
});

test('an install that fails says why and leaves nothing, and none is offered to a Node that is too old', async () => {
	const user = userWithoutAdapter();
	user.install('npm', '#!/bin/sh\nmkdir "$3/node_modules"\necho "npm error code ENOTFOUND" >&2\nexit 1\n');
	const ui = user.run(['claude'], {cols: 300});
	await ui.waitFor('[y/N]');
	ui.type('yes\r');
	expect((await ui.exited).exitCode).toBe(2);
	expect(ui.screen()).toMatch(/ENOTFOUND.*npm install --global/);
	expect(readdirSync(path.join(user.home, '.cache/agent-console/adapters'))).toEqual([]);

	const old = userWithoutAdapter({node: 20}).run();
	expect((await old.exited).exitCode).toBe(2);
	expect(old.screen()).toContain('needs Node 22 or later');
});

test('each folder keeps its own address, also where two have the same name', async () => {
	const user = userWith('claude');
	for (const parent of ['old', 'new']) mkdirSync(path.join(user.root, parent, 'api'), {recursive: true});
	const first = user.run(['claude=../old/api']);
	await first.waitFor('Claude Code works in');
	first.press('ctrl+c');
	await first.exited;

	const ui = user.run(['claude=../new/api', 'claude=../old/api'], {cols: 120});
	await ui.waitFor(/claude-code\/\S+\/api-2.*Claude Code works in/s);
	send(ui, 'say(process.cwd())');
	await ui.waitFor(/\/new\/api +│[\s\S]*took/);
});
