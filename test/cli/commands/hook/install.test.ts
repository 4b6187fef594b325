import {execFileSync} from 'node:child_process';
import {once} from 'node:events';
import fs from 'node:fs';
import {connect, createServer} from 'node:net';
import {userInfo} from 'node:os';
import path from 'node:path';
import {pipeline} from 'node:stream';
import {expect, test} from 'vitest';
import {findProgram} from '../../../../source/core/programs/find.js';
import {shellWord} from '../../../../source/core/programs/shell-word.js';
import {AgentService} from '../../../../source/library/index.js';
import {afterTest, temporaryFolder} from '../../../support/cleanup.js';
import {jsonLines} from '../../../support/cli.js';
import {answerIn, hookEvent, runEntry, settingsFiles, settingsIn} from '../../../support/hooks.js';
import {startServer} from '../../../support/nats.js';
import {reservePort} from '../../../support/ports.js';
import {cliPath, runCli} from '../../../support/pty.js';
import {temporaryFile} from '../../../support/secure-servers.js';
import {startTeam} from '../../../support/team.js';
import {startTeamServer} from '../../../support/team-server.js';

const program = [process.execPath, cliPath].map(shellWord).join(' ');
/** With no link to Node, and no coding agent. */
const PATH = '/nowhere';
const orBlock = ` || /bin/sh -c 'echo "This gate could not run. If Node or agent-console has moved, a person must install it again." >&2; exit 2'`;
const gateBash = ['--gate', 'Bash', '--from', 'alice'];

async function startProject() {
	const team = await startTeam();
	const folder = temporaryFolder();
	const file = path.join(folder, settingsFiles.claude);
	const hook = (args, {agent = 'claude', env = {}, cwd = folder} = {}) =>
		runCli(['hook', agent, ...args], {cwd, env: {...team.env, PATH, NATS_URL: team.server.url, ...env}});
	return {
		...team,
		folder,
		file,
		hook,
		install: (args = gateBash, options = {}) => hook(['--install', ...args], options),
		command: () => settingsIn(folder).hooks.PreToolUse.at(-1).hooks[0].command,
		write(content: string | Buffer) {
			fs.mkdirSync(path.dirname(file), {recursive: true});
			fs.writeFileSync(file, content);
		},
	};
}

/** People's settings hold these entries. A change that fails this test needs a new entry version, and must pass it too. */
const firstFormat = (url: string, keys: string, ending = ' || exit 2') => {
	const rest = `--within 1h --trusted-keys ${keys} --server ${url} --no-context`;
	const gate = `--gate 'Bash|mcp__prod__.*' --only 'git push' --from alice --from bob --need 1 --for alice`;
	const command = flags => `${program} hook claude --entry-version 1 ${flags} ${rest}`;
	return {
		hooks: {
			PreToolUse: [
				{
					matcher: 'Bash|mcp__prod__.*',
					hooks: [{type: 'command', command: command(gate) + ending, timeout: 3660, onFailure: 'block'}],
				},
			],
			PermissionRequest: [{hooks: [{type: 'command', command: command('--prompts --from alice'), timeout: 3660}]}],
		},
	};
};

test('--install writes entries of version 1, and prints them', async () => {
	const {install, folder, file, server, env} = await startProject();
	const who = ['--from', 'alice,bob', '--need', '1', '--for', 'ALICE'];
	const {code, stdout} = await install(['--gate', 'Bash|mcp__prod__.*', '--only', 'git push', ...who]);
	await install(['--prompts', '--from', 'alice']);
	const expected = firstFormat(server.url, env.AGENT_CONSOLE_TRUSTED_KEYS, orBlock);
	expected.hooks.PreToolUse[0].matcher += '|^Monitor$|^PowerShell$';
	expect([code, settingsIn(folder)]).toEqual([0, expected]);
	expect(stdout).toContain(`in ${file}`);
	expect(stdout).toContain(JSON.stringify(expected.hooks.PreToolUse[0], undefined, 2));
});

test('entries of version 1 still run, whatever NATS_URL says, and are still removed', async () => {
	const {write, hook, person, folder, server, env} = await startProject();
	const settings = firstFormat(server.url, env.AGENT_CONSOLE_TRUSTED_KEYS);
	const [gate, prompts] = Object.values(settings.hooks).map(([group]) => group.hooks[0].command);
	const [alice, bob] = [await person('alice'), await person('bob')];
	const elsewhere = {env: {NATS_URL: `127.0.0.1:${await reservePort()}`, NATS_CREDS: '/missing', NATS_CONTEXT: 'gone'}};
	const asked = runEntry(prompts, hookEvent('ls', {event: 'PermissionRequest'}), elsewhere);
	await (await alice.asked()).decide('approve');
	expect(answerIn(await asked)).toMatch(/^allow prompt/);
	expect(answerIn(await runEntry(gate, hookEvent('ls')))).toBeUndefined();
	const gated = runEntry(gate, hookEvent('git push'), elsewhere);
	await (await alice.asked(1)).decide('approve');
	await (await bob.asked()).decide('reject');
	expect(answerIn(await gated), "alice cannot pass her own agent's gate").toMatch(/^deny: .*rejected by bob/);

	write(JSON.stringify(settings).replaceAll(cliPath, '/where/it/was.js'));
	expect((await hook(['--uninstall'])).stdout).toMatch(/Removed the gate on Bash.*Removed the hook for prompts/s);
	expect(settingsIn(folder)).toEqual({});
});

test('other settings and hooks stay as they were, and only the same entry is replaced', async () => {
	const {write, install, hook, folder, file} = await startProject();
	const theirs = command => ({type: 'command', command});
	const PreToolUse = [{matcher: 'Bash', hooks: [theirs('lint'), theirs('other hook claude')]}, {hooks: []}];
	const settings = {env: {A: 'é'}, hooks: {Stop: [{hooks: [theirs('say done')]}], PreToolUse}, model: 'x'};
	const original = `${JSON.stringify(settings, undefined, '\t')}\n`.replaceAll('\n', '\r\n');
	write(`\ufeff${original}`);
	fs.chmodSync(file, 0o600);
	expect((await install()).stdout).toMatch(/^Added the gate on Bash/);
	expect((await install(['--gate', 'Edit|Write', '--from', 'alice'])).stdout).toMatch(/^Added/);
	expect((await install(['--gate', 'Bash', '--from', 'bob'])).stdout).toMatch(/^Replaced.*bob.*It was: .*alice/s);
	const groups = settingsIn(folder).hooks.PreToolUse;
	expect(groups).toMatchObject([
		...PreToolUse,
		{matcher: 'Bash|Monitor|PowerShell'},
		{matcher: 'Edit|Write|MultiEdit|NotebookEdit'},
	]);

	await hook(['--uninstall', '--gate', 'Bash']);
	expect(settingsIn(folder).hooks.PreToolUse).toEqual([...PreToolUse, groups[3]]);
	await hook(['--uninstall']);
	expect([fs.readFileSync(file, 'utf8'), fs.statSync(file).mode & 0o777]).toEqual([original, 0o600]);
	expect(await hook(['--uninstall'])).toMatchObject({code: 0, stderr: expect.stringContaining('Nothing was removed')});
});

test('a blank file and a symbolic link are written through, and an invalid file is left alone', async () => {
	const {write, install, command, file} = await startProject();
	const invalid = [
		['{\n"token": "hunter2",\n}', 'not valid JSON at line 3'],
		['hunter2', 'not valid JSON'],
		['[]', 'not a JSON object'],
		['{"hooks": []}', '"hooks" is not an object'],
		['{"hooks": {"PreToolUse": {}}}', '"hooks.PreToolUse" is not a list'],
		['{"hooks": {}, "hooks": {}}', 'gives a setting twice'],
	];
	for (const [content, cause] of invalid) {
		write(content);
		const {code, stderr} = await install();
		expect([code, stderr, fs.readFileSync(file, 'utf8')]).toEqual([2, expect.stringContaining(cause), content]);
		expect(stderr).not.toContain('hunter2');
	}

	for (const bytes of [Buffer.from('{"a": "Büro"}', 'latin1'), Buffer.from('\ufeff{}', 'utf16le')]) {
		write(bytes);
		expect([(await install()).stderr, fs.readFileSync(file)]).toEqual([
			expect.stringContaining('not saved as UTF-8'),
			bytes,
		]);
	}

	const target = temporaryFile(' \n');
	fs.rmSync(file);
	fs.symlinkSync(target, file);
	await install();
	expect(fs.lstatSync(file).isSymbolicLink()).toBe(true);
	expect(JSON.parse(fs.readFileSync(target, 'utf8')).hooks.PreToolUse[0].hooks[0].command).toBe(command());
});

test('relative paths with spaces and quotes reach the hook whole, from any folder', async () => {
	const {install, person, env} = await startProject();
	const root = path.join(temporaryFolder(), `it's "a" $HOME \\ \`b\``);
	const cwd = path.join(root, 'my app');
	fs.mkdirSync(cwd, {recursive: true});
	fs.copyFileSync(env.AGENT_CONSOLE_TRUSTED_KEYS, path.join(root, 'the keys'));
	const paths = ['--trusted-keys', '../the keys', '--receipts', '../the receipts'];
	expect((await install([...gateBash, ...paths, "--only=-m\\s'\\\\"], {cwd})).code).toBe(0);
	const alice = await person('alice');
	const gated = runEntry(settingsIn(cwd).hooks.PreToolUse[0].hooks[0].command, hookEvent("git commit -m '\\'"));
	await (await alice.asked()).decide('approve');
	expect(answerIn(await gated)).toBeUndefined();
	expect(fs.readdirSync(path.join(root, 'the receipts'))).toHaveLength(1);
});

test('nothing is written unless the flags, the key list, the people and the server are right', async () => {
	const {install, folder, keys, env} = await startProject();
	fs.copyFileSync(env.AGENT_CONSOLE_TRUSTED_KEYS, path.join(folder, 'keys'));
	fs.copyFileSync(keys.bob.nkey, path.join(folder, 'bob.nk'));
	const cases = [
		[2, '--install needs --gate', ['--from', 'alice']],
		[2, 'Did you mean Bash?', ['--gate', 'bash', '--from', 'alice']],
		[2, 'Did you mean `--only`?', [...gateBash, '--onyl', 'x']],
		[2, 'no key is trusted as "zed"', ['--prompts', '--from', 'zed']],
		[2, 'Line 1 of', [...gateBash, '--trusted-keys', temporaryFile('alice UBROKEN')]],
		[2, "keys is inside the agent's folder", [...gateBash, '--trusted-keys', 'keys']],
		[2, "bob.nk is inside the agent's folder", [...gateBash, '--nkey', 'bob.nk']],
		[3, '127.0.0.1', [...gateBash, '-s', `127.0.0.1:${await reservePort()}`]],
	] as const;
	for (const [code, cause, args] of cases)
		expect(await install([...args])).toEqual({code, stdout: '', stderr: expect.stringContaining(cause)});
	expect(fs.readdirSync(folder).sort()).toEqual(['bob.nk', 'keys']);
});

test('a gate that names several people learns whose agent it is from the key or the account, or asks', async () => {
	const {install, command, keys} = await startProject();
	const list = `one ${keys.alice.user}\ntwo ${keys.bob.user}\n@prod 1 of one two\n`;
	const gate = text => ['--gate', 'Bash', '--from', '@prod', '--trusted-keys', temporaryFile(text)];
	expect(await install(gate(list))).toMatchObject({code: 2, stderr: expect.stringContaining('Add: --for')});
	await install(gate(list), {env: {NATS_NKEY: keys.bob.nkey}});
	expect(command()).toMatch(new RegExp(`--from @prod --for two .*--nkey ${keys.bob.nkey}`));
	await install(gate(`${list}${userInfo().username} -\n`));
	expect(command()).toContain(`--for ${userInfo().username} `);
});

test('no secret is written: a login is named by its file or its context', async () => {
	const {install, command, file} = await startProject();
	const {url} = await startServer('authorization { user: ci, password: hunter2 }');
	const literal = [
		[['-s', url, '--user', 'ci', '--password', 'hunter2']],
		[['-s', url.replace('://', '://ci:hunter2@')]],
		[['-s', url, '--user', 'hunter2']],
		[['--notify', 'curl https://example.com/hunter2']],
		[['--notify', 'curl -u me:hunter2 -d @- example.com/topic']],
		[[], {env: {NATS_URL: url, NATS_TOKEN: 'hunter2'}}],
	] as const;
	for (const [args, options] of literal) {
		const {code, stderr} = await install([...gateBash, ...args], options);
		expect([code, stderr]).toEqual([2, expect.stringContaining('would be written into the settings file')]);
		expect(stderr).not.toContain('hunter2');
	}

	expect(fs.existsSync(file)).toBe(false);
	const password = `file://${temporaryFile('hunter2\n')}`;
	await install([...gateBash, '-s', url, '--user', 'ci', '--password', password]);
	expect(command()).toContain(`--password ${password}`);

	const XDG_CONFIG_HOME = temporaryFolder();
	const context = path.join(XDG_CONFIG_HOME, 'nats/context/prod.json');
	fs.mkdirSync(path.dirname(context), {recursive: true});
	fs.writeFileSync(context, JSON.stringify({url, user: 'ci', password: 'hunter2'}));
	fs.writeFileSync(path.join(XDG_CONFIG_HOME, 'nats/context.txt'), 'prod');
	await install([...gateBash, '--within', '1s'], {env: {XDG_CONFIG_HOME, NATS_URL: undefined}});
	expect(command()).toContain(`--context ${context}`);
	expect(command()).not.toMatch(/hunter2|--server/);
	expect(answerIn(await runEntry(command(), hookEvent('ls')))).toMatch(/^deny: .*time ran out/);
});

test("--global changes the user's file, and a hook for Codex is never said to be in force", async () => {
	const {install, hook, folder} = await startProject();
	const env = {HOME: temporaryFolder(), CODEX_HOME: temporaryFolder()};
	const codex = await install([...gateBash, '--global'], {agent: 'codex', env});
	expect(codex.stderr).toMatch(/NOT IN FORCE YET.*\/hooks/);
	await install([...gateBash, '--global'], {env});
	for (const file of [`${env.CODEX_HOME}/hooks.json`, `${env.HOME}/.claude/settings.json`])
		expect(fs.readFileSync(file, 'utf8')).toContain('"onFailure": "block"');
	expect((await hook(['--uninstall', '--global'], {env})).stdout).toContain('Removed');
	expect(fs.readdirSync(folder)).toEqual([]);
});

test('a login that may only ask people can install a gate and use it', async () => {
	const team = await startTeamServer();
	const cwd = temporaryFolder();
	const nc = await team.connect('bob');
	const bob = new AgentService({nc, identity: nc.identity, agent: 'human', owner: 'bob', name: 'laptop'});
	afterTest(() => bob.stop());
	await bob.onPrompt((_envelope, stream) => stream.decide('approve')).start();
	const args = ['hook', 'claude', '--install', '--gate', 'Bash', '--from', 'bob', '--within', '20s', ...team.as('ci')];
	expect((await runCli(args, {cwd, env: {...team.env, PATH}})).code).toBe(0);
	const {command} = settingsIn(cwd).hooks.PreToolUse[0].hooks[0];
	expect(answerIn(await runEntry(command, hookEvent('ls')))).toBeUndefined();
	expect(team.violations).toEqual([]);
});

test('an installed hook runs the script of --notify, from any folder', async () => {
	const {install, command, person, folder} = await startProject();
	const log = temporaryFile('');
	const script = temporaryFile(`cat >> '${log}'`, 'tell me.sh');
	await install([...gateBash, '--notify', `sh ${path.relative(folder, script)}`]);
	const alice = await person('alice');
	const gated = runEntry(command(), hookEvent('git push'));
	await (await alice.asked()).decide('reject');
	expect(answerIn(await gated)).toMatch(/^deny/);
	expect(jsonLines(fs.readFileSync(log, 'utf8'))).toMatchObject([
		{event: 'asked', text: expect.stringContaining('git push'), waitingFor: ['alice']},
		{event: 'ended', result: 'rejected'},
	]);
});

test('--install refuses a --notify script that the agent could change, or that cannot run', async () => {
	const {install, folder} = await startProject();
	fs.writeFileSync(path.join(folder, 'tell.sh'), '');
	const refused = (cause: string) => ({code: 2, stderr: expect.stringContaining(cause)});
	expect(await install([...gateBash, '--notify', 'sh tell.sh'])).toMatchObject(refused("inside the agent's folder"));
	expect(await install([...gateBash, '--notify', temporaryFile('')])).toMatchObject(refused('not executable'));
});

test.each([
	'{\n  "id": 12345678901234567891,\n  "ratio": 1.0,\n  "say": "\\" \\u0035",\n  "deny": ["a","b"]\n}\n',
	'{"hooks":{"PreToolUse":[{"hooks":[{"command":"lint"}]}]},"most":1e999}',
	'{ "hooks": { "Stop": [] } }',
	'{}\n',
])('every other character stays as it was written in %j', async original => {
	const {write, install, hook, file} = await startProject();
	write(original);
	expect((await install([...gateBash, '--prompts'])).code).toBe(0);
	await hook(['--uninstall']);
	expect(fs.readFileSync(file, 'utf8')).toBe(original);
});

test('an earlier gate gives way to one that covers more, and slashes around a pattern are pointed out', async () => {
	const {write, install, folder, server} = await startProject();
	write(JSON.stringify(firstFormat(server.url, '/keys')));
	const {stdout, stderr} = await install(['--gate', 'Bash|mcp__prod__.*', '--from', 'alice', '--only', '/git push/']);
	expect([stdout, stderr]).toEqual([expect.stringMatching(/^Replaced/), expect.stringContaining('those slashes too')]);
	expect(settingsIn(folder).hooks.PreToolUse).toMatchObject([{matcher: expect.stringContaining('Monitor')}]);
});

test('installs at the same time, and a save while they check the server, all survive', async () => {
	const {write, install, folder, server} = await startProject();
	const held = [];
	const slow = createServer(socket => held.push(socket)).listen(0, '127.0.0.1');
	afterTest(() => slow.close());
	await once(slow, 'listening');
	const flags = ['--from', 'alice', '-s', `127.0.0.1:${slow.address().port}`, '--timeout', '60s'];
	const installs = ['Bash', 'Edit', 'WebFetch'].map(tool => install(['--gate', tool, ...flags]));
	await expect.poll(() => held.length).toBe(3);
	write('{"permissions": {"deny": ["Bash(rm *)"]}}');
	for (const socket of held) pipeline(socket, connect(server.port, '127.0.0.1'), socket, () => {});
	expect((await Promise.all(installs)).map(({code}) => code)).toEqual([0, 0, 0]);
	expect(settingsIn(folder)).toMatchObject({permissions: {deny: ['Bash(rm *)']}, hooks: {PreToolUse: {length: 3}}});
});

/** A project that is a repository, with a subfolder and a linked worktree. */
async function startRepository() {
	const project = await startProject();
	const {folder} = project;
	const env = {PATH: temporaryFolder(), HOME: temporaryFolder()};
	fs.symlinkSync(findProgram('git', process.env), `${env.PATH}/git`);
	const git = (...args) => execFileSync('git', args, {cwd: folder, env, encoding: 'utf8', stdio: 'pipe'});
	const [sub, worktree] = [`${folder}/s[u]b`, `${temporaryFolder()}/linked`];
	git('init');
	git('-c', 'user.name=me', '-c', 'user.email=me@example.com', 'commit', '--allow-empty', '-m', 'first');
	git('worktree', 'add', worktree);
	fs.mkdirSync(sub);
	return {...project, git, sub, worktree, env};
}

test("a file that we create stays out of git, and hooks that the root's file turns off are exit 1", async () => {
	const {install, write, git, sub, file, env} = await startRepository();
	expect((await install(gateBash, {cwd: sub, env})).code).toBe(0);
	expect(git('status', '--porcelain')).toBe('');
	write('{"disableAllHooks": true}');
	const stderr = expect.stringContaining(`NOT IN FORCE: ${file} sets "disableAllHooks"`);
	expect(await install(gateBash, {cwd: sub, env})).toMatchObject({code: 1, stderr});
});

test("in a linked worktree, a hook for Codex goes into the main checkout's file", async () => {
	const {install, hook, folder, worktree, git, env} = await startRepository();
	const options = {agent: 'codex', cwd: worktree, env};
	expect((await install(gateBash, options)).stderr).toContain('a linked worktree that is made later');
	expect([fs.readdirSync(`${worktree}/.codex`), git('status', '--porcelain')]).toEqual([[], '']);
	fs.copyFileSync(`${folder}/.codex/hooks.json`, `${worktree}/.codex/hooks.json`);
	await hook(['--uninstall'], options);
	expect([settingsIn(folder, 'codex'), settingsIn(worktree, 'codex')]).toEqual([{}, {}]);
});

test("an entry names Node by a version manager's link, and says what to do when that is gone", async () => {
	const {hook, folder, env, server} = await startProject();
	const versions = temporaryFolder();
	const [real, link] = [`${versions}/22.1.0`, `${versions}/22`];
	fs.mkdirSync(`${real}/bin`, {recursive: true});
	fs.copyFileSync(process.execPath, `${real}/bin/node`, fs.constants.COPYFILE_FICLONE);
	fs.cpSync(path.dirname(cliPath), `${real}/lib`, {recursive: true});
	for (const each of [link, `${versions}/fnm_multishells`]) fs.symlinkSync(real, each);
	const install = `node ${link}/lib/cli.cjs hook claude --install ${gateBash.join(' ')} --only push -s ${server.url}`;
	await runEntry(install, '', {
		cwd: folder,
		env: {...env, HOME: versions, PATH: `${versions}/fnm_multishells/bin:${link}/bin`},
	});
	const {command} = settingsIn(folder).hooks.PreToolUse[0].hooks[0];

	fs.renameSync(real, `${versions}/22.1.1`);
	const remedy = expect.stringContaining('install it again');
	expect(await runEntry(command, hookEvent('ls'))).toMatchObject({code: 2, stderr: remedy});
	fs.rmSync(link);
	fs.symlinkSync(`${versions}/22.1.1`, link);
	expect(await runEntry(command, hookEvent('ls'))).toEqual({code: 0, stdout: '', stderr: ''});
	expect((await hook(['--uninstall'])).stdout).toContain('Removed');
});
