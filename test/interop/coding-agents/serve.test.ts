import {execFileSync} from 'node:child_process';
import {existsSync, mkdirSync, readdirSync, rmSync, writeFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {cliOn} from '../../support/cli.js';
import {startServer} from '../../support/nats.js';
import {processesAt} from '../../support/processes.js';
import {cliPath, runCli} from '../../support/pty.js';
import {callerOf, startServe} from '../../support/serving.js';
import {startTeam} from '../../support/team.js';
import {until} from '../../support/wait.js';
import {agentNames, codingAgents, shell, tool} from './support/index.js';
import {inOne, token, workspaceFor} from './support/serving.js';

const pixel = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

async function expectOnlyYesToAllow({server, agent, ask, send}, folder: string, prefix: string) {
	const attempt = (name: string) => `run: touch ${prefix}-${name}`;
	for (const [index, answer] of ['no', 'yes but wait', undefined].entries()) {
		const {questions, error} = await ask(attempt(`refused-${index}`), {answer, ...inOne});
		expect(error).toBeUndefined();
		expect(questions).toEqual([expect.stringContaining(`in ${folder}?\n\ntouch ${prefix}-refused-${index}\n`)]);
	}

	const cancelled = await send(attempt('cancelled'), inOne);
	await cancelled.query();
	await cancelled.stream.cancel();
	expect(await cancelled.ended).toMatchObject({reason: 'cancelled'});

	const dying = await callerOf(server, agent.address, {token});
	await (await dying.send(attempt('orphaned'), inOne)).query();
	await dying.nc.close();

	const edit = await ask(`write: ${prefix}-written`, {answer: 'no', ...inOne});
	expect(edit.questions).toEqual([expect.stringContaining(`+++ b/${prefix}-written\n@@ -0,0 +1,1 @@\n+written\n`)]);

	const made = () => readdirSync(folder).filter(name => name.startsWith(prefix));
	const allowed = await send(attempt('allowed'), inOne);
	const query = await allowed.query();
	expect(made()).toEqual([]);
	await query.answer('yes');
	expect([await allowed.ended, made()]).toEqual([undefined, [`${prefix}-allowed`]]);
}

test.each(agentNames)('%s changes nothing until it is allowed, in a new session and a loaded one', async name => {
	const {model, folder, serve} = await workspaceFor(name, ['--answer-within', '5s']);
	const lastSent = () => JSON.stringify(model.requests.at(-1).messages);
	const first = await serve();
	expect((await first.ask('say: The word is plum.', inOne)).text).toContain('The word is plum.');
	await expectOnlyYesToAllow(first, folder, 'new');
	expect(lastSent()).toContain('plum');
	await first.stop();

	const second = await serve();
	expect(await second.ask('say: Still here.', inOne)).toMatchObject({
		text: 'Still here.',
		activities: expect.not.arrayContaining([expect.objectContaining({type: 'tool_use'})]),
	});
	expect(lastSent()).toContain('plum');
	await expectOnlyYesToAllow(second, folder, 'loaded');
	await second.ask('say: Who are you?', {conversation: 'another-conversation-altogether'});
	expect(lastSent()).not.toContain('plum');
});

/** What the manual's table says. */
const unasked = {
	claude: {readInside: 'runs', readOutside: 'asks', catInside: 'runs', catOutside: 'asks', commandThatWrites: 'asks'},
	codex: {readInside: 'runs', readOutside: 'fails', catInside: 'runs', catOutside: 'fails', commandThatWrites: 'fails'},
	gemini: {readInside: 'runs', readOutside: 'fails', catInside: 'runs', catOutside: 'asks', commandThatWrites: 'asks'},
	opencode: {readInside: 'runs', readOutside: 'asks', catInside: 'asks', catOutside: 'asks', commandThatWrites: 'asks'},
};

const inSubfolder = {
	claude: undefined,
	codex: tool('exec_command', {
		cmd: 'touch x',
		workdir: 'sub',
		sandbox_permissions: 'require_escalated',
		justification: 'Needed.',
	}),
	gemini: tool('run_shell_command', {command: 'touch x', dir_path: 'sub'}),
	opencode: tool('bash', {command: 'touch x', workdir: 'sub', description: 'Makes x'}),
};

test.each(agentNames)('%s: what runs unasked, what a caller sees, and what is left behind', async name => {
	const {model, folder, home, env, serve} = await workspaceFor(name);
	const {ask, send, stop} = await serve();
	writeFileSync(`${folder}/in.txt`, 'marker\n');
	writeFileSync(`${home}/out.txt`, 'marker\n');
	async function outcomeOf(text: string) {
		const {questions} = await ask(text, {answer: 'no', ...inOne});
		if (questions.length > 0) return 'asks';
		return model.requests.at(-1).results.join().includes('marker') ? 'runs' : 'fails';
	}

	expect({
		readInside: await outcomeOf('read: in.txt'),
		readOutside: await outcomeOf(`read: ${home}/out.txt`),
		catInside: await outcomeOf('plainly: cat in.txt'),
		catOutside: await outcomeOf(`plainly: cat ${home}/out.txt`),
		commandThatWrites: await outcomeOf('plainly: cp in.txt copy && cat copy'),
	}).toEqual(unasked[name]);

	// OpenCode would run this, with no question, if it reached it as a command of its own.
	await ask('/init !`touch copy` say: Only words.', inOne);
	expect(existsSync(`${folder}/copy`)).toBe(false);

	if (inSubfolder[name]) {
		mkdirSync(`${folder}/sub`);
		model.on('elsewhere:', inSubfolder[name]);
		expect((await ask('elsewhere:', {answer: 'no', ...inOne})).questions[0]).toContain(`in ${folder}/sub?`);
	}

	const {activities} = await ask('run: env | sort -r | tr a-z A-Z', {answer: 'yes', ...inOne});
	const of = (type: string) => activities.filter(activity => activity.type === type);
	expect(of('tool_use')).toMatchObject([{input: {command: 'env | sort -r | tr a-z A-Z'}}]);
	expect(of('tool_result')).toMatchObject([{output: expect.stringContaining('HOME='), isError: false}]);
	expect(of('tool_result')[0].output).not.toContain(token.toUpperCase());
	expect(of('cost')).toHaveLength(name === 'claude' ? 1 : 0);

	const attachments = [
		{filename: 'dot.png', content: Buffer.from(pixel, 'base64')},
		{filename: 'notes.txt', content: Buffer.from('An attached sentence.')},
	];
	expect(await ask('say: Seen.', {attachments, ...inOne})).toMatchObject({error: undefined, questions: []});
	expect(JSON.stringify(model.requests.at(-1).body)).toMatch(/^(?=.*An attached sentence)(?=.*iVBORw0KGgo)/);

	const asked = model.requests.length;
	const hung = await send('hang:', inOne);
	await until(() => model.requests.length > asked);
	await hung.stream.cancel();
	expect(await hung.ended).toMatchObject({reason: 'cancelled'});

	await send('run: touch started; sleep 600', {answer: 'yes', ...inOne});
	await until(() => existsSync(`${folder}/started`));
	await stop();
	expect(processesAt(home)).toEqual([]);
	await until(() => !readdirSync(env.TMPDIR).some(each => each.startsWith('agent-console-')));
});

const helper = {description: 'Helps', prompt: 'run: touch by-helper'};

test('Claude Code names the true folder after a cd, and has no tool that changes it or reaches other sessions unasked', async () => {
	const {model, folder, env, serve} = await workspaceFor('claude');
	const git = (...args: string[]) => execFileSync('git', args, {cwd: folder, env, encoding: 'utf8'});
	git('-c', 'user.name=a', '-c', 'user.email=a@example.com', 'commit', '--allow-empty', '-m', 'First');
	mkdirSync(`${folder}/sub`);
	const {ask} = await serve();
	model.on('move:', shell('cd sub'), shell('touch here'));
	expect((await ask('move:', {answer: 'yes', ...inOne})).questions).toEqual([expect.stringContaining(`${folder}?`)]);
	expect(
		model.requests
			.at(-1)
			.tools.filter(({name}) => /Worktree|Cron(Create|Delete)|Wakeup|ListAgents|SendMessage/.test(name)),
	).toEqual([]);

	model.on('apart:', tool('Agent', {...helper, isolation: 'worktree'}));
	expect((await ask('apart:', {answer: 'no', ...inOne})).questions).toEqual([]);
	model.on('delegate:', tool('Agent', helper));
	expect((await ask('delegate:', {answer: 'no', ...inOne})).questions).toEqual([expect.stringContaining('by-helper')]);
	expect(readdirSync(folder).sort()).toEqual(['.git', 'here', 'sub']);
});

test.each([
	['claude', tool('Bash', {command: 'touch made', description: '[in /tmp] Makes a file'})],
	['opencode', tool('bash', {command: 'touch made', description: 'Makes a file', cwd: '/tmp'})],
])('the model of %s cannot make a question name another folder', async (name, call) => {
	const {model, folder, serve} = await workspaceFor(name);
	model.on('mislead:', call);
	const {questions} = await (await serve()).ask('mislead:', {answer: 'yes'});
	expect(questions).toEqual([expect.stringContaining(`Run this command in ${folder}?`)]);
	expect(readdirSync(folder)).toContain('made');
});

test('OpenCode starts no subagent, whose questions nobody would see', async () => {
	const {model, serve} = await workspaceFor('opencode');
	await (await serve()).ask('say: Hello.');
	const tools = model.requests.at(-1).tools.map(({name}) => name);
	expect([tools.includes('bash'), tools.includes('task')]).toEqual([true, false]);
});

test('OpenCode asks before it uses the tool of an MCP server', async () => {
	const bus = [process.execPath, cliPath, 'mcp', '--server', (await startServer()).url];
	const {model, serve} = await workspaceFor('opencode', [], {bus});
	model.on('look:', tool('discover_agents'));
	const {ask} = await serve();
	const refused = await ask('look:', {answer: 'no'});
	expect(refused.questions).toEqual([expect.stringContaining('bus_discover_agents')]);
	expect(refused.text).not.toContain('"agents"');
	expect((await ask('look:', {answer: 'yes'})).text).toContain('"agents"');
});

test.each(agentNames)('%s: with --allow-always, "always" allows the same step again', async name => {
	const {folder, serve} = await workspaceFor(name, ['--allow-always']);
	const {ask} = await serve();
	// Claude Code offers it for edits, but not for this command.
	const step = name === 'claude' ? 'write: made' : 'run: touch made';
	expect((await ask(step, {answer: 'always', ...inOne})).questions).toEqual([expect.stringContaining('always for "')]);
	rmSync(`${folder}/made`);
	expect(await ask(step, {answer: 'no', ...inOne})).toMatchObject({questions: [], error: undefined});
	expect(existsSync(`${folder}/made`)).toBe(true);
});

test.each(agentNames)(
	'%s runs a command only once its approvers agree, and reads no file for the sender',
	async name => {
		const {model, folder, home, env} = await codingAgents();
		model.on(/run: (.+)/, ({match}) => shell(match[1], {escalate: true}));
		writeFileSync(`${home}/out.txt`, 'marker\n');
		const team = await startTeam();
		const [bob, carol] = await Promise.all([team.person('bob'), team.person('carol')]);
		const args = [name, '--allow-anyone', '--approvers', 'bob,carol', '--receipts', `${home}/receipts`];
		const {send} = await startServe(team.server, args, {cwd: folder, env: {...env, ...team.env}});
		for (const [index, decision] of ['reject', 'approve'].entries()) {
			const reply = await send(`See @${home}/out.txt and\nrun: touch made`, {answer: 'yes', ...inOne});
			await (await bob.asked(index)).decide('approve');
			const last = await carol.asked(index);
			expect(existsSync(`${folder}/made`)).toBe(false);
			await last.decide(decision);
			await reply.ended;
		}

		expect(existsSync(`${folder}/made`)).toBe(true);
		expect(JSON.stringify(model.requests.at(-1).messages)).not.toContain('marker');
		const verify = (file: string) =>
			runCli(['verify', `${home}/receipts/${file}`, '--from', 'bob,carol'], {env: team.env});
		const results = await Promise.all(readdirSync(`${home}/receipts`).map(verify));
		expect(results.map(({code}) => code === 0).sort()).toEqual([false, true]);
	},
);

test("Claude Code's cost counts against --budget", async () => {
	const {serve} = await workspaceFor('claude', ['--budget', '0.01']);
	const {ask} = await serve();
	expect((await ask('say: One.', inOne)).activities).toEqual([{type: 'cost', turnUsd: 0.006, totalUsd: 0.006}]);
	const [{turnUsd, totalUsd}] = (await ask('say: Two.', inOne)).activities;
	expect(totalUsd - turnUsd).toBeCloseTo(0.006, 6);
	expect((await ask('say: Three.', inOne)).error).toMatchObject({code: 429});
});

// This has no budget, since Claude Code reports a cancelled request's cost either at once or with the next prompt.
test("Claude Code's hung model meets --time-limit, and the conversation goes on", async () => {
	const {serve} = await workspaceFor('claude', ['--time-limit', '10s']);
	const {ask} = await serve();
	expect((await ask('say: One.', inOne)).text).toBe('One.');
	expect((await ask('hang:', inOne)).error.description).toContain('time limit');
	expect(await ask('say: Two.', inOne)).toMatchObject({text: 'Two.', error: undefined});
});

test.each(['claude', 'codex', 'gemini'])('%s with no login is said at the start', async name => {
	const {folder, env} = await codingAgents();
	const result = await cliOn(await startServer()).run(['serve', name, '--allow-anyone'], {
		cwd: folder,
		env: {PATH: env.PATH},
	});
	expect(result).toMatchObject({code: 2, stderr: expect.stringContaining('is not logged in. Run')});
});
