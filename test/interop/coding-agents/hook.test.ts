import fs from 'node:fs';
import path from 'node:path';
import {text} from 'node:stream/consumers';
import {applyPatch} from 'diff';
import {describe, expect, test} from 'vitest';
import {hookAgents} from '../../../source/core/coding-agents/agents/known.js';
import {temporaryFolder} from '../../support/cleanup.js';
import {settingsFiles} from '../../support/hooks.js';
import {processesAt} from '../../support/processes.js';
import {cliPath, runCli, startConsole} from '../../support/pty.js';
import {newUser} from '../../support/secure-servers.js';
import {startTeam} from '../../support/team.js';
import {codingAgents, readFile, shell, tool, writeFile} from './support/index.js';

/** With these, nothing but our gate stands between the model and the command. */
const unguarded = {claude: ['--allowedTools', 'Bash,Write'], codex: ['--dangerously-bypass-hook-trust']};

/** A project in which a copy of the program, at a path that needs quoting, has installed a hook. */
async function startProject(agent, flags) {
	const [team, agents] = [await startTeam(), await codingAgents()];
	const {model, folder, home} = agents;
	agents.trust(agent);
	const dist = path.join(temporaryFolder(), `it's "here"`);
	fs.cpSync(path.dirname(cliPath), dist, {recursive: true});
	const program = path.join(dist, 'cli.cjs');
	const args = ['hook', agent, '--install', '--from', 'alice', '-s', team.server.url, ...flags];
	const installed = await runCli(args, {
		file: program,
		cwd: folder,
		env: {...team.env, HOME: home, PATH: agents.env.PATH},
	});
	expect(installed.code, installed.stderr).toBe(0);
	const file = flags.includes('--global') ? '' : path.join(folder, settingsFiles[agent]);
	const made = path.join(folder, 'made');
	return {
		...team,
		...agents,
		dist,
		keyList: team.env.AGENT_CONSOLE_TRUSTED_KEYS,
		made,

		/** Has the agent try one call, and gives whether it made the file, and what the model was told. */
		async attempt(call = shell('touch made'), agentFlags = unguarded[agent]) {
			fs.rmSync(made, {force: true});
			model.on('Make it', call, 'Done.');
			const {stdout, stderr} = await agents.run(agent, 'Make it', agentFlags);
			expect(stdout, stderr).toContain('Done.');
			return {ran: fs.existsSync(made), told: model.requests.at(-1).results.join()};
		},

		/** Changes the entry by hand, and returns the way to change it back. */
		edit(change) {
			const before = fs.readFileSync(file, 'utf8');
			const settings = JSON.parse(before);
			change(settings.hooks.PreToolUse[0].hooks[0]);
			fs.writeFileSync(file, JSON.stringify(settings));
			return () => fs.writeFileSync(file, before);
		},

		hookPid: () => processesAt(home).find(({name}) => name === 'agent-console').pid,
	};
}

const blocked = (cause: string | RegExp = '') => ({ran: false, told: expect.stringMatching(cause)});

describe.each(['claude', 'codex'])('a gate on %s', agent => {
	test('runs the command after an approval, and tells the model why it was rejected', async () => {
		const {attempt, person, made} = await startProject(agent, ['--gate', 'Bash', '--only', 'touch']);
		const alice = await person('alice');
		const approved = attempt();
		const stream = await alice.asked();
		expect(fs.existsSync(made)).toBe(false);
		await stream.decide('approve');
		expect((await approved).ran).toBe(true);

		const rejected = attempt();
		await (await alice.asked(1)).decide('reject', {note: 'use the staging folder'});
		expect(await rejected).toEqual(blocked('rejected by alice: use the staging folder'));
		expect((await attempt(shell('echo > made'))).ran, '--only passes over it').toBe(true);
		expect(await attempt(shell('echo > made; agent-console approve 1a'))).toEqual(blocked('may not run'));
		expect(alice.streams).toHaveLength(2);
	});

	test("holds an edit, from the user's own settings", async () => {
		const {attempt, person} = await startProject(agent, ['--gate', 'Edit|Write', '--only', '^made$', '--global']);
		const alice = await person('alice');
		const rejected = attempt(writeFile('made', 'one\n'));
		await (await alice.asked()).decide('reject');
		expect(await rejected).toEqual(blocked('rejected by alice'));
		const approved = attempt(writeFile('made', 'one\n'));
		await (await alice.asked(1)).decide('approve');
		expect((await approved).ran).toBe(true);
	});

	test("blocks after nobody deciding, an impostor's yes, a broken key list and no server", async () => {
		const {attempt, person, server, keyList} = await startProject(agent, ['--gate', 'Bash', '--within', '3s']);
		expect(await attempt()).toEqual(blocked('time ran out'));
		const impostor = await person('alice', {key: newUser()});
		const fooled = attempt();
		await (await impostor.asked()).decide('approve');
		expect(await fooled).toEqual(blocked('time ran out'));

		const list = fs.readFileSync(keyList, 'utf8');
		fs.appendFileSync(keyList, 'dave UBROKEN\n');
		expect(await attempt()).toEqual(blocked('Line 5 of'));
		fs.writeFileSync(keyList, list);
		await server.stop();
		expect(await attempt()).toEqual(blocked(String(server.port)));
	});

	test('blocks after a mistyped flag, and stdin that is empty, huge or not JSON', async () => {
		const {attempt, edit} = await startProject(agent, ['--gate', 'Bash', '--only', 'kubectl']);
		const changes = [
			['Unknown flag --form', command => command.replace('--from', '--form')],
			['is empty', command => `cat >/dev/null; ${command}`],
			['over the limit', command => `cat - /dev/zero | ${command}`],
			['is not JSON', command => `tr -d '{' | ${command}`],
		] as const;
		for (const [cause, change] of changes) {
			const undo = edit(handler => Object.assign(handler, {command: change(handler.command)}));
			expect(await attempt()).toEqual(blocked(cause));
			undo();
		}
	});

	test('blocks after the hook is killed or timed out, and after the program is uninstalled', async () => {
		const {attempt, person, edit, hookPid, dist} = await startProject(agent, ['--gate', 'Bash']);
		const alice = await person('alice');
		const killed = attempt();
		await alice.asked();
		process.kill(hookPid(), 'SIGKILL');
		expect(await killed).toEqual(blocked());

		const undo = edit(handler => Object.assign(handler, {timeout: 6}));
		expect(await attempt()).toEqual(blocked());
		// Claude sends SIGTERM, which withdraws the request. Codex sends SIGKILL.
		if (agent === 'claude') await expect.poll(() => alice.streams[1].signal.aborted).toBe(true);
		undo();

		fs.rmSync(dist, {recursive: true});
		expect(await attempt()).toEqual(blocked());
		edit(handler => delete handler.onFailure);
		expect(await attempt(), 'as in a version that has no onFailure').toEqual(blocked());
	});
});

test('the diff that people sign is the change that Codex makes', async () => {
	const flags = ['--gate', 'apply_patch', '--receipts', temporaryFolder()];
	const {attempt, person, folder} = await startProject('codex', flags);
	const before = 'def one():\n  pass\n\ndef two():\n  pass\n\ndef three():\n  pass\n';
	fs.writeFileSync(path.join(folder, 'a.py'), before);
	const hunks = '@@ def two():\n-  pass\n+  return 2\n@@\n-  pass\n+  return 3';
	const alice = await person('alice');
	const approved = attempt(tool('apply_patch', `*** Begin Patch\n*** Update File: a.py\n${hunks}\n*** End Patch\n`));
	await (await alice.asked()).decide('approve');
	await approved;
	const receipt = fs.readFileSync(path.join(flags[3], ...fs.readdirSync(flags[3])), 'utf8');
	const [diff] = /^--- a\/a\.py.*?\n(?=\nAsked by)/ms.exec(JSON.parse(JSON.parse(receipt).request).prompt);
	expect(fs.readFileSync(path.join(folder, 'a.py'), 'utf8')).toBe(applyPatch(before, diff));
});

test("a gate's approval does not stand for Claude's own question", async () => {
	const {attempt, person} = await startProject('claude', ['--gate', 'Bash']);
	const alice = await person('alice');
	const approved = attempt(undefined, ['--permission-mode', 'default']);
	await (await alice.asked()).decide('approve');
	expect((await approved).ran).toBe(false);
});

test('a gate on Edit holds NotebookEdit', async () => {
	const {person, model, run, folder} = await startProject('claude', ['--gate', 'Edit']);
	const notebook_path = path.join(folder, 'a.ipynb');
	const cells = [{id: 'one', cell_type: 'code', source: 'old', metadata: {}, outputs: []}];
	fs.writeFileSync(notebook_path, JSON.stringify({cells, metadata: {}, nbformat: 4, nbformat_minor: 5}));
	const alice = await person('alice');
	model.on('Edit it', readFile('a.ipynb'), tool('NotebookEdit', {notebook_path, cell_id: 'one', new_source: 'new'}));
	const ended = run('claude', 'Edit it', ['--permission-mode', 'acceptEdits']);
	await (await alice.asked()).decide('reject');
	expect((await ended).stdout).toContain('rejected by alice');
	expect(fs.readFileSync(notebook_path, 'utf8')).toContain('old');
});

test('Codex skips a gate that its user has not trusted, as --install warns', async () => {
	const {attempt} = await startProject('codex', ['--gate', 'Bash']);
	expect((await attempt(undefined, [])).ran).toBe(true);
});

test("--install says whether a gate is in force, whichever of Claude's files turns hooks off", async () => {
	const {attempt, folder, home, env, server, keyList} = await startProject('claude', ['--gate', 'Bash']);
	const gate = ['--gate', 'Bash', '--from', 'alice', '--within', '1s', '--trusted-keys', keyList, '-s', server.url];
	for (const [file, disableAllHooks] of [
		[`${home}/.claude/settings.json`, true],
		[`${folder}/.claude/settings.json`, true],
		[`${folder}/.claude/settings.local.json`, false],
	] as const) {
		fs.writeFileSync(file, JSON.stringify({disableAllHooks}));
		const {stderr} = await runCli(['hook', 'claude', '--install', ...gate], {cwd: folder, env: {HOME: env.HOME}});
		expect([stderr.includes(`NOT IN FORCE: ${disableAllHooks ? file : ''}`), (await attempt()).ran]).toEqual([
			disableAllHooks,
			disableAllHooks,
		]);
	}
});

test("--install says whether a gate is in force under an administrator's settings", async () => {
	const {model, start, made, server, keyList} = await startProject('claude', ['--gate', 'Bash']);
	const gate = ['--gate', 'Bash', '--from', 'alice', '--within', '1s', '--trusted-keys', keyList, '-s', server.url];
	model.on('Make it', shell('touch made'), 'Done.');
	for (const [files, stopping] of [
		[{'.json': {disableAllHooks: true}}, 'disableAllHooks'],
		[{'.json': {strictPluginOnlyCustomization: ['hooks']}}, 'strictPluginOnlyCustomization'],
		[{'.json': {}, '.d/1.json': {allowManagedHooksOnly: true}}, 'allowManagedHooksOnly'],
		[{'.json': {allowManagedHooksOnly: true}, '.d/1.json': {allowManagedHooksOnly: false}}, undefined],
	] as const) {
		const etc = temporaryFolder();
		fs.copyFileSync('/etc/passwd', `${etc}/passwd`);
		fs.mkdirSync(`${etc}/claude-code/managed-settings.d`, {recursive: true});
		for (const [ending, settings] of Object.entries(files)) {
			fs.writeFileSync(`${etc}/claude-code/managed-settings${ending}`, JSON.stringify(settings));
		}

		fs.rmSync(made, {force: true});
		// Only these commands see the scratch folder as /etc.
		const script = 'mount --bind "$0" /etc && { "$@"; claude -p "Make it" --allowedTools Bash </dev/null; }';
		const install = [process.execPath, cliPath, 'hook', 'claude', '--install', ...gate];
		const child = start(['unshare', '--mount', 'sh', '-c', script, etc, ...install]);
		const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr)]);
		expect(stdout, stderr).toContain('Done.');
		const named = /NOT IN FORCE: \/etc\/claude-code\/\S+ sets "(\w+)"/.exec(stderr)?.[1];
		expect([named, fs.existsSync(made)]).toEqual([stopping, stopping !== undefined]);
	}
});

test('--gate knows every tool that Claude offers, and one that --only passes over is not allowed by us', async () => {
	const {attempt, model} = await startProject('claude', ['--gate', '*', '--only', 'kubectl']);
	expect((await attempt(tool('Bash', {command: 'touch made'}), ['--permission-mode', 'default'])).ran).toBe(false);
	expect(hookAgents[0].hooks.tools).toEqual(expect.arrayContaining(model.requests.at(-1).tools.map(({name}) => name)));
});

describe('prompts, in a terminal', () => {
	const inTerminal = {
		claude: {flags: ['--permission-mode', 'default'], dialog: 'Do you want to proceed?'},
		// With a model that it knows, Codex first offers a newer one. Its daemon would outlive the test.
		codex: {
			flags: ['--dangerously-bypass-hook-trust', '--no-daemon', '-m', 'scripted', '-s', 'read-only'],
			dialog: 'Would you like to run',
		},
	};

	/** A dialog ignores keys for a moment after it opens. */
	async function sayYes(ui, made: string) {
		const hasRun = () => fs.existsSync(made) || void ui.write('\r');
		await expect.poll(hasRun, {interval: 1000}).toBe(true);
	}

	async function startAsking(agent, command = 'touch made') {
		const project = await startProject(agent, ['--prompts', '--within', '1m']);
		const alice = await project.person('alice');
		project.model.on('Make it', shell(command, {escalate: true}), shell('touch again', {escalate: true}));
		const open = () =>
			startConsole({
				command: ['/usr/bin/env', agent, 'Make it', ...inTerminal[agent].flags],
				env: project.env,
				cwd: project.folder,
			});
		return {...project, alice, open};
	}

	test.each(['claude', 'codex'])('%s takes a yes and a no from the bus', async agent => {
		const {alice, open, made, folder} = await startAsking(agent);
		const ui = open();
		await (await alice.asked()).decide('approve');
		await (await alice.asked(1)).decide('reject', {note: 'once is enough'});
		await ui.waitFor(/The tools said.*once\s+is\s+enough/s);
		expect([fs.existsSync(made), fs.existsSync(path.join(folder, 'again'))]).toEqual([true, false]);
	});

	test.each(['claude', 'codex'])('%s asks at its own terminal when there is no server', async agent => {
		const {open, server, made} = await startAsking(agent);
		await server.stop();
		const ui = open();
		await ui.waitFor(inTerminal[agent].dialog);
		expect(fs.existsSync(made)).toBe(false);
		await sayYes(ui, made);
	});

	test("an answer in Claude's own dialog takes the request out of the inbox, while the command still runs", async () => {
		const {alice, open, made} = await startAsking('claude', 'touch made; while test -e made; do sleep 0.2; done');
		const ui = open();
		const {signal} = await alice.asked();
		await ui.waitFor(inTerminal.claude.dialog);
		await sayYes(ui, made);
		await expect.poll(() => signal.reason?.reason).toBe('answered in the terminal of Claude Code');

		fs.rmSync(made);
		const next = await alice.asked(1);
		await ui.waitFor('touch again');
		ui.write('\x1b');
		await expect.poll(() => next.signal.aborted).toBe(true);
	});
});
