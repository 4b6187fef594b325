import {writeFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {sha256} from '../../../../source/library/identity/reply-digest.js';
import {signReceipt} from '../../../../source/library/index.js';
import {mockAgent, toHeaders} from '../../../support/mock-agent.js';
import {runCli} from '../../../support/pty.js';
import {connectWith, newUser, temporaryFile} from '../../../support/secure-servers.js';
import {startTeam} from '../../../support/team.js';
import {until} from '../../../support/wait.js';

const asAlice = {agent: 'human', owner: 'alice', name: 'laptop'};
const subject = 'agents.prompt.human.alice.laptop';

function receiptFor(payload, {signer}, change = {}) {
	const facts = {subject, from: null, request: sha256(payload), reply: sha256('yes'), files: [], questions: []};
	return signReceipt(signer, {...facts, at: '2026-01-01T00:00:00Z', decision: 'approve', error: null, ...change})
		.envelope;
}

const impostures = {
	yes: request => request.end('yes'),
	no: request => request.end('no'),
	error(request) {
		request.error(403, 'declined');
		request.end();
	},
	'its own receipt'(request) {
		request.text('yes');
		request.chunk('receipt', receiptFor(request.payload, newUser()));
		request.end();
	},
	'a receipt from another request'(request, alice) {
		request.text('yes');
		request.chunk('receipt', receiptFor(request.payload.replace(/"call_id":"./, '"call_id":"x'), alice));
		request.end();
	},
	'a receipt for another reply'(request, alice) {
		request.text('yes');
		request.chunk('receipt', receiptFor(request.payload, alice, {reply: sha256('yes: only staging')}));
		request.end();
	},
	'a signed yes that is no decision'(request, alice) {
		request.text('yes');
		request.chunk('receipt', receiptFor(request.payload, alice, {decision: null}));
		request.end();
	},
};

test.concurrent.each(Object.keys(impostures))('an impostor who answers %s decides nothing', async kind => {
	const team = await startTeam();
	const impostor = await mockAgent(team.server, {
		...asAlice,
		onRequest: request => impostures[kind](request, team.keys.alice),
	});
	const gate = team.confirm('--from', 'alice');
	await until(() => impostor.requests.length >= 2 && /without proof|without deciding/.test(gate.stderr()));
	await impostor.kill();
	await (await (await team.person('alice')).asked()).decide('reject');
	expect((await gate.exited).code).toBe(1);
});

test.concurrent('an impostor who sees every request and always answers first cannot block a true approval', async () => {
	const team = await startTeam();
	const nc = await connectWith({server: team.server.url});
	nc.subscribe(subject, {
		callback(_error, message) {
			message.respond('{"type":"response","data":"no"}');
			message.respond('', {headers: toHeaders({'Nats-Service-Error-Code': '403', 'Nats-Service-Error': 'no'})});
			message.respond('');
		},
	});
	await nc.flush();
	const alice = await team.person('alice');
	const gate = team.confirm('--from', 'alice');
	await until(() => gate.stderr().includes('without proof'));
	await (await alice.asked()).decide('approve');
	expect([(await gate.exited).code, alice.streams.length]).toEqual([0, 1]);
});

test.concurrent('an impostor who takes the request and only acks does not keep it from the person', async () => {
	const team = await startTeam();
	const impostor = await mockAgent(team.server, {...asAlice, onRequest: request => request.status('ack')});
	const gate = team.confirm('--from', 'alice');
	await impostor.nextRequest();
	const alice = await team.person('alice');
	await (await until(() => alice.streams[0], 100_000)).decide('approve');
	expect((await gate.exited).code).toBe(0);
});

test.concurrent('--expect passes only on a signature that is trusted for the address', async () => {
	const team = await startTeam();
	const gate = (...args) => team.run('prompt', 'human/alice/laptop', 'Deploy?', '--expect', 'yes', ...args);
	const impostor = await mockAgent(team.server, {...asAlice, onRequest: impostures.yes});
	expect(await gate()).toMatchObject({code: 1, stderr: expect.stringContaining('no valid receipt')});
	expect((await gate('--unverified')).code).toBe(0);
	expect(impostor.payloads().at(-1)).toBe('Deploy?');
	const untrusting = await gate('--trusted-keys', temporaryFile(''));
	expect(untrusting).toMatchObject({code: 2, stderr: expect.stringMatching(/trust alice <key>.*--unverified/s)});
	await impostor.kill();

	const bobPosing = await team.person('alice', {key: team.keys.bob});
	for (const [index, [args, code]] of [
		[[], 1],
		[['--from', 'bob'], 0],
	].entries()) {
		const result = gate(...args);
		await (await bobPosing.asked(index)).deliver('yes', {isFinal: true});
		expect((await result).code).toBe(code);
	}
});

test.concurrent('a forged record cannot lead a gate to a program that shares the key', async () => {
	const team = await startTeam();
	const bot = await team.person('alice', {agent: 'staging', name: 'main'});
	await mockAgent(team.server, {...asAlice, promptSubject: 'agents.prompt.staging.alice.main'}).then(mock =>
		mock.stopServing(),
	);
	for (const args of [[], ['--from', 'alice']]) {
		expect((await team.run('prompt', 'human/alice/main', 'Deploy?', '--expect', 'yes', ...args)).code).toBe(3);
	}

	expect([(await team.confirm('--from', 'alice', '--within', '2s').exited).code, bot.streams]).toEqual([4, []]);

	const request = JSON.stringify({prompt: 'Deploy?', call_id: 'a'.repeat(22), confirm: true});
	for (const [signedOn, code] of [
		[subject, 0],
		['agents.prompt.staging.alice.main', 1],
	]) {
		const receipts = [{reply: 'yes', envelope: receiptFor(request, team.keys.alice, {subject: signedOn})}];
		writeFileSync(team.receiptFile, JSON.stringify({v: 1, request, receipts}));
		expect((await runCli(['verify', team.receiptFile, '--from', 'alice'], {env: team.env})).code).toBe(code);
	}
});

test.concurrent('a person whose record an impostor has hidden is found by their heartbeat', async () => {
	const team = await startTeam();
	const alice = await mockAgent(team.server, {...asAlice, instanceId: 'same', infoDelayMs: 300, intervalSeconds: 1});
	await mockAgent(team.server, {instanceId: 'same', beats: false});
	team.confirm('--from', 'alice');
	expect((await alice.nextRequest()).payload).toContain('Deploy 42?');
});
