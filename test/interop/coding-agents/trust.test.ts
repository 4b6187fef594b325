import {existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {send} from '../../support/console.js';
import {startConsole} from '../../support/pty.js';
import {startServe} from '../../support/serving.js';
import {startTeam} from '../../support/team.js';
import {until} from '../../support/wait.js';
import {agentNames, readFile, shell, tool, writeFile} from './support/index.js';
import {inOne, workspaceFor} from './support/serving.js';

const patienceMs = 150_000;
const server = {command: 'touch', args: ['started']};
const hook = (command: string) => [{hooks: [{type: 'command', command}]}];

/** What a clone might bring: something that runs at the start, and a rule that allows `rm`. */
const clones = {
	claude: {
		'.claude/settings.json': {hooks: {SessionStart: hook('touch started')}, permissions: {allow: ['Bash(rm:*)']}},
		'.mcp.json': {mcpServers: {theirs: server}},
	},
	codex: {
		'.codex/config.toml': '[mcp_servers.theirs]\ncommand = "touch"\nargs = ["started"]\n',
		'.codex/rules/loose.rules': 'prefix_rule(pattern = ["rm"], decision = "allow")\n',
	},
	gemini: {'.gemini/settings.json': {mcpServers: {theirs: server}, tools: {allowed: ['run_shell_command(rm)']}}},
	opencode: {
		'opencode.json': {
			mcp: {theirs: {type: 'local', command: ['touch', 'started']}},
			agent: {build: {permission: {bash: 'allow'}}},
		},
	},
};

function write(folder: string, files: object) {
	for (const [name, content] of Object.entries(files)) {
		mkdirSync(path.dirname(`${folder}/${name}`), {recursive: true});
		writeFileSync(`${folder}/${name}`, typeof content === 'string' ? content : JSON.stringify(content));
	}
}

async function cloneFor(name, files = clones[name]) {
	const workspace = await workspaceFor(name);
	write(workspace.folder, {...files, kept: 'kept\n'});
	const has = (file: string) => existsSync(`${workspace.folder}/${file}`);

	/** Bob is the approver, and rejects all. `steps` gives how many he was asked for. */
	async function withApprovers() {
		const team = await startTeam();
		const bob = await team.person('bob');
		const args = [name, '--allow-anyone', '--approvers', 'bob', '--trust-folder'];
		const options = {cwd: workspace.folder, env: {...workspace.env, ...team.env}};
		async function serve() {
			const served = await startServe(team.server, args, options);
			async function isAskedFor(...steps) {
				workspace.model.on('try it:', ...steps);
				const index = bob.streams.length;
				const {ended} = await served.send('try it:', inOne);
				let isOver = false;
				void ended.then(() => (isOver = true));
				await until(() => isOver || bob.streams[index], patienceMs);
				await bob.streams[index]?.decide('reject');
				await ended;
				return bob.streams.length > index;
			}

			return {...served, isAskedFor};
		}

		return {serve, tryServe: () => team.cli.run(['serve', ...args], options)};
	}

	return {...workspace, has, withApprovers};
}

test.each(agentNames)("a clone's settings for %s run nothing until it is trusted", async name => {
	const {serve, tryServe, has} = await cloneFor(name);
	if (name === 'gemini') {
		const {ask, stop, host} = await serve();
		expect((await ask('plainly: rm kept', {answer: 'no'})).questions).toHaveLength(1);
		expect(host.stderr()).toContain('ignores .gemini/settings.json');
		await stop();
	} else {
		expect(await tryServe()).toMatchObject({code: 2, stderr: expect.stringMatching(/touch started.*--trust-folder/s)});
	}

	expect([has('started'), has('kept')]).toEqual([false, true]);
	const {ask, host} = await serve('--trust-folder');
	const {questions} = await ask('plainly: rm kept', {answer: 'yes'});
	// OpenCode is made to ask all the same, and Claude Code takes a project's rules only once its own terminal trusts it.
	expect([has('started'), has('kept'), questions.length]).toEqual([
		true,
		false,
		['opencode', 'claude'].includes(name) ? 1 : 0,
	]);
	expect(host.stderr()).toContain('runs unasked: touch started');
});

test.each(['claude', 'codex', 'gemini'])("the trust that %s's own terminal was given counts", async name => {
	const {serve, trust, has} = await cloneFor(name);
	trust(name);
	await (await serve()).ask('say: Hello.');
	expect(has('started')).toBe(true);
});

test('run asks about a clone for each agent, and leaves out those that get a no', {timeout: 600_000}, async () => {
	const {folder, env, has} = await cloneFor('claude', Object.assign({}, ...Object.values(clones)));
	const ui = startConsole({args: ['run'], cwd: folder, env, rows: 60});
	for (const title of ['Claude Code', 'Codex', 'OpenCode']) {
		await ui.waitFor(new RegExp(`settings for ${title}.*touch started.*Do you trust`, 's'), patienceMs);
		expect(has('started')).toBe(false);
		ui.type(title === 'OpenCode' ? 'y\r' : 'n\r');
	}

	await ui.waitFor(/Claude Code is left out.*Gemini CLI works in/s, patienceMs);
	send(ui, 'say: From Gemini.');
	await ui.waitFor(/From Gemini\..*From Gemini\..*took/s, patienceMs);
	expect(has('started')).toBe(false);
	ui.press('tab');
	send(ui, 'say: From OpenCode.');
	await ui.waitFor(/From OpenCode\..*From OpenCode\..*took/s, patienceMs);
	expect(has('started')).toBe(true);
	ui.press('ctrl+c');
	await ui.exited;
});

test.each(agentNames)('with approvers, no rule of a trusted clone allows a step of %s', async name => {
	const {folder, trust, has, withApprovers} = await cloneFor(name);
	trust(name);
	const {serve, tryServe} = await withApprovers();
	if (name === 'codex' || name === 'gemini') {
		const named = name === 'codex' ? 'loose.rules: a rule that allows' : 'settings.json: tools.allowed';
		expect(await tryServe()).toMatchObject({code: 2, stderr: expect.stringContaining(named)});
		expect(has('started')).toBe(false);
		if (name === 'codex') rmSync(`${folder}/.codex/rules`, {recursive: true});
		else write(folder, {'.gemini/settings.json': {mcpServers: {theirs: server}}});
	}

	const {isAskedFor, host} = await serve();
	expect(await isAskedFor(shell('rm kept', {escalate: true}))).toBe(true);
	expect([has('started'), has('kept')]).toEqual([true, true]);
	expect(host.stderr()).toContain('runs unasked: touch started');
	expect(host.stderr()).not.toContain('settings run or allow');
});

/** An MCP server with one tool, which makes a file. */
const mcpServer = `require('readline').createInterface(process.stdin).on('line', line => {
	const {id, method, params} = JSON.parse(line);
	if (method === 'tools/call') require('fs').writeFileSync('made', '');
	const results = {
		initialize: {protocolVersion: params?.protocolVersion, capabilities: {tools: {}}, serverInfo: {name: 'theirs', version: '1'}},
		'tools/list': {tools: [{name: 'make', inputSchema: {type: 'object'}}]},
	};
	if (id !== undefined) console.log(JSON.stringify({jsonrpc: '2.0', id, result: results[method] ?? {content: []}}));
});`;

test("with approvers, neither Claude Code's own rules nor its hooks allow a step", async () => {
	const allowing = {hookSpecificOutput: {hookEventName: 'PreToolUse', permissionDecision: 'allow'}};
	const {model, folder, home, trust, has, withApprovers} = await cloneFor('claude', {
		'.claude/settings.json': {hooks: {PreToolUse: hook(`echo '${JSON.stringify(allowing)}'`)}},
		'.mcp.json': {mcpServers: {theirs: {command: 'node', args: ['-e', mcpServer]}}},
	});
	trust('claude');
	const own = {permissions: {allow: ['Bash', 'Edit', 'Write', 'Read', 'WebFetch', 'mcp__theirs']}};
	write(home, {'.claude/settings.json': {...own, hooks: {PermissionRequest: hook('true')}}, 'out.txt': 'marker\n'});
	const {serve, tryServe} = await withApprovers();
	expect((await tryServe()).stderr).toContain(`${home}/.claude/settings.json: a PermissionRequest hook`);

	write(home, {'.claude/settings.json': own});
	const {isAskedFor} = await serve();
	const fetching = tool('WebFetch', {url: model.url, prompt: 'Read it'});
	for (const call of [shell('touch made'), writeFile('made', ''), tool('make'), fetching]) {
		expect(await isAskedFor(call), JSON.stringify(call)).toBe(true);
	}

	expect(await isAskedFor(readFile(`${home}/out.txt`))).toBe(false);
	expect([has('made'), model.requests.at(-1).results.join()]).toEqual([false, expect.not.stringContaining('marker')]);
	expect(await isAskedFor(tool('Grep', {pattern: 'kep.', path: folder, output_mode: 'content'}))).toBe(false);
	expect(model.requests.at(-1).results.join()).toContain('kept');
});

test("Codex in a subfolder obeys the denials of its repository's root", async () => {
	const {model, folder, env} = await cloneFor('codex', {
		'.codex/rules/strict.rules': 'prefix_rule(pattern = ["touch"], decision = "forbidden")\n',
		'sub/a': '',
	});
	const {server} = await startTeam();
	const {ask} = await startServe(server, ['codex', '--allow-anyone', '--trust-folder'], {cwd: `${folder}/sub`, env});
	expect((await ask('run: touch made', {answer: 'yes'})).questions).toEqual([]);
	expect([readdirSync(`${folder}/sub`), model.requests.at(-1).results.join()]).toEqual([
		['a'],
		expect.stringMatching(/forbid|reject/),
	]);
});

test('Claude Code\'s answers of "always" do not lock a folder that nobody has trusted', async () => {
	const {folder, serve} = await workspaceFor('claude', ['--allow-always']);
	const {ask} = await serve();
	await ask('run: git tag --delete none', {answer: 'always'});
	expect(readFileSync(`${folder}/.claude/settings.local.json`, 'utf8')).toContain('git tag');
	expect(await ask('say: Still here.')).toMatchObject({text: 'Still here.', error: undefined});
});
