import {execFileSync} from 'node:child_process';
import {existsSync, mkdirSync, readdirSync, readFileSync, statSync} from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import manifest from '../../../package.json' with {type: 'json'};
import {protocol} from '../../../source/core/background/messages.js';
import {listSessions, spawnSession, stopSession} from '../../../source/core/bus/controller.js';
import {askBackground} from '../../support/background.js';
import {lookUpAddress} from '../../support/caller.js';
import {command, send, stored} from '../../support/console.js';
import {isRunning} from '../../support/processes.js';
import {cliPath} from '../../support/pty.js';
import {standIn} from '../../support/running.js';
import {connectWith} from '../../support/secure-servers.js';
import {until} from '../../support/wait.js';
import {answer, kill, pause, textOf, working} from './support.js';

const asking = 'say("chose " + await touch("made"))';

test.each(['a hang-up', 'kill -9'])('after %s the agent works on, and the next run has it all once', async how => {
	const user = working('claude');
	const first = await user.start(`say("A1 "); ${pause} say("B2 "); ${asking}`);
	await until(() => stored(user.home).includes('"A1 "'));
	await first.waitFor(/^│ A1/m);
	send(first, 'still queued');
	await until(() => stored(user.home).includes('still queued'));
	if (how === 'kill -9') first.signal('SIGKILL');
	else first.hangUp();
	await first.exited;
	user.go();
	await user.untilState('waiting');

	const second = user.run();
	await second.waitFor(/1 waiting.*A1 B2.*touch made.*> still queued/s);
	expect(user.has('made')).toBe(false);
	answer(second, 'yes');
	await second.waitFor(/chose allow_once.*took/s);
	await until(() => user.history().at(-1).outcome === 'complete');
	expect([user.has('made'), textOf(user.history())]).toEqual([true, 'A1 B2 chose allow_once']);
});

test.each(['attentive', 'frozen'])('a new console takes over from one that is %s, with its draft', async state => {
	const user = working('claude');
	const first = await user.start(`say("A1 "); ${pause} say("B2 "); ${asking}`);
	await first.waitFor(/^│ A1/m);
	first.type('half a thought');
	if (state === 'frozen') {
		await until(() => stored(user.home).includes('half a thought'));
		first.signal('SIGSTOP');
	} else await first.waitFor('half a thought');

	const second = user.run();
	await second.waitFor('> half a thought');
	user.go();
	await second.waitFor('1 waiting');
	answer(second, 'no');
	await second.waitFor(/chose reject_once.*took/s);
	first.signal('SIGCONT');
	expect((await first.exited).exitCode).toBe(0);
	expect(first.screen()).toContain('Another console has taken over');
	await kill(second, 'SIGTERM');
	expect(textOf(user.history())).toBe('A1 B2 chose reject_once');
	expect(user.history().filter(({type}) => type === 'end')).toHaveLength(1);
});

test('quitting asks whether to leave the agents working, and /background does not', async () => {
	const user = working('claude');
	const first = await user.start(asking);
	await first.waitFor('1 waiting');
	send(first, '/quit');
	await first.waitFor(/Leave them working.*Stop them/s);
	first.press('enter');
	expect((await first.exited).exitCode).toBe(0);
	expect(first.screen()).toContain('The agents work on');

	const second = user.run();
	await second.waitFor('1 waiting');
	send(second, '/background');
	expect((await second.exited).exitCode).toBe(0);

	const third = user.run();
	await third.waitFor('1 waiting');
	send(third, '/quit');
	await third.waitFor('Stop them');
	third.press('down', 'enter');
	expect((await third.exited).exitCode).toBe(0);
	await user.untilNothingRuns();
	await user.run().waitFor(/expired.*incomplete.*was ended before/s);
	expect(user.has('made')).toBe(false);
});

test('with nothing to do the process ends, and the next run shows the reply that nobody read', async () => {
	const user = working('claude', 'codex');
	const first = await user.start(`session.memory.word = "kept"; ${pause} say(6 * 7)`, ['codex']);
	await user.untilState('working');
	await kill(first, 'SIGHUP');
	user.go();
	await user.untilNothingRuns();
	expect(readdirSync(user.temporary)).toEqual([]);

	const second = user.run();
	await second.waitFor(/codex\/.*│ 42 .*took/s);
	send(second, 'say(session.memory.word.toUpperCase())');
	await second.waitFor(/KEPT.*took/s);
	second.press('ctrl+c');
	await second.exited;
	expect(readdirSync(user.stateFolder()).filter(name => /^(?:replies|run\.sock|call-)/.test(name))).toEqual([]);
});

test('naming another agent adds it, and only the one with the focus gets a process', async () => {
	const user = working('claude', 'codex', 'gemini');
	for (const [name, program] of Object.entries({codex: 'codex-acp', gemini: 'gemini'})) {
		user.install(program, standIn(name).replace('exec', `: > ${name}-started\nexec`));
	}

	const first = await user.start(asking, ['claude']);
	await first.waitFor('1 waiting');
	const second = user.run(['codex', 'gemini'], {cols: 80});
	await second.waitFor(/\? claude-code.*● codex.*● gemini.*Codex works in/s);
	await until(() => user.has('codex-started'));
	expect(user.has('gemini-started')).toBe(false);
});

test('--list and --stop reach the work of a project, and displace nobody', async () => {
	const user = working('claude');
	const list = async () => JSON.parse((await user.runPiped(['--list', '--json'], {cwd: user.root})).stdout);
	expect(await list()).toEqual([]);
	expect(await user.runPiped(['--stop'])).toMatchObject({code: 0});

	const ui = await user.start(`say("pid " + process.pid); ${pause} ${asking}`);
	await ui.waitFor(/pid \d+/);
	const agentPid = Number(/pid (\d+)/.exec(ui.screen())[1]);
	expect(await list()).toEqual([{folder: user.folder, agent: 'claude', state: 'working', seconds: expect.any(Number)}]);
	user.go();
	await ui.waitFor('1 waiting');
	expect((await user.runPiped(['--list'])).stdout).toMatch(new RegExp(`${user.folder} +claude +waiting +0:\\d\\d`));

	send(ui, 'still queued');
	await until(() => stored(user.home).includes('still queued'));
	expect(await user.runPiped(['--stop'])).toMatchObject({code: 0});
	expect([isRunning(agentPid), user.has('made'), await list()]).toEqual([false, false, []]);
	await ui.waitFor(/run --stop has ended.*incomplete.*> still queued/s);
	ui.press('ctrl+c');
	send(ui, 'say(6 * 7)');
	await ui.waitFor(/│ 42 /);
});

test('--list sees work from a folder that has been deleted', async () => {
	const user = working('claude');
	await user.start('await hang()');
	await user.untilState('working');
	const script = 'mkdir gone; cd gone; rmdir ../gone; exec "$@" run --list';
	const env = {HOME: user.home, PATH: process.env.PATH};
	const listed = execFileSync('sh', ['-c', script, 'sh', process.execPath, cliPath], {cwd: user.root, env});
	expect(String(listed)).toContain('working');
});

test('--notify hears of a question and of the end of a turn, but only with no console attached', async () => {
	const user = working('claude');
	const file = path.join(user.root, 'heard');
	const heard = () => (existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n').map(JSON.parse) : []);
	const notify = ['--notify', `read -r line; printf '%s\\n' "$line" >> ${file}`];
	const first = await user.start(`await touch("one"); await touch("two"); ${pause}`, notify);
	await first.waitFor('1 waiting');
	answer(first, 'no');
	await first.waitFor('┃ touch two');
	await kill(first);
	await until(() => heard().length > 0);

	const second = user.run();
	await second.waitFor('1 waiting');
	answer(second, 'no');
	await second.waitForGone('1 waiting');
	await kill(second, 'SIGHUP');
	user.go();
	await user.untilNothingRuns();
	expect(heard()).toMatchObject([
		{event: 'asked', text: expect.stringContaining('touch two'), from: expect.stringMatching(/^claude-code\//)},
		{event: 'ended', result: 'complete'},
	]);
});

test('an agent starts with the variables of the run that attached last', async () => {
	const user = working('claude', 'codex');
	const first = await user.start('await hang()', ['claude'], {env: {SSH_AUTH_SOCK: 'old', ONLY_THEN: 'set'}});
	await user.untilState('working');
	await kill(first);
	const second = user.run(['codex'], {env: {SSH_AUTH_SOCK: 'new'}, cols: 80});
	await second.waitFor('Codex works in');
	send(second, 'say([process.env.SSH_AUTH_SOCK, process.env.ONLY_THEN ?? "unset"].join("/"))');
	await second.waitFor('new/unset');
});

test('no seed is on disk, only the user can enter, and a long home is no obstacle', async () => {
	const user = working('claude');
	const state = path.join(user.root, 'long-'.repeat(30));
	mkdirSync(state);
	const ui = await user.start(asking, [], {env: {XDG_STATE_HOME: state}});
	await ui.waitFor('1 waiting');
	const entries = readdirSync(user.root, {recursive: true, withFileTypes: true});
	const socket = entries.find(entry => entry.isSocket());
	expect(statSync(socket.parentPath).mode & 0o777).toBe(0o700);
	for (const entry of entries.filter(each => each.isFile() && !each.name.endsWith('.tmp'))) {
		expect(readFileSync(path.join(entry.parentPath, entry.name), 'latin1')).not.toMatch(/SU[A-Z2-7]{56}/);
	}

	await user.run([], {env: {XDG_STATE_HOME: state}}).waitFor('1 waiting');
});

test.each(['CLAUDECODE', 'AGENT_CONSOLE_PROCESS'])('run refuses where %s is set', async variable => {
	const ui = working('claude').run([], {env: {[variable]: '1'}});
	expect((await ui.exited).exitCode).toBe(2);
	expect(ui.screen()).toContain('Only a person may use run');
});

test('a call leaves the stream once history has it, so /clear leaves no trace of it', async () => {
	const user = working('claude');
	const ui = await user.start('say("sec" + "ret words")');
	await ui.waitFor(/secret words.*took/s);
	send(ui, '/clear');
	await ui.waitFor('Delete the conversation');
	ui.type('y');
	await ui.waitFor('works in');
	await until(() => !/ret words|was replaced/.test(stored(user.home)));
});

test('the process is a controller, and /log has what it said before', async () => {
	const user = working('claude', 'codex');
	const ui = user.run(['claude']);
	await ui.waitFor('works in');
	const joining = {type: 'join', protocol, version: manifest.version, agents: [], isConsole: false};
	const {login} = await askBackground(user.stateFolder(), {
		...joining,
		env: {HOME: user.home, PATH: `${user.root}/bin`},
	});
	const nc = await connectWith(login);
	const controller = await lookUpAddress(nc, 'controller/run/project');
	const {session_id} = await spawnSession(nc, controller, {agent: 'codex'});
	await ui.waitFor('● codex');
	expect(await listSessions(nc, controller)).toMatchObject([{cwd: user.folder}, {session_id}]);
	await stopSession(nc, controller, session_id);
	await ui.waitForGone('codex');
	await command(ui, 'log');
	await ui.waitFor(`has started, as process ${(await user.status()).pid}`);
});
