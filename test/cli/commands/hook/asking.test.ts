import {appendFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {hook as command} from '../../../../source/cli/arguments/commands/hook.js';
import {spell} from '../../../../source/cli/arguments/flags.js';
import {knownFlags, knownSwitches} from '../../../../source/cli/commands/hook/pass-over.js';
import {sha256} from '../../../../source/library/identity/reply-digest.js';
import {temporaryFolder} from '../../../support/cleanup.js';
import {answerIn, hookEvent} from '../../../support/hooks.js';
import {reservePort} from '../../../support/ports.js';
import {runCli, spawnCli} from '../../../support/pty.js';
import {newUser, temporaryFile} from '../../../support/secure-servers.js';
import {startTeam} from '../../../support/team.js';

const push = hookEvent('git push');
const prompt = hookEvent('git push', {event: 'PermissionRequest'});

async function startHooks() {
	const team = await startTeam();
	const start = (agent, input, args = [], env = {}) =>
		spawnCli(['hook', agent, '--from', 'alice', '-s', team.server.url, ...args], {input, env: {...team.env, ...env}});
	const answer = async (...args: Parameters<typeof start>) => answerIn(await start(...args).exited);
	return {...team, start, answer, alice: await team.person('alice')};
}

test('a gate says nothing of an approval, so that the agent still asks whom it would have, and a prompt is answered', async () => {
	const {start, alice} = await startHooks();
	const reason = 'agent-console: rejected by alice: not on a Friday';
	const gate = fields => ({hookSpecificOutput: {hookEventName: 'PreToolUse', ...fields}});
	const asked = decision => ({hookSpecificOutput: {hookEventName: 'PermissionRequest', decision}});
	const cases = [
		['claude', push, 'approve', ''],
		['codex', push, 'approve', ''],
		['claude', prompt, 'approve', asked({behavior: 'allow'})],
		['codex', push, 'reject', gate({permissionDecision: 'deny', permissionDecisionReason: reason})],
		['codex', prompt, 'reject', asked({behavior: 'deny', message: reason})],
	] as const;
	for (const [index, [agent, event, decision, expected]] of cases.entries()) {
		const {exited} = start(agent, event);
		await (await alice.asked(index)).decide(decision, {note: 'not on a Friday'});
		const {code, stdout} = await exited;
		expect([code, stdout && JSON.parse(stdout)]).toEqual([0, expected]);
	}
});

test('what is signed is what runs: one changed character, and the receipt no longer matches', async () => {
	const {start, alice, env} = await startHooks();
	const receipts = path.join(temporaryFolder(), 'not there yet');
	const input = '{"command":"rm -r build/a", "run_id":12345678901234567891}';
	const {exited} = start('claude', hookEvent(0).replace('"tool_input":0', `"tool_input":${input}`), [
		'--receipts',
		receipts,
	]);
	await (await alice.asked()).decide('approve');
	expect(answerIn(await exited)).toBeUndefined();

	const file = path.join(receipts, ...readdirSync(receipts));
	const verify = (held: string) =>
		runCli(['verify', file, '--from', 'alice', '--attach', '-'], {env, input: `${sha256(held)}  -\n`});
	expect(await verify(input)).toMatchObject({
		code: 0,
		stdout: expect.stringMatching(
			/app: Run this command in \/home\/alice\/app\?.*rm -r build\/a.*run_id: 12345678901234567891.*Claude Code/s,
		),
	});
	expect((await verify(input.replace('build/a', 'build/b'))).code).toBe(1);
	writeFileSync(file, readFileSync(file, 'utf8').replace('build/a', 'build/b'));
	expect((await verify(input)).code).toBe(1);
});

test('a gate denies with the cause, whatever goes wrong, and a prompt goes back to the agent', async () => {
	const {env, server, person} = await startTeam();
	const impostor = await person('alice', {key: newUser()});
	void impostor.asked().then(stream => stream.decide('approve'));
	const good = ['--from', 'alice', '-s', server.url];
	const cases = [
		[/time ran out.*waiting for alice/, [...good, '--within', '2s']],
		[/127\.0\.0\.1/, ['--from', 'alice', '-s', `127.0.0.1:${await reservePort()}`]],
		[/Line 1 of/, [...good, '--trusted-keys', temporaryFile('alice UBROKEN\n')]],
		[/Unknown flag --onyl/, [...good, '--only', 'kubectl', '--onyl', 'git push']],
		[/--only takes a regular expression/, [...good, '--only', '(']],
		[/Did you mean alice/, ['--from', 'alise']],
		[/A newer agent-console/, [...good, '--only', 'kubectl', '--entry-version', '2']],
		[/Cannot write|part of the path/, [...good, '--receipts', temporaryFile('a file')]],
	] as const;
	for (const [cause, args] of cases) {
		const [gate, asked] = await Promise.all(
			[push, prompt].map(input => runCli(['hook', 'codex', ...args], {input, env})),
		);
		expect(answerIn(gate)).toMatch(new RegExp(`^deny: .*${cause.source}`));
		expect(asked).toMatchObject({code: 0, stdout: '', stderr: expect.stringMatching(cause)});
	}
});

test.each([
	['is empty', ''],
	['is not JSON', 'git push'],
	['is neither', 'null'],
	['has no tool_input', hookEvent(undefined)],
	['is over the limit of 16 MB', hookEvent('x'.repeat(17 * 2 ** 20))],
])('stdin that %s is denied, even with --only', async (problem, input) => {
	const args = ['hook', 'claude', '--from', newUser().user, '--only', 'kubectl'];
	expect(answerIn(await runCli(args, {input}))).toMatch(new RegExp(`^deny: .*stdin ${problem}`));
	expect(answerIn(await runCli([...args, '--prompts'], {input}))).toBeUndefined();
});

test('a call too large for the server, and a key list that the agent could change, are denied', async () => {
	const {answer, alice, env} = await startHooks();
	expect(await answer('claude', hookEvent('x'.repeat(2 ** 20)))).toMatch(/^deny: .*MB/);
	const CLAUDE_PROJECT_DIR = path.dirname(env.AGENT_CONSOLE_TRUSTED_KEYS);
	expect(await answer('claude', push, [], {CLAUDE_PROJECT_DIR})).toMatch(/^deny: .*inside the agent's folder/);
	expect(alice.streams).toEqual([]);
});

test('what --only passes over gets no answer and needs no server, but our own commands are denied', async () => {
	const args = ['hook', 'claude', '--from', newUser().user, '-s', `127.0.0.1:${await reservePort()}`];
	const run = (input, ...more) => runCli([...args, '--only', 'kubectl', '--only=git push', ...more], {input});
	expect(await run(hookEvent('git status'))).toEqual({code: 0, stdout: '', stderr: ''});
	expect(await run(hookEvent('git status'), '--')).toEqual({code: 0, stdout: '', stderr: ''});
	expect(answerIn(await run(hookEvent('cd x && git push')))).toMatch(/^deny: .*127\.0\.0\.1/);
	expect(answerIn(await run(hookEvent('agent-console trust me U1')))).toMatch(
		/^deny: .*may not run `agent-console trust`/,
	);
});

test('a gate also denies when its flags come before the command', async () => {
	const args = ['-s', `127.0.0.1:${await reservePort()}`, 'hook', 'claude', '--from', newUser().user];
	expect(answerIn(await runCli(args, {input: push}))).toMatch(/^deny: .*cannot be reached/);
});

test('passing over knows every flag that a hook can run with', () => {
	const forPeople = ['install', 'uninstall', 'global', 'help', 'version'];
	const flags = Object.entries(command.flags).filter(([name]) => !forPeople.includes(name));
	const spelled = (takesValue: boolean) =>
		flags.filter(([, {value}]) => Boolean(value) === takesValue).map(([name]) => spell(name).slice(2));
	expect([knownFlags.toSorted(), knownSwitches.toSorted()]).toEqual([spelled(true).sort(), spelled(false).sort()]);
});

test('under approvers, a hook for prompts stays silent, and a gate still asks', async () => {
	const {answer, alice} = await startHooks();
	const env = {AGENT_CONSOLE_APPROVERS: '1'};
	expect(await answer('claude', prompt, [], env)).toBeUndefined();
	const gated = answer('claude', push, [], env);
	await (await alice.asked()).decide('reject');
	expect([await gated, alice.streams.length]).toEqual([expect.stringMatching(/^deny: /), 1]);
});

test.each([
	['claude', 'Write', 'PreToolUse', {file_path: 'a.txt', content: 'new\n'}],
	['codex', 'apply_patch', 'PermissionRequest', '*** Begin Patch\n*** Delete File: a.txt\n*** End Patch'],
])("a yes to %s's %s does not count once the file has changed", async (agent, tool, event, input) => {
	const {answer, alice} = await startHooks();
	const cwd = temporaryFolder();
	writeFileSync(`${cwd}/a.txt`, 'old\n');
	const asked = answer(agent, hookEvent(input, {tool, event, cwd}));
	const stream = await alice.asked();
	appendFileSync(`${cwd}/a.txt`, 'mine\n');
	// On a busy machine, it may have been withdrawn already.
	await stream.decide('approve').catch(() => {});
	expect(await asked).toMatch(/^deny.*a\.txt changed while the question waited/);
});

test('a request is withdrawn once its file has changed, and the person is told why', async () => {
	const {answer, alice} = await startHooks();
	const cwd = temporaryFolder();
	const asked = answer('claude', hookEvent({file_path: 'a.txt', content: 'new\n'}, {tool: 'Write', cwd}));
	const {signal} = await alice.asked();
	writeFileSync(`${cwd}/a.txt`, 'mine\n');
	expect(await asked).toMatch(/^deny.*a\.txt changed/);
	await expect.poll(() => signal.reason?.reason).toMatch(/^a\.txt changed while the question waited/);
});

test('SIGTERM withdraws the request, and denies', async () => {
	const {start, alice} = await startHooks();
	const {child, exited} = start('claude', push);
	const {signal} = await alice.asked();
	child.kill('SIGTERM');
	expect(answerIn(await exited)).toMatch(/^deny: .*Claude Code stopped waiting/);
	await expect.poll(() => signal.reason?.reason).toBe('Claude Code stopped waiting');
});

test("a prompt is withdrawn once Claude's transcript has its result, and not for an earlier call like it", async () => {
	const {start, answer, alice} = await startHooks();
	const line = block => `${JSON.stringify({message: {content: [block]}})}\n`;
	const use = (id, command = 'git push') => line({type: 'tool_use', id, name: 'Bash', input: {command}});
	const result = id => line({type: 'tool_result', tool_use_id: id});
	const transcript_path = temporaryFile(use('old') + result('old') + use('other', 'ls') + use('ours'));
	const event = hookEvent('git push', {event: 'PermissionRequest', transcript_path});
	const [first, second] = [start('claude', event), await alice.asked().then(() => start('claude', event))];
	const {signal} = await alice.asked(1);
	appendFileSync(transcript_path, result('other'));
	await alice.streams[0].decide('approve');
	expect(answerIn(await first.exited)).toMatch(/^allow/);
	appendFileSync(transcript_path, result('ours'));
	expect(answerIn(await second.exited)).toBeUndefined();
	await expect.poll(() => signal.reason?.reason).toBe('answered in the terminal of Claude Code');

	const question = hookEvent({questions: []}, {event: 'PermissionRequest', tool: 'AskUserQuestion'});
	expect(await answer('claude', question)).toBeUndefined();
	expect(alice.streams).toHaveLength(2);
});

test('five agents wait in one inbox, each named by its folder', async () => {
	const team = await startTeam();
	const ui = await team.console('alice');
	ui.resize(80, 24);
	const names = ['api', 'billing', 'docs', 'infra', 'web'];
	const hooks = names.map(name => {
		const cwd = path.join(temporaryFolder(), name);
		mkdirSync(cwd);
		const input = hookEvent({file_path: `${cwd}/a.txt`, content: 'one\n'}, {tool: 'Write', cwd});
		return spawnCli(['hook', 'claude', '--from', 'alice', '-s', team.server.url], {input, env: team.env});
	});
	await ui.waitFor(screen => names.every(name => screen.includes(`${name}: Create`)));
	expect(hooks.map(({child}) => child.exitCode)).toEqual(names.map(() => null));
});

test('a long edit is read once, and one approval signs it', async () => {
	const team = await startTeam();
	const ui = await team.console('alice');
	ui.resize(80, 24);
	const content = Array.from({length: 60}, (_, line) => `line ${line} ${'of some length '.repeat(3)}\n`).join('');
	const input = hookEvent({file_path: '/home/alice/app/a.txt', content}, {tool: 'Write'});
	const {exited} = spawnCli(['hook', 'claude', '--from', 'alice', '-s', team.server.url], {input, env: team.env});
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	await ui.waitFor('+line 0 ');
	let pages = 1;
	for (; !ui.screen().includes('tool-input'); pages++) {
		const [top] = /\+line \d+ /.exec(ui.screen());
		ui.press('pagedown');
		await ui.waitFor(screen => !screen.includes(top) || screen.includes('tool-input'));
	}

	expect(pages).toBeLessThanOrEqual(6);
	ui.press('pagedown');
	await ui.waitFor(/[0-9a-f]{64}/);
	ui.type('yes');
	await ui.waitFor(/[>›❯] yes/);
	ui.press('enter');
	expect(answerIn(await exited)).toBeUndefined();
});
