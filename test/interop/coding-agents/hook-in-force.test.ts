// Where an agent would skip a gate in silence, and what `--install` and `serve` make of that.
import {execFileSync} from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import {createInterface} from 'node:readline';
import {text} from 'node:stream/consumers';
import {expect, test} from 'vitest';
import {command} from '../../support/console.js';
import {settingsFiles, settingsIn} from '../../support/hooks.js';
import {runCli, startConsole} from '../../support/pty.js';
import {startServe} from '../../support/serving.js';
import {startTeam} from '../../support/team.js';
import {codingAgents, shell} from './support/index.js';

const gate = ['--gate', 'Bash', '--from', 'bob'];

/** A repository that the agent trusts, and a model that makes a file. */
async function startProject(agent) {
	const [team, agents] = [await startTeam(), await codingAgents()];
	const {model, folder, home, start, trust} = agents;
	const env = {...agents.env, ...team.env};
	const git = (...args) => execFileSync('git', args, {cwd: folder, env, stdio: 'pipe'});
	git('-c', 'user.name=me', '-c', 'user.email=me@example.com', 'commit', '--allow-empty', '-m', 'first');
	trust(agent);
	model.on('Make it', shell('touch made', {escalate: true}));
	const cli = (args, cwd = folder) => runCli([...args, '-s', team.server.url], {cwd, env});
	return {
		...team,
		...agents,
		env,
		install: (flags = gate, cwd = folder) => cli(['hook', agent, '--install', ...flags], cwd),
		tryServe: () => cli(['serve', agent, '--allow-anyone']),
		serve: (flags = [], cwd = folder) => startServe(team.server, [agent, '--allow-anyone', ...flags], {cwd, env}),

		addWorktree() {
			git('worktree', 'add', '../linked');
			return path.join(folder, '../linked');
		},

		/** Stores what Codex does when a person trusts each hook in /hooks. */
		async trustHooks() {
			const child = start(['codex', 'app-server']);
			const clientInfo = {name: 'test', version: '1'};
			child.stdin.write(`${JSON.stringify({id: 1, method: 'initialize', params: {clientInfo}})}\n`);
			child.stdin.write(`${JSON.stringify({id: 2, method: 'hooks/list', params: {cwds: [folder]}})}\n`);
			for await (const line of createInterface(child.stdout)) {
				const hooks = JSON.parse(line).result?.data?.[0].hooks;
				if (!hooks) continue;
				const tables = hooks.map(({key, currentHash}) => `\n[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`);
				return fs.appendFileSync(`${home}/.codex/config.toml`, tables.join(''));
			}
		},
	};
}

test('serve does not start past a gate that Codex has not been told to trust, and then it holds in a later worktree', async () => {
	const {install, tryServe, serve, trustHooks, addWorktree, person} = await startProject('codex');
	expect(await install()).toMatchObject({code: 0, stderr: expect.stringContaining('NOT IN FORCE YET')});
	expect(await tryServe()).toMatchObject({code: 2, stderr: expect.stringMatching(/is not in force.*\/hooks/)});
	await trustHooks();
	expect((await install()).stderr).toContain('It applies');

	const [worktree, bob] = [addWorktree(), await person('bob')];
	const reply = (await serve([], worktree)).ask('Make it', {answer: 'yes'});
	await (await bob.asked()).decide('reject');
	expect([(await reply).text, fs.existsSync(`${worktree}/made`)]).toEqual([
		expect.stringContaining('rejected by bob'),
		false,
	]);
});

test("a gate that was installed in a linked worktree holds for Codex's own command there", async () => {
	const {install, trustHooks, addWorktree, start} = await startProject('codex');
	const worktree = addWorktree();
	await install([...gate, '--within', '1s'], worktree);
	await trustHooks();
	const child = start(['codex', 'exec', '-C', worktree, 'Make it']);
	child.stdin.end();
	expect(await text(child.stdout)).toContain('time ran out');
});

test('with hooks off in Codex, --install exits 1', async () => {
	const {install, home} = await startProject('codex');
	fs.appendFileSync(`${home}/.codex/config.toml`, '\n[features]\nhooks = false\n');
	expect(await install()).toMatchObject({
		code: 1,
		stderr: expect.stringContaining('NOT IN FORCE: Codex does not load'),
	});
});

test('a setting that has Claude ignore the whole file is exit 1, and one that it only skips is not', async () => {
	const {install, tryServe, run, folder} = await startProject('claude');
	const change = more =>
		fs.writeFileSync(`${folder}/${settingsFiles.claude}`, JSON.stringify({...settingsIn(folder), ...more}));
	const attempt = async () => (await run('claude', 'Make it', ['--allowedTools', 'Bash'])).stdout;
	const flags = [...gate, '--within', '1s'];
	await install(flags);
	change({permissions: {allow: ['Bash(('], deny: [1]}});
	expect([(await install(flags)).code, await attempt()]).toEqual([0, expect.stringContaining('time ran out')]);

	change({cleanupPeriodDays: '20'});
	const stderr = expect.stringMatching(/not in force.*cleanupPeriodDays/i);
	expect([await install(flags), await tryServe()]).toMatchObject([
		{code: 1, stderr},
		{code: 2, stderr},
	]);
	await attempt();
	expect(fs.existsSync(`${folder}/made`)).toBe(true);
});

test.each(['claude', 'codex'])(
	"neither a gate nor a hook for prompts answers in the place of %s's approvers",
	async agent => {
		const {install, serve, trustHooks, person, folder} = await startProject(agent);
		await install([...gate, '--prompts']);
		if (agent === 'codex') await trustHooks();
		const [bob, carol] = [await person('bob'), await person('carol')];
		const reply = (await serve(['--approvers', 'carol'])).ask('Make it');
		await (await bob.asked()).decide('approve');
		await (await carol.asked()).decide('reject');
		await reply;
		expect([bob.streams.length, fs.existsSync(`${folder}/made`)]).toEqual([1, false]);
	},
);

test.each(['claude', 'codex'])('a gate of the main checkout stops a command of %s in a task', async agent => {
	const {install, trustHooks, person, folder, env} = await startProject(agent);
	await install();
	if (agent === 'codex') await trustHooks();
	const bob = await person('bob');
	const {code, stdout} = await runCli(['run', '--task', 'Make it', agent], {cwd: folder, env});
	await (await bob.asked()).decide('reject');
	const ui = startConsole({args: ['run', agent], cwd: folder, env, cols: 200});
	await ui.waitFor('1 task');
	await command(ui, 'tasks');
	ui.press('end');
	await ui.waitFor('rejected by bob');
	expect([code, fs.existsSync(`${stdout.trim()}/made`)]).toEqual([0, false]);
});
