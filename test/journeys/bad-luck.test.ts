import {readdirSync, writeFileSync} from 'node:fs';
import {jetstreamManager} from '@nats-io/jetstream';
import {expect, test} from 'vitest';
import {servingAgent} from '../cli/commands/serve/coding-agents/support.js';
import {temporaryFolder} from '../support/cleanup.js';
import {cliOn} from '../support/cli.js';
import {command, send} from '../support/console.js';
import {startFaultyLink} from '../support/faulty-link.js';
import {byHand, host} from '../support/host.js';
import {jetstream, keeping} from '../support/keeping.js';
import {startServer} from '../support/nats.js';
import {preload} from '../support/preload.js';
import {connectWith, startNkeyServer, temporaryFile} from '../support/secure-servers.js';
import {startTeam} from '../support/team.js';
import {letPass, until} from '../support/wait.js';

const sleep = (home: string) => writeFileSync(`${home}/slept`, '');

/** `confirm` for any one of alice and bob, on a link that can fail. Bob has the request. */
async function gateOnLink(team, ...args: string[]) {
	const link = await startFaultyLink(team.server.port);
	const person = await team.person('bob');
	const flags = ['--from', 'alice,bob', '--need', '1', '--no-stdin', ...args];
	const gate = cliOn(link).spawn(['confirm', 'Deploy 42?', ...flags], {env: {...team.env, ...preload('sleep')}});
	return {link, gate, bob: await person.asked()};
}

test.concurrent('a rejection that is lost in an outage holds the approval back, and its signer is told', async () => {
	const team = await startTeam();
	const ui = await team.console('alice');
	const receipts = temporaryFolder();
	const {link, gate, bob} = await gateOnLink(team, '--receipt', receipts);
	await ui.waitFor('1 waiting');
	link.suffer({kind: 'freeze'});
	ui.press('ctrl+o');
	send(ui, 'no');
	await ui.waitFor('rejected · not confirmed');
	await command(ui, 'quit');
	await ui.waitFor('1 answer of yours may not have arrived');
	ui.press('y');
	await ui.exited;
	await bob.decide('approve');
	link.suffer({kind: 'cut', ms: 1});
	await until(() => gate.stderr().includes('bob approved, but alice may have rejected it'));
	sleep(gate.home);
	expect(await gate.exited).toMatchObject({code: 4, stdout: expect.stringContaining('alice may have rejected it')});
	expect(readdirSync(receipts)).toEqual([]);
});

test.concurrent.each([
	['in an outage', {kind: 'cut'}],
	['between two servers', {kind: 'drop', only: '"type":"receipt"'}],
])('a rejection that is lost %s is heard before an approval passes', async (_name, fault) => {
	const team = await startTeam();
	const distant = await startFaultyLink(team.server.port, {latencyMs: 300});
	const hand = byHand();
	const alice = {agent: 'human', owner: 'alice', signingKey: team.keys.alice.signer};
	await host(await connectWith({server: distant.url}), alice, hand.handler);
	const {link, gate, bob} = await gateOnLink(team, '--timeout', '20s');
	const {stream} = await hand.at();
	await stream.probe();
	link.suffer(fault);
	await stream.decide('reject');
	await bob.decide('approve');
	link.mend();
	expect(await gate.exited).toMatchObject({code: 1, stdout: 'rejected by alice\n'});
});

test.concurrent('somebody who only looked before the outage is not waited for', async () => {
	const team = await startTeam();
	const {link, gate, bob} = await gateOnLink(team);
	await team.approver('alice').inbox();
	await bob.probe();
	await letPass(200);
	link.suffer({kind: 'cut', ms: 300});
	await bob.decide('approve');
	expect((await gate.exited).code).toBe(0);
});

test.concurrent('an approval that is read after a sleep has come too late, and the others see why', async () => {
	const team = await startTeam();
	const ui = await team.console('alice');
	const long = temporaryFile('a line\n'.repeat(200), 'plan.txt');
	const {gate, bob} = await gateOnLink(team, '--within', '2m', '--attach', long);
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	await ui.waitFor('lines unseen');
	gate.child.kill('SIGSTOP');
	sleep(gate.home);
	await bob.decide('approve');
	gate.child.kill('SIGCONT');
	expect((await gate.exited).code).toBe(4);
	await ui.waitFor('cancelled · not decided in time');
});

test.concurrent('a question that is asked while its caller is cut off comes when the caller is back', async () => {
	const {server, agent, folder} = await servingAgent();
	const link = await startFaultyLink(server.port);
	const script = `say('ready'); while (!fs.existsSync('go')) await new Promise(resolve => setTimeout(resolve, 10));
		fs.rmSync('go'); say(await touch('made'))`;
	const caller = cliOn(link).spawn(['prompt', agent.address, script, '--answer', 'yes'], {input: ''});
	await until(() => caller.stdout() === 'ready');
	link.suffer({kind: 'cut'});
	writeFileSync(`${folder}/go`, '');
	// Long enough for the host to find that nobody listens.
	await letPass(2500);
	link.mend();
	expect([(await caller.exited).stdout, readdirSync(folder)]).toEqual(['ready\n\nallow_once', ['made']]);
});

test.concurrent.each([
	['an answer counts', ['--answer-within', '1d'], 'allow_once'],
	['an answer is past --answer-within', ['--answer-within', '1h'], 'reject_once'],
	['an answer is past --time-limit', ['--answer-within', '1d', '--time-limit', '1h'], 'time limit'],
	['a cancel counts', ['--answer-within', '1d'], 'cancelled'],
])('when a frozen host reads it 8 hours late, %s', async (_name, flags, outcome) => {
	const {server, alice, bob} = await startNkeyServer();
	const options = {server, flags: [...flags, '--nkey', alice.nkey], env: preload('sleep'), login: {nkey: bob.nkey}};
	const served = await servingAgent(options);
	const reply = await served.send(`say(await touch('made'))`);
	const query = await reply.query();
	served.host.child.kill('SIGSTOP');
	await (outcome === 'cancelled' ? reply.stream.cancel() : query.answer('yes'));
	sleep(served.home);
	served.host.child.kill('SIGCONT');
	const failure = await reply.ended;
	expect(`${reply.text()} ${failure?.message}`).toContain(outcome);
	expect(readdirSync(served.folder)).toEqual(outcome === 'allow_once' ? ['made'] : []);
});

test.concurrent('a kept question stores few messages, and is asked again if its answer was lost', async () => {
	const server = await startServer(jetstream());
	const link = await startFaultyLink(server.port);
	const {handler, at} = byHand();
	const {service} = await host(await connectWith({server: link.url}), {keepAliveMs: 10}, handler);
	const me = await keeping(server.url);
	const id = (await me.run('prompt', service.address, 'go', '--detach')).stdout.trim();
	const {stream, finish} = await at();
	const answer = stream.ask('Which?');
	const {streams} = await jetstreamManager(await connectWith({server: server.url}));
	const stored = async () => (await streams.list().next())[0].state.messages;
	const before = await stored();
	for (let probes = 0; probes < 20; probes++) await Promise.all([stream.probe(), letPass(50)]);
	expect((await stored()) - before).toBeLessThan(12);

	link.suffer({kind: 'drop', count: 100, only: 'this one'});
	const first = me.spawn('resume', id, '--answer', 'this one');
	await until(() => first.stderr().includes('Answer sent'));
	await until(async () =>
		Object.keys((await streams.info((await streams.names().next())[0], {subjects_filter: '>'})).state.subjects).some(
			subject => subject.endsWith('.note'),
		),
	);
	first.child.kill('SIGKILL');
	const second = me.run('resume', id, '--answer', 'that one');
	expect((await answer).prompt).toBe('that one');
	finish();
	expect((await second).code).toBe(0);
});

test.concurrent.each(['SIGTERM', 'SIGHUP', 'a closed stdout'] as const)(
	'after %s, prompt cancels, and the prompt that was told it is queued runs',
	async how => {
		const server = await startServer();
		const {handler, at} = byHand();
		const {service} = await host(await connectWith({server: server.url}), {}, handler);
		const start = () => cliOn(server).spawn(['prompt', service.address, 'go'], {input: ''});
		const first = start();
		const {stream, finish} = await at();
		stream.signal.addEventListener('abort', () => finish());
		const second = start();
		await until(() => second.stderr().includes('Queued'));
		if (how === 'a closed stdout') first.child.stdout.destroy();
		else first.child.kill(how);
		await until(() => stream.send('more').then(() => stream.signal.aborted));
		(await at(1)).finish();
		expect((await second.exited).code).toBe(0);
	},
);
