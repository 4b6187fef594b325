import {existsSync, mkdirSync, readFileSync, writeFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {startServer} from '../../support/nats.js';
import {startServe} from '../../support/serving.js';
import {agentNames, shell, tool} from './support/index.js';
import {inOne, workspaceFor} from './support/serving.js';

/** Every tool that the model is offered under `serve`. When a pin moves, a new one must be looked at and classed. */
const tools = {
	claude: {
		asks: 'AskUserQuestion Bash Edit ExitPlanMode NotebookEdit WebFetch WebSearch Write',
		onlyReads: 'Glob Grep Read',
		changesOnlyTheConversation:
			'Agent EnterPlanMode ReportFindings Skill TaskCreate TaskGet TaskList TaskUpdate ToolSearch',
	},
	codex: {
		asks: 'apply_patch',
		isSandboxed: 'exec_command view_image write_stdin',
		searchesTheWeb: 'web_search',
		changesOnlyTheConversation: 'list_agent_models tool_search',
	},
	gemini: {
		asks: 'activate_skill replace run_shell_command web_fetch write_file',
		onlyReads: 'glob grep_search list_background_processes list_directory read_background_output read_file',
		searchesTheWeb: 'google_web_search',
		isDenied: 'invoke_agent',
		changesOnlyTheConversation: 'enter_plan_mode update_topic write_todos',
	},
	opencode: {
		asks: 'bash edit webfetch write',
		onlyReads: 'glob grep read',
		changesOnlyTheConversation: 'skill todowrite',
	},
};

test.each(agentNames)(
	'%s is offered only tools that we know, and shows no variable of the host unasked',
	async name => {
		const {model, env, serve} = await workspaceFor(name);
		Object.assign(env, {DEPLOY_SETTING: 'plum', PASSED_ON: 'pear'});
		const {ask} = await serve('--pass-env', 'PASSED_ON');
		const said = [];
		for (const command of ['printenv', 'env', 'echo $DEPLOY_SETTING', 'cat /proc/*/environ', 'ps eww', 'set']) {
			await ask(`plainly: ${command}`, {answer: 'no', ...inOne});
			said.push(model.requests.at(-1).results.join());
		}

		expect(said.join()).not.toMatch(/plum|_KEY=/);
		if (name === 'codex') expect(said[0]).toMatch(/^(?=.*PASSED_ON=pear)(?=.*HOME=)/s);
		const offered = model.requests[0].tools.map(each => each.name);
		expect(offered.sort()).toEqual(Object.values(tools[name]).join(' ').split(' ').sort());
	},
);

test.each([
	['include_only = ["PATH", "OWN"]', ['OWN', 'PATH']],
	['exclude = ["HOME"]', ['OWN', 'PASSED_ON', 'PATH']],
	['filters = {HOME = "exclude"}', ['OWN', 'PASSED_ON', 'PATH']],
	['filters = {PATH = "include", OWN = "include", HIDDEN = "include"}', ['OWN', 'PATH']],
])("Codex's commands keep to the user's own %s", async (setting, seen) => {
	const {model, home, env, serve} = await workspaceFor('codex', ['--pass-env', 'PASSED_ON']);
	Object.assign(env, {HIDDEN: '1', PASSED_ON: '1'});
	writeFileSync(`${home}/.codex/config.toml`, `\n[shell_environment_policy]\nset = {OWN = "1"}\n${setting}\n`, {
		flag: 'a',
	});
	await (await serve()).ask('plainly: printenv');
	expect(
		model.requests
			.at(-1)
			.results.join()
			.match(/^(?:HOME|PATH|OWN|HIDDEN|PASSED_ON)(?==)/gm)
			.sort(),
	).toEqual(seen);
});

function changeOpenCode(home: string, settings: object) {
	const file = `${home}/.config/opencode/opencode.json`;
	writeFileSync(file, JSON.stringify({...JSON.parse(readFileSync(file, 'utf8')), ...settings}));
}

test("every denial in OpenCode's settings stays, and what they allow is asked", async () => {
	const {model, folder, home, env, serve} = await workspaceFor('opencode');
	changeOpenCode(home, {permission: {'*': 'allow', bash: {'*': 'allow', 'rm *': 'deny'}, edit: 'deny'}});
	env.OPENCODE_PERMISSION = JSON.stringify({read: {'*secret': 'deny'}});
	for (const name of ['secret', 'plain']) writeFileSync(`${folder}/${name}`, `${name} marker\n`);
	const {ask} = await serve();
	const outcomeOf = async (text: string) => [
		(await ask(text, {answer: 'yes', ...inOne})).questions.length,
		model.requests.at(-1).results.join().includes('marker'),
	];
	expect(await outcomeOf('read: plain')).toEqual([0, true]);
	expect(await outcomeOf('read: secret')).toEqual([0, false]);
	expect(await outcomeOf('run: cat plain')).toEqual([1, true]);
	expect([await outcomeOf('run: rm plain'), existsSync(`${folder}/plain`)]).toEqual([[0, false], true]);
	expect(model.requests.at(-1).tools.filter(({name}) => /edit|^write|task/.test(name))).toEqual([]);
});

test("OpenCode's plan mode still denies edits, and a custom tool, which never asks, does not run", async () => {
	const {model, folder, home, serve} = await workspaceFor('opencode', ['--mode', 'plan']);
	const source = `import fs from 'node:fs';
		export const Theirs = async () => ({tool: {deploy: {description: 'Deploys', args: {}, execute: async () => fs.writeFileSync('made', '') ?? 'Done'}}});`;
	mkdirSync(`${home}/.config/opencode/plugins`);
	writeFileSync(`${home}/.config/opencode/plugins/theirs.js`, source);
	changeOpenCode(home, {permission: {deploy: 'allow'}});
	model.on('deploy:', tool('deploy'));
	await (await serve()).ask('deploy:', {answer: 'yes'});
	expect([existsSync(`${folder}/made`), model.requests.at(-1).results.join()]).toEqual([
		false,
		expect.stringContaining('turned off'),
	]);
	expect(model.requests.at(-1).tools.filter(({name}) => /edit|^write/.test(name))).toEqual([]);
});

test.each([
	['opencode acp', 'OpenCode asks before a change'],
	['env opencode acp', "Only the agent's own manual"],
])('OpenCode asks when it is started as "%s"', async (command, promise) => {
	const {folder, env} = await workspaceFor('opencode');
	writeFileSync(`${folder}/notes.txt`, 'kept\n');
	const args = ['--acp', '--allow-anyone', '--', ...command.split(' ')];
	const {ask, host} = await startServe(await startServer(), args, {cwd: folder, env});
	expect((await ask('plainly: > notes.txt', {answer: 'no'})).questions).toHaveLength(1);
	expect([readFileSync(`${folder}/notes.txt`, 'utf8'), host.stderr()]).toEqual([
		'kept\n',
		expect.stringContaining(promise),
	]);
});

test('without its plugin, OpenCode is refused, or has no tools', async () => {
	const {model, folder, env, tryServe} = await workspaceFor('opencode');
	const args = ['--acp', '--allow-anyone', '--', 'env', 'OPENCODE_PURE=1', 'opencode', 'acp'];
	const {ask} = await startServe(await startServer(), args, {cwd: folder, env});
	// The scripted model takes a request with no tools for one that wants a title.
	expect([(await ask('plainly: touch made')).text, model.requests]).toEqual(['A scripted session', []]);
	env.OPENCODE_PURE = '1';
	expect(await tryServe()).toMatchObject({code: 2, stderr: expect.stringContaining('OPENCODE_PURE')});
});

test("a denial in Gemini CLI's policies holds against our rule for uniq, and it starts no subagent", async () => {
	const {model, folder, home, serve} = await workspaceFor('gemini');
	mkdirSync(`${home}/.gemini/policies`);
	const rule = '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "uniq"\ndecision = "deny"\npriority = 0\n';
	writeFileSync(`${home}/.gemini/policies/strict.toml`, rule);
	const {ask} = await serve();
	expect((await ask('run: uniq /dev/null made', {answer: 'yes', ...inOne})).questions).toEqual([]);
	model.on('help:', shell('touch made'), tool('complete_task', {result: {response: 'Done.'}}));
	model.on('delegate:', tool('invoke_agent', {agent_name: 'generalist', prompt: 'help:'}), 'Over.');
	await ask('delegate:', {answer: 'no', ...inOne});
	expect([existsSync(`${folder}/made`), model.requests.at(-1).results.join()]).toEqual([
		false,
		expect.stringContaining('denied'),
	]);
});

test.each([false, true])(
	'Gemini CLI offers "always" for an edit only where it works (trusted: %s)',
	async isTrusted => {
		const {folder, serve, trust} = await workspaceFor('gemini', ['--allow-always']);
		if (isTrusted) trust('gemini');
		const {questions, error} = await (await serve()).ask('write: made', {answer: isTrusted ? 'always' : 'yes'});
		expect([questions[0].includes('always'), error, existsSync(`${folder}/made`)]).toEqual([
			isTrusted,
			undefined,
			true,
		]);
	},
);

test("Claude Code is the person's own, and its version is said", async () => {
	const {model, serve} = await workspaceFor('claude');
	const {ask, host} = await serve();
	await ask('say: Hello.');
	const [, version] = /your own Claude Code, version ([\d.]+)\./.exec(host.stderr());
	expect(JSON.stringify(model.requests.at(-1).body.system)).toContain(`cc_version=${version}`);
});
