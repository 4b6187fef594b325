import {existsSync, mkdirSync, readFileSync, readlinkSync, statSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {temporaryFolder} from '../../support/cleanup.js';
import {startServer} from '../../support/nats.js';
import {runCli} from '../../support/pty.js';
import {startOperatorServer, temporaryFile} from '../../support/secure-servers.js';
import {startTeamServer} from '../../support/team-server.js';

function newMachine() {
	const home = temporaryFolder();
	const fileOf = name => `${home}/.config/nats/context/${name}.json`;
	return {
		fileOf,
		keyList: `${home}/.config/agent-console/trusted-keys`,
		whoami: (args = [], {env = {}, cwd = '/'} = {}) => runCli(['whoami', ...args], {env: {HOME: home, ...env}, cwd}),
		context: name => JSON.parse(readFileSync(fileOf(name), 'utf8')),
	};
}

test.concurrent('the flags that worked become the selected context, and the key list a link', async () => {
	const {server, keys, keysFile, as} = await startTeamServer();
	const {whoami, context, fileOf, keyList} = newMachine();
	const cwd = path.dirname(keys.alice.nkey);
	const relative = [
		'-s',
		server.url,
		'--nkey',
		'user.nk',
		'--trusted-keys',
		path.relative(cwd, keysFile),
		'--save',
		'team',
	];
	expect(await whoami([...relative, '--inbox-prefix', '_INBOX.bob'], {cwd})).toMatchObject({code: 3});
	expect([existsSync(fileOf('team')), existsSync(keyList)]).toEqual([false, false]);

	expect(await whoami(relative, {cwd, env: {NATS_TOKEN: 'unused'}})).toMatchObject({code: 0});
	expect(context('team')).toEqual({url: server.url, nkey: keys.alice.nkey, inbox_prefix: '_INBOX.alice'});
	expect(readlinkSync(keyList)).toBe(keysFile);
	expect(JSON.parse((await whoami(['--json'])).stdout)).toMatchObject({context: 'team', user: keys.alice.user});

	const second = await whoami([
		...as('bob'),
		'--inbox-prefix',
		'_INBOX.bob',
		'--trusted-keys',
		temporaryFile(''),
		'--save',
		'bob',
	]);
	expect(second.stderr).toMatch(/team stays selected.*left as it was/s);
	expect([readlinkSync(keyList), context('bob').nkey]).toEqual([keysFile, keys.bob.nkey]);
});

test.concurrent('another context by that name is changed only if --context names it, even if it is selected', async () => {
	const {url} = await startServer();
	const {whoami, context, fileOf} = newMachine();
	const before = {description: 'mine', url, inbox_prefix: '_OLD'};
	mkdirSync(path.dirname(fileOf('prod')), {recursive: true});
	writeFileSync(fileOf('prod'), JSON.stringify(before));
	const flags = ['-s', url, '--inbox-prefix', '_NEW', '--save', 'prod'];
	expect(await whoami(flags)).toMatchObject({code: 2, stderr: expect.stringContaining('--context prod')});
	writeFileSync(`${path.dirname(fileOf('prod'))}.txt`, 'prod');
	expect(await whoami(flags)).toMatchObject({code: 2, stdout: expect.stringMatching(/Context +prod/)});
	expect(context('prod')).toEqual(before);
	expect(await whoami([...flags, '--context', 'prod'])).toMatchObject({code: 0});
	expect(context('prod')).toEqual({...before, inbox_prefix: '_NEW'});
	for (const name of ['', '../x', 'a/b', 'a..b', 'x.json'])
		expect(await whoami(['-s', url, '--save', name])).toMatchObject({code: 2});
});

test.concurrent('a secret is copied only if it was given as itself', async () => {
	const {url, port} = await startServer('authorization {users: [{user: alice, password: hunter2}]}');
	const file = temporaryFile('hunter2\n');
	const cases = [
		[['-s', url, '--user', 'alice', '--password', 'file://file'], `file://${file}`],
		[['-s', url, '--user', 'alice', '--password', 'env://PW'], 'env://PW'],
		[['-s', `alice:hunter2@127.0.0.1:${port}`], 'hunter2'],
	];
	for (const [flags, password] of cases) {
		const {whoami, context, fileOf} = newMachine();
		const {stdout, stderr} = await whoami([...flags, '--save', 'a'], {cwd: path.dirname(file), env: {PW: 'hunter2'}});
		expect(context('a')).toEqual({url, user: 'alice', password});
		expect([stderr.includes('holds the password'), statSync(fileOf('a')).mode & 0o777]).toEqual([
			password === 'hunter2',
			0o600,
		]);
		expect(stdout + stderr).not.toContain('hunter2');
		expect(await whoami([], {env: {PW: 'hunter2'}})).toMatchObject({code: 0});
	}
});

test.concurrent('a seed in a variable is saved as an NKEY, and is not shown', async () => {
	const {server, keys} = await startTeamServer();
	const {whoami} = newMachine();
	const saved = await whoami(['-s', server.url, '--inbox-prefix', '_INBOX.ci', '--save', 'a'], {
		env: {NATS_SEED: keys.ci.seed},
	});
	expect([saved.stderr.includes('only you can read'), (saved.stdout + saved.stderr).includes(keys.ci.seed)]).toEqual([
		true,
		false,
	]);
	expect(JSON.parse((await whoami(['--json'])).stdout)).toMatchObject({user: keys.ci.user});
});

test.concurrent('a JWT and its seed are saved by path, from variables too', async () => {
	const {url, issue} = await startOperatorServer();
	const {jwt, nkey, seed, user} = await issue();
	const {whoami, fileOf} = newMachine();
	await whoami(['--save', 'a'], {env: {NATS_URL: url, NATS_JWT: temporaryFile(jwt), NATS_SEED: nkey}});
	expect(readFileSync(fileOf('a'), 'utf8')).not.toContain(seed);
	expect(JSON.parse((await whoami(['--json'])).stdout)).toMatchObject({context: 'a', login: 'jwt', user});
});
