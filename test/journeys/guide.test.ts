import {mkdirSync, readFileSync, symlinkSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {temporaryFolder} from '../support/cleanup.js';
import {send} from '../support/console.js';
import {codeBlocksOf} from '../support/manual.js';
import {reservePort} from '../support/ports.js';
import {cliPath, startConsole} from '../support/pty.js';
import {newUser} from '../support/secure-servers.js';
import {until} from '../support/wait.js';

test('the guide to approvals works as printed, on a port of its own', async () => {
	const port = await reservePort();
	const blocks = codeBlocksOf('approvals.md').map(block => block.replaceAll('4222', String(port)));
	const [trust, serve, join, host, confirm, byCommand, check, workflow, reload, ...untested] = blocks;
	expect(untested).toEqual([]);
	const [cwd, home] = [temporaryFolder(), temporaryFolder()];
	const program = (name, line) => writeFileSync(path.join(cwd, name), `#!/bin/sh\n${line}\n`, {mode: 0o755});
	mkdirSync(path.join(cwd, 'bin'));
	program('bin/agent-console', `exec "${process.execPath}" "${cliPath}" "$@"`);
	program('bin/nats-server', `exec "${process.env.AGENT_CONSOLE_NATS_SERVER}" "$@"`);
	program('deploy', 'echo deploying');
	const run = (script, env = {}) =>
		startConsole({
			command: ['/bin/sh', '-ec', script],
			cwd,
			cols: 140,
			env: {PATH: `${cwd}/bin:${process.env.PATH}`, HOME: home, ...env},
		});
	async function succeed(script) {
		const shell = run(script);
		expect((await shell.exited).exitCode, shell.screen()).toBe(0);
		return shell.screen();
	}

	await succeed(trust);
	const server = run(serve.replace(/^nats-server/m, 'exec $&'));
	await server.waitFor('Server is ready');
	await succeed(join);
	const alice = run(`exec ${host}`);
	async function decide(person, question, word) {
		await person.waitFor(/1 waiting.*\? ci +verified/s);
		person.press('ctrl+o');
		await person.waitFor(new RegExp(`┃ ${question}.*approve or reject`, 's'));
		send(person, word);
		await person.waitForGone('1 waiting');
	}

	const gate = run(confirm);
	await decide(alice, 'Deploy build 42', 'yes');
	const [inbox, approve] = byCommand.split('\n');
	const id = await until(async () => /^(\w{8}) {2}ci asks/.exec(await succeed(inbox))?.[1]);
	const approving = run(approve.replace('<id>', id));
	await approving.waitFor('(yes/no)');
	approving.type('yes\r');
	expect((await approving.exited).exitCode).toBe(0);
	expect([(await gate.exited).exitCode, gate.screen()]).toEqual([0, expect.stringContaining('approved by alice, bob')]);
	expect(await succeed(check)).toContain(`${id}  meets @prod · approved by alice, bob · ci asked  ┃ Deploy build 42?`);

	const people = [alice, run(`exec ${host.trim()} --context bob`)];
	const secrets = {NATS_URL: `127.0.0.1:${port}`, NATS_SEED: readFileSync(`${cwd}/ci.nk`, 'utf8')};
	const job = sha =>
		run(workflow.split('run: |\n')[1], {
			...secrets,
			HOME: temporaryFolder(),
			AGENT_CONSOLE_TRUSTED_KEYS: 'trusted-keys',
			GITHUB_SHA: sha,
			GITHUB_ACTOR: 'Alice',
		});
	const approved = job('abc');
	for (const person of people) await decide(person, 'Deploy abc', 'y');
	await approved.waitFor('deploying');

	mkdirSync(`${cwd}/node_modules`);
	symlinkSync(path.resolve(cliPath, '../..'), `${cwd}/node_modules/agent-console`);
	const node = source => {
		writeFileSync(`${cwd}/example.mjs`, source);
		return run(`"${process.execPath}" example.mjs`);
	};

	const [asking, judging] = codeBlocksOf('reference/approvals.md', 'js');
	await node(judging.replace('build 42', 'abc to production')).waitFor(/^approved/);
	const own = node(asking);
	for (const person of people) await decide(person, 'Restart the web servers', 'yes');
	await own.waitFor(/^approved/);
	expect((await own.exited).exitCode).toBe(0);

	const vetoed = job('def');
	await people[1].waitFor('1 waiting');
	await decide(alice, 'Deploy def', 'no');
	expect([(await vetoed.exited).exitCode, vetoed.raw().includes('deploying')]).toEqual([1, false]);
	await people[1].waitFor('cancelled');

	const carol = newUser();
	await succeed(`agent-console trust carol ${carol.user}\n${reload}`);
	await server.waitFor('Reloaded server configuration');
	await succeed(`agent-console whoami --nkey ${carol.nkey}`);
	expect(readFileSync(`${cwd}/trusted-keys`, 'utf8')).toContain(carol.user);
	expect(server.raw()).not.toContain('Violation');
});
