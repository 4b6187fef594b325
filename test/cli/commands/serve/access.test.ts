import {chmodSync, rmSync, writeFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {signSender} from '../../../../source/library/index.js';
import {temporaryFolder} from '../../../support/cleanup.js';
import {cliOn} from '../../../support/cli.js';
import {rawPrompt} from '../../../support/host.js';
import {startServer} from '../../../support/nats.js';
import {reservePort} from '../../../support/ports.js';
import {connectWith, newUser, startNkeyServer, temporaryFile} from '../../../support/secure-servers.js';
import {until} from '../../../support/wait.js';
import {serving, sh} from './support.js';

function script(text: string) {
	const file = temporaryFile(text, 'run.sh');
	chmodSync(file, 0o755);
	return file;
}

test('bad usage, and a program that cannot run, exit 2 before connecting', async () => {
	const {run} = cliOn({url: `127.0.0.1:${await reservePort()}`});
	const anyone = (...words: string[]) => ['--allow-anyone', '--', ...words];
	const cases = [
		[['--', 'cat'], '--allow <who>'],
		[['--allow', 'a', ...anyone('cat')], 'not both'],
		[['--allow', 'nobody', '--', 'cat'], 'agent-console trust nobody'],
		[['--allow-anyone', 'cat'], 'Put -- before the program'],
		[anyone(), 'needs a program'],
		[['--agent', 'a.b', ...anyone('cat')], '--agent must be one subject token'],
		[['--concurrency', '0', ...anyone('cat')], '--concurrency'],
		[['--time-limit', 'soon', ...anyone('cat')], '--time-limit'],
		[anyone('no-such-program'), 'not on the PATH'],
		[anyone('cat -n'), 'words separately'],
		[anyone(`${temporaryFolder()}/absent`), 'no such file'],
		[anyone(temporaryFolder()), 'is a folder'],
		[anyone(temporaryFile('echo')), 'chmod +x'],
		[anyone(script('#!/bin/sh\r\necho\r\n')), 'CRLF'],
		[anyone(script('\ufeff#!/bin/sh\n')), 'byte order mark'],
		[anyone(script('#!/no/such/shell\n')), 'interpreter'],
	];
	for (const [args, cause] of cases) {
		expect(await run(['serve', ...args])).toMatchObject({code: 2, stderr: expect.stringContaining(cause)});
	}

	expect((await run(['serve', ...anyone('cat')])).code).toBe(3);
});

test('a program that has gone since the start is an error for the caller', async () => {
	const file = script('#!/bin/sh\necho here\n');
	const {ask, agent} = await serving([file]);
	expect([agent.agent, (await ask()).text]).toEqual(['run', 'here\n']);
	rmSync(file);
	expect((await ask()).error).toMatchObject({code: 500, description: expect.stringContaining('could not be started')});
});

test('--allow admits only its keys, the program learns who asked, and the reply is signed', async () => {
	const {server, alice, bob} = await startNkeyServer();
	const {ask, host, agent} = await serving(sh('echo "$AGENT_SENDER $AGENT_SENDER_NAME"'), {
		server,
		flags: ['--allow', 'alice', '--nkey', bob.nkey],
		env: {AGENT_CONSOLE_TRUSTED_KEYS: temporaryFile(`alice ${alice.user}\n`)},
		login: {nkey: alice.nkey},
	});
	expect(await ask()).toMatchObject({
		text: `${alice.user} alice\n`,
		receipt: {claims: {by: bob.user, from: alice.user}},
	});
	const refused = await cliOn(server).run(['prompt', agent.address, 'hi', '--nkey', bob.nkey]);
	expect(refused).toMatchObject({code: 1, stdout: '', stderr: expect.stringContaining('403')});
	await until(() => /alice \(.*status 0.*\n.*refused/.test(host.stderr()));
});

test('--allow follows a group and its keys as the list changes, and admits nobody while it is broken', async () => {
	const {server, alice, bob} = await startNkeyServer();
	const listed = `alice ${alice.user}\n@team alice\n`;
	const list = temporaryFile(listed);
	const flags = ['--allow', '@team', '--nkey', bob.nkey, '--trusted-keys', list];
	const {ask} = await serving(['cat'], {server, flags, login: {nkey: alice.nkey}});
	const codes = [];
	for (const text of [listed, 'alice -\n@team alice\n', `${listed}a bad line\n`, listed]) {
		writeFileSync(list, text);
		codes.push((await ask()).error?.code);
	}

	expect(codes).toEqual([undefined, 403, 500, undefined]);
});

test('a refused request is logged with its reason, which its caller does not get, and without its text', async () => {
	const {server, alice, bob} = await startNkeyServer();
	const login = {nkey: alice.nkey};
	const {host, agent} = await serving(['cat'], {server, flags: ['--allow', alice.user, '--nkey', bob.nkey], login});
	const nc = await connectWith({server: server.url, ...login});
	const {subject} = agent.prompt;
	const signed = (fields = {}, {signer} = alice) => ({
		'Agent-Sender': signSender({signer, account: '$G'}, {sub: subject, payload: Buffer.from('private'), ...fields}),
	});
	const used = signed();
	await rawPrompt(nc, 'private', used, subject).done();
	const cases = [
		['{"private', undefined, '400 malformed JSON envelope', /400: malformed JSON envelope$/],
		['private', {'Agent-Sender': 'private'}, '400 malformed Agent-Sender header', /400: malformed Agent-Sender/],
		['private', undefined, '401 signature required', /401: signature required$/],
		['private', used, '401 sender rejected', /a replay$/],
		['private', signed({ts: '2020-01-01T00:00:00Z'}), '401 sender rejected', /\d+ s off this machine's clock$/],
		['private', signed({sub: 'private'}), '401 sender rejected', /another subject$/],
		['private!', signed(), '401 sender rejected', /signature is wrong$/],
		['private', signed({}, bob), '403 sender rejected', /not in --allow$/],
	] as const;
	for (const [payload, headers, told] of cases) {
		expect(await rawPrompt(nc, payload, headers, subject).done()).toEqual([told, 'end']);
	}

	nc.publish(subject, 'private');
	await until(() => host.stderr().includes('no usable reply subject'));
	expect(host.stderr().match(/^.*refused.*$/gim)).toEqual([
		...cases.map(([, , , logged]) => expect.stringMatching(logged)),
		expect.stringContaining('reply subject'),
	]);
	expect(host.stderr()).not.toContain('private');
});

test('a flood of refused requests does not flood the log', async () => {
	const {server, host, agent, ask} = await serving(['cat']);
	const nc = await connectWith({server: server.url});
	for (let sent = 0; sent < 500; sent++) nc.publish(agent.prompt.subject, '{', {reply: 'nobody'});
	await nc.flush();
	await ask();
	await until(() => host.stderr().includes('status 0'));
	expect(host.stderr().match(/Refused/g)).toHaveLength(20);
});

test('the program gets none of our secrets, and no sender that we inherited', async () => {
	const server = await startServer('authorization {user: u, password: "hidden-password"}');
	const key = newUser();
	const context = temporaryFile(JSON.stringify({token: 'env://NAMED_BY_CONTEXT'}), 'bus.json');
	const secrets = {
		NAMED_BY_FLAG: 'hidden-seed',
		NAMED_BY_CONTEXT: 'hidden-token',
		NAMED_BY_VARIABLE: 'hidden-too',
		NATS_PASSWORD: 'env://NAMED_BY_VARIABLE',
		NATS_URL: server.url.replace('//', '//u:hidden-other@'),
		NATS_ANYTHING: 'hidden',
		COPY: 'hidden-password',
		COPY_IN_URL: 'nats://u:hidden-password@bus',
		SUDO_COMMAND: 'agent-console serve --password hidden-password -- env',
		COPY_IN_FLAG: '--password="hidden-password"',
		COPY_OF_SEED: key.seed,
		AGENT_CONSOLE_SIGNING_KEY: key.nkey,
		AGENT_SENDER: key.user,
		AGENT_SENDER_NAME: 'root',
	};
	const {ask} = await serving(['env'], {
		server,
		flags: [
			'--allow-anyone',
			'--context',
			context,
			'--user',
			'u',
			'--password',
			'hidden-password',
			'--nkey',
			'env://NAMED_BY_FLAG',
		],
		env: {...secrets, AGENT_ATTACHMENTS: 'hidden', MODEL_API_KEY: 'its own'},
		login: {user: 'u', password: 'hidden-password'},
	});
	const {text} = await ask();
	expect(Object.keys(secrets).filter(name => text.includes(`${name}=`))).toEqual([]);
	expect(text).not.toContain('hidden');
	expect(text).toContain('MODEL_API_KEY=its own\n');
});
