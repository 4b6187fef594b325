import {mkdirSync, readFileSync, symlinkSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {lookUpAddress, talk} from '../support/caller.js';
import {temporaryFolder} from '../support/cleanup.js';
import {send} from '../support/console.js';
import {host} from '../support/host.js';
import {reservePort} from '../support/ports.js';
import {cliPath, startConsole} from '../support/pty.js';
import {connectWith} from '../support/secure-servers.js';

test('the guide to approvals works as printed, on a port of its own', async () => {
	const port = await reservePort();
	const guide = readFileSync(new URL('../../docs/approvals.md', import.meta.url), 'utf8').replaceAll(
		':4222',
		`:${port}`,
	);
	const blocks = [...guide.matchAll(/^```(?:sh|yaml|js)\n(.*?)^```/gms)].map(([, text]) => text);
	const [keygen, configure, serve, trust, aliceHosts, bobHosts, confirm, verify, workflow, asking] = blocks;
	const cwd = temporaryFolder();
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
			env: {PATH: `${cwd}/bin:${process.env.PATH}`, ...env},
		});

	for (const script of [keygen, configure, trust]) expect((await run(script).exited).exitCode).toBe(0);
	const server = run(`exec ${serve}`);
	await server.waitFor('Server is ready');
	const people = [run(`exec ${aliceHosts}`), run(`exec ${bobHosts}`)];
	async function decide(person, question, word) {
		await person.waitFor(/1 waiting.*\? ci +verified/s);
		person.press('ctrl+o');
		await person.waitFor(new RegExp(`┃ ${question}.*approve or reject`, 's'));
		send(person, word);
		await person.waitForGone('1 waiting');
	}

	const gate = run(confirm);
	for (const person of people) await decide(person, 'Deploy build 42', 'yes');
	expect([(await gate.exited).exitCode, gate.screen()]).toEqual([0, expect.stringContaining('approved by alice, bob')]);
	expect((await run(verify).exited).exitCode).toBe(0);

	mkdirSync(`${cwd}/node_modules`);
	symlinkSync(path.resolve(cliPath, '../..'), `${cwd}/node_modules/agent-console`);
	const node = source => {
		writeFileSync(`${cwd}/example.mjs`, source);
		return run(`"${process.execPath}" example.mjs`);
	};

	const reference = readFileSync(new URL('../../docs/reference/approvals.md', import.meta.url), 'utf8');
	await node(/^```js\n(.*?)^```/ms.exec(reference)[1]).waitFor(/^approved/);
	const own = node(asking);
	for (const person of people) await decide(person, 'Restart the web servers', 'yes');
	await own.waitFor(/^approved/);
	expect((await own.exited).exitCode).toBe(0);

	const secrets = {NATS_URL: `127.0.0.1:${port}`, NATS_SEED: readFileSync(`${cwd}/ci.nk`, 'utf8')};
	const job = sha =>
		run(workflow.split('run: |\n')[1], {
			...secrets,
			AGENT_CONSOLE_TRUSTED_KEYS: 'trusted-keys',
			GITHUB_SHA: sha,
			GITHUB_ACTOR: 'Alice',
		});
	const approved = job('abc');
	for (const person of people) await decide(person, 'Deploy abc', 'y');
	await approved.waitFor('deploying');
	const vetoed = job('def');
	await people[1].waitFor('1 waiting');
	await decide(people[0], 'Deploy def', 'no');
	expect([(await vetoed.exited).exitCode, vetoed.raw().includes('deploying')]).toEqual([1, false]);
	await people[1].waitFor('cancelled');

	const login = name =>
		connectWith({server: secrets.NATS_URL, nkey: `${cwd}/${name}.nk`, inboxPrefix: `_INBOX.${name}`});
	const [agentNc, nc] = [await login('agent'), await login('alice')];
	await host(agentNc, {agent: 'review', owner: 'ops', identity: agentNc.identity}, async (_envelope, stream) =>
		stream.send((await stream.ask('Sure?')).prompt),
	);
	expect((await talk(nc, await lookUpAddress(nc, 'review/ops/main'), 'Review', 'quite')).text).toBe('quite');
	expect(server.raw()).not.toContain('Violation');
});
