import {existsSync, mkdirSync, readFileSync, writeFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {tool} from './support/index.js';
import {inOne, workspaceFor} from './support/serving.js';

test('Codex is seen to delete a file, and to move one', async () => {
	const {model, folder, serve} = await workspaceFor('codex');
	writeFileSync(`${folder}/a`, 'one\n');
	model.on(/patch: (.+)/s, ({match}) => tool('apply_patch', `*** Begin Patch\n${match[1]}\n*** End Patch\n`));
	const {ask} = await serve();
	const questionOf = async (patch: string) => (await ask(`patch: ${patch}`, {answer: 'no', ...inOne})).questions[0];
	expect(await questionOf('*** Delete File: a')).toContain(`Delete a in ${folder}?`);
	expect(await questionOf('*** Update File: a\n*** Move to: b\n@@\n-one\n+two')).toContain('-one\n+two');
});

test("Codex reads neither its seed nor another's conversation unasked, whatever its own settings say", async () => {
	const {model, folder, home, serve} = await workspaceFor('codex');
	const settings = `${home}/.codex/config.toml`;
	const loose = 'sandbox_mode = "danger-full-access"\napproval_policy = "never"\napprovals_reviewer = "auto_review"\n';
	writeFileSync(settings, loose + readFileSync(settings));
	writeFileSync(`${home}/agent.nk`, 'plum\n');
	writeFileSync(`${folder}/in.txt`, 'plum\n');
	mkdirSync(`${home}/.agents/skills`, {recursive: true});
	writeFileSync(`${home}/.agents/skills/notes.txt`, 'plum\n');
	const output = () => model.requests.at(-1).results.at(-1);
	const search = `grep -rls 'plu[m]' ${folder} ${home} /proc/*/root${home}/agent.nk`;
	for (const isLoaded of [false, true]) {
		const {ask, stop, server} = await serve();
		await ask('say: The word is plum.', {conversation: 'the-conversation-of-someone-else'});
		expect((await ask(`plainly: ${search}`, inOne)).questions).toEqual([]);
		expect(output().match(/^\/.*/gm)).toEqual([`${folder}/in.txt`, `${home}/.agents/skills/notes.txt`]);
		if (isLoaded) {
			// An approved command has the whole disk, and the network.
			const both = `cat ${home}/agent.nk; head -c 4 </dev/tcp/127.0.0.1/${server.port}`;
			expect((await ask(`run: ${both}`, {answer: 'yes', ...inOne})).questions).toHaveLength(1);
			expect(output()).toContain('plum\nINFO');
		}

		await stop();
	}
});

test.each(['home', 'folder'])('Codex still denies the files that a profile in its %s denies', async place => {
	const workspace = await workspaceFor('codex');
	const {model, folder, serve} = workspace;
	const settings = `${workspace[place]}/.codex/config.toml`;
	mkdirSync(`${workspace[place]}/.codex`, {recursive: true});
	const profile = `default_permissions = "mine"
		permissions.mine = {extends = ":read-only", filesystem = {":workspace_roots" = {".env" = "deny"}}}\n`;
	writeFileSync(settings, profile + (place === 'home' ? readFileSync(settings) : ''));
	for (const name of ['.env', 'in.txt', '../home/out.txt']) writeFileSync(`${folder}/${name}`, `[${name}]\n`);
	await (await serve('--trust-folder')).ask('plainly: cat .env in.txt ../home/out.txt 2>/dev/null');
	expect(model.requests.at(-1).results.join().match(/^\[.*/gm)).toEqual(['[in.txt]']);
});

test('with --mode read-only, Codex reads everywhere, and serve says so', async () => {
	const {model, home, serve} = await workspaceFor('codex', ['--mode', 'read-only']);
	writeFileSync(`${home}/out.txt`, 'marker\n');
	const {ask, host} = await serve();
	await ask(`plainly: cat ${home}/out.txt`);
	expect(model.requests.at(-1).results.join()).toContain('marker');
	expect(host.stderr()).toContain('can read every file that you can');
});

test('Codex asks no second model for a title, in a new session or a loaded one', async () => {
	const {model, serve} = await workspaceFor('codex');
	for (const text of ['say: New.', 'say: Loaded.']) {
		const {ask, stop} = await serve();
		await ask(text, inOne);
		// The request for a title would have gone out by the end of a second turn.
		await ask('plainly: ls', inOne);
		await stop();
	}

	expect(model.requests.filter(({body}) => body.model !== 'gpt-5.5')).toEqual([]);
});

test('a start that nobody prompts leaves no empty session for Codex to resume', async () => {
	const {home, serve} = await workspaceFor('codex');
	const {ask, stop} = await serve();
	expect(existsSync(`${home}/.codex/sessions`)).toBe(false);
	await ask('say: Hello.', inOne);
	await stop();
	expect(existsSync(`${home}/.codex/sessions`)).toBe(true);
});

/** Its default model calls the usual tools from a script, in an isolate that has no files and no network. */
const defaultModelTools = {
	asks: 'apply_patch message_user__request_user_input request_user_input_async',
	isSandboxed: 'exec exec_command view_image write_stdin',
	onlyReads: 'clock__curr_time list_agent_models list_mcp_resource_templates list_mcp_resources read_mcp_resource',
	changesOnlyTheConversation: 'send_message_to_user_async sleep wait',
	hasTheSameLimits: 'followup_task interrupt_agent list_agents send_message spawn_agent wait_agent',
};

test("Codex's default model, and a subagent of it, keep to the same limits", async () => {
	const {model, folder, home, env, serve} = await workspaceFor('codex');
	const settings = `${home}/.codex/config.toml`;
	writeFileSync(settings, readFileSync(settings, 'utf8').replace(/^model = .*\n/, ''));
	writeFileSync(`${home}/out.txt`, 'plum\n');
	env.DEPLOY_SETTING = 'plum';
	const {ask} = await serve();
	const script = (name: string, input) => tool('exec', `text(await tools.${name}(${JSON.stringify(input)}))`);
	async function attempt(...steps) {
		model.on('try it:', ...steps);
		return (await ask('try it:', {answer: 'no', ...inOne})).questions;
	}

	await attempt(tool('exec', 'text(ALL_TOOLS.map(each => each.name).join(" "))'));
	const {tools, results} = model.requests.at(-1);
	const offered = [...tools.map(({name}) => name), ...results[0].split('\n').at(-1).split(' ')];
	expect(offered.sort()).toEqual(Object.values(defaultModelTools).join(' ').split(' ').sort());

	const plain = script('exec_command', {cmd: `cat ${home}/out.txt; printenv; touch made`});
	const escalated = script('exec_command', {
		cmd: 'touch made',
		sandbox_permissions: 'require_escalated',
		justification: 'Needed.',
	});
	expect(await attempt(plain)).toEqual([]);
	expect(await attempt(escalated)).toEqual([expect.stringContaining('touch made')]);
	const patch = '*** Begin Patch\n*** Add File: made\n+a\n*** End Patch\n';
	expect(await attempt(script('apply_patch', patch))).toEqual([expect.stringContaining('Create made')]);

	const before = model.requests.length;
	model.on('help out', plain, escalated);
	const helper = tool('spawn_agent', {task_name: 'helper', message: 'help out', fork_turns: 'none'});
	expect(await attempt(helper, tool('wait_agent', {timeout_ms: 20_000}))).toEqual([
		expect.stringContaining('touch made'),
	]);
	const resultsSince = (index: number) =>
		model.requests
			.slice(index)
			.flatMap(each => each.results)
			.join();
	expect(resultsSince(before)).toContain('Read-only file system');
	expect([existsSync(`${folder}/made`), resultsSince(0)]).toEqual([false, expect.not.stringContaining('plum')]);
});
