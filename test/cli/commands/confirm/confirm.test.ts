import {existsSync, readFileSync, writeFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {RequestRejectedError} from '../../../../source/library/index.js';
import {jsonLines} from '../../../support/cli.js';
import {mockAgent} from '../../../support/mock-agent.js';
import {reservePort} from '../../../support/ports.js';
import {runCli, spawnCli} from '../../../support/pty.js';
import {temporaryFile} from '../../../support/secure-servers.js';
import {startTeam} from '../../../support/team.js';
import {until} from '../../../support/wait.js';

test.concurrent('two of three approve, the third is told, and the receipt verifies with no server', async () => {
	const team = await startTeam();
	const [alice, carol] = [await team.person('alice'), await team.person('carol')];
	const who = ['--from', 'alice,bob', '--from', 'carol', '--need', '2'];
	const gate = team.confirm(...who, '--receipt', team.receiptFile, '--attach', temporaryFile('the plan'), '--json');
	await (await alice.asked()).decide('approve', {note: 'go'});
	await until(() => gate.stderr().includes('1 of 2 approved'));
	const waiting = await carol.asked();
	const bob = await team.person('bob');
	await (await bob.asked()).decide('approve');
	const {code, stdout, stderr} = await gate.exited;
	expect([code, waiting.signal.reason.reason]).toEqual([0, 'approved by alice, bob']);
	expect(stderr).toMatch(/Waiting for alice, bob, carol.* left.*Asked human\/alice\/laptop.*alice \(U.*approved/s);
	expect(JSON.parse(stdout)).toMatchObject({
		decision: 'approved',
		decisions: [{name: 'alice', note: 'go'}, {name: 'bob'}],
	});

	await team.server.stop();
	const verify = (...args) => runCli(['verify', team.receiptFile, ...args], {env: team.env});
	expect(await verify(...who, '--text', 'Deploy 42?')).toMatchObject({
		code: 0,
		stdout: expect.stringMatching(/┃ Deploy 42\?.*alice .*: go/s),
	});
	expect((await verify(...who, '--text', 'Deploy 43?')).code).toBe(1);
	expect((await verify('--from', 'alice,bob,carol')).code).toBe(1);

	const saved = readFileSync(team.receiptFile, 'utf8');
	const [first] = JSON.parse(saved).receipts;
	const changes = [
		saved.replace('Deploy 42', 'Deploy 43'),
		saved.replace('yes: go', 'yes: no'),
		saved.replace(btoa('the plan'), btoa('a scheme')),
		saved.replace('"questions": []', '"questions": [{"prompt": "?", "answer": null}]'),
		JSON.stringify({...JSON.parse(saved), receipts: [first, first]}),
	];
	for (const changed of changes) {
		writeFileSync(team.receiptFile, changed);
		expect((await verify(...who)).code).toBe(1);
	}

	writeFileSync(team.receiptFile, `\ufeff${saved.replaceAll('\n', '\r\n')}`);
	expect((await verify(...who)).code).toBe(0);
	writeFileSync(team.receiptFile, saved.slice(0, 200));
	expect(await verify(...who)).toMatchObject({code: 2, stderr: expect.stringContaining('not a receipt file')});
});

test.concurrent('one rejection ends it, and is saved too', async () => {
	const team = await startTeam();
	const [alice, bob] = [await team.person('alice'), await team.person('bob')];
	const gate = team.confirm('--from', 'alice,bob', '--need', '1', '--receipt', team.receiptFile);
	const waiting = await alice.asked();
	await (await bob.asked()).decide('reject');
	expect(await gate.exited).toMatchObject({code: 1, stdout: 'rejected by bob\n'});
	expect(waiting.signal.reason.reason).toBe('rejected by bob');
	const verified = await runCli(['verify', team.receiptFile, '--from', 'alice,bob', '--json'], {env: team.env});
	expect([verified.code, JSON.parse(verified.stdout).decision]).toEqual([1, 'rejected']);
});

test.concurrent('a deadline gives 4 and leaves no older receipt, and SIGINT withdraws', async () => {
	const team = await startTeam();
	const request = JSON.stringify({prompt: 'Deploy 41?', call_id: 'a'.repeat(22), confirm: true});
	writeFileSync(team.receiptFile, JSON.stringify({v: 1, request, receipts: []}));
	expect((await team.confirm('--from', 'bob', '--within', '1s', '--receipt', team.receiptFile).exited).code).toBe(4);
	expect(existsSync(team.receiptFile)).toBe(false);

	const alice = await team.person('alice');
	const gate = team.confirm('--from', 'alice');
	const waiting = await alice.asked();
	gate.child.kill('SIGINT');
	await gate.exited;
	expect([gate.child.signalCode, waiting.signal.reason.reason]).toEqual(['SIGINT', 'the caller was interrupted']);
});

test.concurrent('a person counts once, with two keys and two consoles', async () => {
	const team = await startTeam();
	const {alice, aliceDesktop, bob} = team.keys;
	const laptop = await team.person('alice');
	const desktop = await team.person('alice', {name: 'desktop', key: aliceDesktop});
	const gate = team.confirm('--from', 'alice,bob', '--within', '4s');
	const streams = [await laptop.asked(), await desktop.asked()];
	await Promise.allSettled(streams.map(stream => stream.decide('approve')));
	expect(await gate.exited).toMatchObject({code: 4, stdout: 'undecided: 1 of 2 approved\n'});

	const shared = temporaryFile(`alice ${bob.user}\nbob ${bob.user}\n`);
	for (const args of [
		['--from', `${alice.user},${aliceDesktop.user}`, '--need', '2'],
		['--from', 'alice,bob', '--trusted-keys', shared],
	]) {
		expect(await team.confirm(...args).exited).toMatchObject({
			code: 2,
			stderr: expect.stringContaining('only 1 person'),
		});
	}
});

test.concurrent('two people who share one address are both asked, by their keys', async () => {
	const team = await startTeam();
	const {alice, bob} = team.keys;
	const desks = [await team.person('oncall', {key: alice}), await team.person('oncall', {key: bob})];
	const gate = team.confirm('--from', `${alice.user},${bob.user}`);
	await Promise.all(desks.map(async desk => (await until(() => desk.streams[0], 100_000)).decide('approve')));
	expect((await gate.exited).code).toBe(0);
});

test.concurrent('a person who is away is asked when they are back, and a server restart costs nothing', async () => {
	const team = await startTeam();
	let isAway = true;
	const refuse = (_context, next) => (isAway ? Promise.reject(new RequestRejectedError(409, 'away: lunch')) : next());
	const alice = await team.person('alice', {interceptors: [refuse]});
	const gate = team.confirm('--from', 'alice');
	await until(() => gate.stderr().includes('away: lunch'));
	expect(gate.stderr()).not.toContain('without proof');
	isAway = false;
	const stream = await alice.asked();
	await team.server.restart();
	await until(() => stream.decide('approve').catch(() => false));
	expect([(await gate.exited).code, alice.streams.length]).toEqual([0, 1]);
});

test.concurrent('bad usage gives 2 before anyone is asked, and no server 3', async () => {
	const team = await startTeam();
	const cases = [
		[[], '--from'],
		[['--from', 'mallory'], 'agent-console trust mallory'],
		[['--from', 'alice', '--from', ' , '], '--from is empty'],
		[['--from', 'alice', '--need', '2'], 'only 1 person'],
		[['--from', 'alice', '--within', 'soon'], 'such as 90s'],
		[['--from', 'alice', '--receipt', '/missing/r.json'], 'Cannot write'],
		[['--from', team.keys.alice.seed], 'must stay secret'],
	];
	for (const [args, message] of cases) {
		const {code, stderr} = await team.confirm(...args).exited;
		expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
		expect(stderr).not.toContain(team.keys.alice.seed);
	}

	const nowhere = ['confirm', 'Deploy?', '--from', 'alice', '-s', `127.0.0.1:${await reservePort()}`];
	expect((await runCli(nowhere, {env: team.env})).code).toBe(3);
});

test.concurrent('SIGINT cancels a prompt where it can, and says only what is known', async () => {
	const team = await startTeam();
	const [alice, plain] = [
		await team.person('alice'),
		await mockAgent(team.server, {onRequest: request => request.status('ack')}),
	];
	const cases = [
		['human/alice/laptop', alice.asked, 'cancelled'],
		[plain.address, plain.nextRequest, 'stopped listening'],
	];
	for (const [address, asked, outcome] of cases) {
		const run = spawnCli(['-s', team.server.url, 'prompt', address, 'go', '--json']);
		await asked();
		await until(() => run.stdout().includes('ack'));
		run.child.kill('SIGINT');
		expect(jsonLines((await run.exited).stdout).at(-1)).toMatchObject({type: 'end', outcome, exitCode: 130});
		expect(run.child.signalCode).toBe('SIGINT');
	}
});
