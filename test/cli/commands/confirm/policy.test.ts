import {appendFileSync, copyFileSync, existsSync, readdirSync, readFileSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {runCli} from '../../../support/pty.js';
import {startTeam} from '../../../support/team.js';
import {until} from '../../../support/wait.js';

const released = (name: string) => path.join(import.meta.dirname, '../../../library/approvals/written-by-0.1.0', name);

test.concurrent('an asker cannot approve alone, and verify holds the file to its terms', async () => {
	const team = await startTeam();
	const list = team.env.AGENT_CONSOLE_TRUSTED_KEYS;
	appendFileSync(list, '@oncall 1 of alice bob\n');
	const [alice, bob] = [await team.person('alice'), await team.person('bob')];
	const gate = team.confirm(
		'--from',
		'@oncall, ',
		'--signing-key',
		team.keys.alice.nkey,
		'--receipt',
		team.receiptFile,
	);
	await (await alice.asked()).decide('approve');
	await until(() => gate.stderr().includes('somebody other than the asker must approve'));
	await (await bob.asked()).decide('approve');
	expect((await gate.exited).code).toBe(0);

	const verify = (...args) => runCli(['verify', team.receiptFile, ...args], {env: team.env});
	expect(await verify('--from', 'alice', '--max-age', '90d')).toMatchObject({
		code: 0,
		stdout: expect.stringMatching(/Asked by: .*Terms: 1 of @oncall · for alice · until 2/s),
	});
	expect(await verify('--from', 'alice', '--max-age', '1ms')).toMatchObject({
		code: 1,
		stdout: expect.stringContaining('older than --max-age'),
	});
	writeFileSync(list, `alice ${team.keys.alice.user}\n`);
	for (const from of ['alice', 'bob'])
		expect(await verify('--from', from)).toMatchObject({
			code: 1,
			stdout: expect.stringMatching(/since been removed.*No approval counts from: bob\nNo key is trusted for bob in/s),
		});
});

test.concurrent.each([
	['approved.json', 0],
	['rejected.json', 1],
])('verify --from alice reads %s of 0.1.0', async (name, code) => {
	const args = ['verify', released(name), '--from', 'alice', '--trusted-keys', released('trusted-keys')];
	expect(await runCli(args)).toMatchObject({code, stdout: expect.stringContaining('Terms: none were stated')});
});

test.concurrent.each([
	['--from', 'alcie'],
	['--for', ''],
	['--form', 'alice'],
])('a run that fails on %s %s leaves no stale approval, and destroys none', async (...args) => {
	const team = await startTeam();
	copyFileSync(released('approved.json'), team.receiptFile);
	expect((await team.confirm(...args, '--receipt', team.receiptFile).exited).code).toBe(2);
	const folder = path.dirname(team.receiptFile);
	expect(existsSync(team.receiptFile)).toBe(false);
	expect(readdirSync(folder).map(name => readFileSync(`${folder}/${name}`))).toEqual([
		readFileSync(released('approved.json')),
	]);
});

test.concurrent('--expect does not take a program for the person whose key it shares', async () => {
	const team = await startTeam();
	const program = await team.person('alice', {agent: 'echo'});
	const gate = async (from: string) => {
		const {length} = program.streams;
		const result = team.run('prompt', 'alice', 'Deploy?', '--expect', 'yes', '--from', from);
		await (await program.asked(length)).deliver('yes', {isFinal: true});
		const {code, stderr} = await result;
		return [code, stderr.includes('verified:')];
	};

	expect(await gate('alice')).toEqual([1, false]);
	expect(await gate(team.keys.alice.user)).toEqual([0, false]);
	appendFileSync(team.env.AGENT_CONSOLE_TRUSTED_KEYS, `echo/alice/laptop ${team.keys.alice.user}\n`);
	expect(await gate('echo/alice/laptop')).toEqual([0, true]);
});

test.concurrent('--expect with several people needs --need 1, and heeds a key that is removed meanwhile', async () => {
	const team = await startTeam();
	const bob = await team.person('bob');
	const gate = (...args) => team.run('prompt', 'bob', 'Deploy?', '--expect', 'yes', '--from', 'alice,bob', ...args);
	expect(await gate()).toMatchObject({code: 2, stderr: expect.stringContaining('--need 1')});
	for (const code of [0, 1]) {
		const result = gate('--need', '1');
		const stream = await bob.asked(code);
		if (code === 1) writeFileSync(team.env.AGENT_CONSOLE_TRUSTED_KEYS, `alice ${team.keys.alice.user}\n`);
		await stream.deliver('yes', {isFinal: true});
		expect((await result).code).toBe(code);
	}
});

test.concurrent('--expect does not advise --need 1 for a group, whose number cannot be lowered', async () => {
	const team = await startTeam();
	appendFileSync(team.env.AGENT_CONSOLE_TRUSTED_KEYS, '@prod 2 of alice bob carol\n');
	const {code, stderr} = await team.run('prompt', 'bob', 'Deploy?', '--expect', 'yes', '--from', '@prod');
	expect([code, stderr]).toEqual([2, expect.stringContaining('name them in place of a group')]);
});

test.concurrent('trust tells of a key that outlives its name, and of a member whom the list lacks', async () => {
	const {env, keys} = await startTeam();
	appendFileSync(env.AGENT_CONSOLE_TRUSTED_KEYS, `echo/bob/main ${keys.bob.user}\n@ops 1 of alice carlo\n`);
	expect((await runCli(['trust', '--remove', 'bob'], {env})).stderr).toContain('still counts as echo/bob/main');
	expect((await runCli(['trust'], {env})).stderr).toContain('@ops lists carlo, whom the list lacks');
});
