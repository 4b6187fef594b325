import {readFileSync, writeFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {cliOn} from '../../support/cli.js';
import {startServer} from '../../support/nats.js';
import {hang, startOperators} from '../../support/operating.js';
import {startServe} from '../../support/serving.js';
import {countingAgent} from '../../support/stats.js';
import {until} from '../../support/wait.js';

async function serving(team, flags, ...command) {
	const args = ['--agent', 'job', ...team.login('agent'), ...flags, '--', ...command];
	return startServe(team.server, args, {env: team.env, login: {nkey: team.users.alice.nkey}});
}

test('a program that hangs with 40 queued is found, and only an operator stops it', async () => {
	const team = await startOperators();
	const flags = ['--allow', 'alice', '--operator', '@oncall', '--stuck-after', '100ms'];
	const {host, send} = await serving(team, flags, 'sleep', '9999');
	const caller = team.spawn('alice', 'prompt', 'job', 'go', '--no-stdin');
	const id = await until(() => /alice \(U\S+\): started \((\w+)\)/.exec(host.stderr())?.[1]);
	const queued = await Promise.all(Array.from({length: 40}, () => send()));
	await expect.poll(host.stderr).toContain(`${id} is stuck`);

	const [health, stranger, unsigned, all] = await Promise.all([
		team.run('guest', 'health'),
		team.run('bob', 'cancel', id),
		team.run('guest', 'cancel', id),
		team.run('bob', 'cancel', '--all', 'job'),
	]);
	expect(health.stdout).toMatch(new RegExp(`is stuck: prompt ${id} \\(alice\\).* 40 \\(alice\\), for up to \\d+s`));
	expect([health, stranger, unsigned, all].map(({code}) => code)).toEqual([1, 1, 1, 1]);
	expect(stranger).toMatchObject({stdout: '', stderr: expect.stringContaining('--operator')});
	expect(unsigned.stderr).toContain('--nkey');
	expect(all.stderr).toMatch(/^Could not cancel 41 prompts at job.*\n$/);
	expect(host.stderr()).toMatch(new RegExp(`bob \\S+: may not cancel ${id}`));
	expect(host.stderr()).not.toContain('cancelled');

	expect(await team.run('carol', 'cancel', id.slice(0, 11))).toMatchObject({
		code: 0,
		stdout: expect.stringContaining(id),
	});
	expect(await caller.exited).toMatchObject({code: 1, stderr: expect.stringContaining('cancelled by carol (U')});
	expect(host.stderr()).toMatch(new RegExp(`carol \\S+: cancels ${id}\n.*alice \\S+: cancelled by carol.*\\(${id}\\)`));

	const listed = readFileSync(team.keyList, 'utf8');
	writeFileSync(team.keyList, listed.replace('= carol', '= bob'));
	expect((await team.run('carol', 'cancel', '--all', 'job')).code).toBe(1);
	const rest = await team.run('bob', 'cancel', '--all', 'job', '--json');
	expect([rest.code, JSON.parse(rest.stdout).filter(({cancelled}) => cancelled).length]).toEqual([0, 40]);
	for (const reply of queued) expect((await reply.ended).message).toContain('cancelled by bob');
	expect(host.stderr().match(/: started/g)).toHaveLength(2);
});

test('a program that always fails is unhealthy, with its exit status and when, and none of its output', async () => {
	const team = await startOperators();
	const {ask} = await serving(team, ['--allow-anyone'], 'sh', '-c', 'echo secret; exit 7');
	for (const _ of [1, 2, 3, 4, 5]) await ask();
	const [health, list] = await Promise.all([team.run('guest', 'health'), team.run('guest', 'list', '--stats')]);
	expect(health).toMatchObject({code: 1, stdout: expect.stringContaining('failed its last 5 prompts')});
	for (const {stdout} of [health, list]) expect(stdout).toMatch(/\ds ago: exit status 7 \(error 500\)/);
});

test('a run that reaches its time limit has that as the last error', async () => {
	const team = await startOperators();
	await (await serving(team, ['--allow-anyone', '--time-limit', '50ms'], 'sleep', '9999')).ask();
	const [{stats}] = JSON.parse((await team.run('guest', 'list', '--stats', '--json')).stdout);
	expect(stats).toMatchObject({lastError: 'time limit (error 500)', lastErrorAt: expect.stringMatching(/Z$/)});
});

test('--all reaches every instance of an address, and no other address', async () => {
	const team = await startOperators();
	const hosts = [await team.host(), await team.host(), await team.host({name: 'main-old'})];
	for (const {service} of hosts) {
		while (service.workload.running === 0) await team.send('alice', 'go', service.instanceId);
	}

	expect((await team.run('alice', 'cancel', '--all', 'echo')).code).toBe(2);
	expect((await team.run('alice', 'cancel', '--all', 'echo/me/main')).code).toBe(0);
	expect(hosts.map(({service}) => service.workload.calls.length)).toEqual([0, 0, 1]);
});

test('a handler that does not stop is never called cancelled', {timeout: 60_000}, async () => {
	const team = await startOperators();
	const {service} = await team.host({}, () => new Promise(() => {}));
	await team.send('alice');
	const result = await team.run('alice', 'cancel', service.workload.calls[0].id);
	expect(result).toMatchObject({code: 4, stdout: '', stderr: expect.stringContaining('has not ended yet')});
	expect(service.workload.running).toBe(1);
});

test('an ID that has gone does not spare the others', async () => {
	const team = await startOperators();
	const {service} = await team.host({}, hang);
	await team.send('alice');
	const result = await team.run('alice', 'cancel', 'gone', 'echo', 'a'.repeat(32), service.workload.calls[0].id);
	expect(result).toMatchObject({code: 3, stderr: expect.stringContaining('Could not cancel gone. No host lists it')});
	expect(result.stderr).toContain('agent-console cancel --all echo');
	expect(result.stderr).toMatch(/a{32}\. That is a call ID.*may still be running/);
	expect(service.workload.calls).toEqual([]);
});

test('cancel and --operator refuse what is unclear', async () => {
	const server = await startServer();
	const calls = ['abcd1', 'abcd2'].map(id => ({id, state: 'running'}));
	await countingAgent(server, {data: {running: 2, waiting: 0, queued: 0, calls}});
	const lines = [
		['cancel'],
		['cancel', 'abcd'],
		['cancel', 'mock/alice/main'],
		['cancel', '--all', ''],
		['cancel', 'abcd1', '--all', 'mock'],
		['serve', '--allow-anyone', '--operator', 'nobody', '--', 'cat'],
	];
	const results = await Promise.all(lines.map(args => cliOn(server).run(args)));
	expect(results.map(({code}) => code)).toEqual([2, 2, 2, 2, 2, 2]);
	expect(results[1].stderr).toContain('2 IDs start with abcd');
	expect(results[5].stderr).toContain('--operator');
});
