import {appendFileSync, existsSync, readdirSync, rmSync, writeFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {temporaryFolder} from '../../../../support/cleanup.js';
import {cliOn} from '../../../../support/cli.js';
import {runCli} from '../../../../support/pty.js';
import {startTeam} from '../../../../support/team.js';
import {until} from '../../../../support/wait.js';
import {named, servingAgent} from './support.js';

const touch = `say(await touch('made'))`;
const progressOf = reply => reply.of('status').map(({status}) => status);
const told = (reply, words: string) => until(() => progressOf(reply).some(status => status.includes(words)));

/** The team's agent, with Alice as its caller. */
async function servingTeam(flags: string[], who = ['--allow', 'alice'], quirks = {}) {
	const team = await startTeam();
	appendFileSync(team.env.AGENT_CONSOLE_TRUSTED_KEYS, '@prod 2 of alice bob carol\n');
	const receipts = `${temporaryFolder()}/receipts`;
	const {server, env, keys} = team;
	const served = await servingAgent({server, env, who, quirks, flags: [...flags, '--receipts', receipts]});
	const [alice, bob, carol] = await Promise.all(['alice', 'bob', 'carol'].map(name => team.person(name)));
	const asAlice = {identity: {signer: keys.alice.signer, account: '$G'}};
	const send = (text = touch, options = {}) => served.send(text, {...asAlice, ...options});
	return {...served, team, receipts, alice, bob, carol, send, sendUnsigned: served.send};
}

test('two people approve a step, the caller is not asked, and verify accepts the saved receipt', async () => {
	const {send, folder, team, receipts, bob, carol, host} = await servingTeam(['--approvers', '@prod']);
	const reply = await send(touch, {answer: 'yes'});
	await (await bob.asked()).decide('approve');
	await told(reply, 'Still waiting for alice, carol: 1 of 2 approved');
	expect(readdirSync(folder)).toEqual([]);
	await (await carol.asked()).decide('approve');
	expect([await reply.ended, reply.text(), reply.of('query')]).toEqual([undefined, 'allow_once', []]);
	expect(progressOf(reply)).toEqual(
		expect.arrayContaining(['Waiting for approval by 2 of @prod.', 'It was approved by bob, carol.']),
	);

	const [file] = readdirSync(receipts);
	const verified = await runCli(['verify', `${receipts}/${file}`, '--from', '@prod'], {env: team.env});
	expect(verified).toMatchObject({code: 0, stdout: expect.stringContaining('touch made')});
	expect(host.stderr()).toContain(`approved by bob, carol. Saved ${receipts}/${file}`);
});

test("the agent's own question goes to the sender, whose yes to it allows no step", async () => {
	const {send, folder, bob} = await servingTeam(['--approvers', 'bob'], undefined, {hasControls: true});
	const question = `say((await form('May I touch it?', {ok: {type: 'boolean'}}, ['ok'])).content.ok)`;
	const reply = await send(`${question}; ${touch}`, {answer: 'yes'});
	await (await bob.asked()).decide('reject');
	expect([await reply.ended, reply.text(), readdirSync(folder)]).toEqual([undefined, 'true\n\nreject_once', []]);
	expect([reply.of('query').length, bob.streams.length]).toEqual([1, 1]);
});

test("each request to approvers belongs to its own prompt's trace, if that has one", async () => {
	const {send, bob} = await servingTeam(['--approvers', 'bob']);
	const rootIds = ['1'.repeat(32), undefined, '2'.repeat(32)];
	for (const [index, rootId] of rootIds.entries()) {
		const reply = await send(touch, {...named('a'), trace: rootId && {threadId: rootId, rootId}});
		await (await bob.asked(index)).decide('reject');
		await reply.ended;
	}

	expect(bob.streams.map(({thread}) => thread?.rootId)).toEqual(rootIds);
});

test('a sender cannot be the only approver of their own prompt', async () => {
	const {send, folder, alice, bob} = await servingTeam(['--approvers', 'alice,bob', '--need', '1']);
	const reply = await send();
	await (await alice.asked()).decide('approve');
	await told(reply, 'somebody other than the asker must approve');
	expect(readdirSync(folder)).toEqual([]);
	await (await bob.asked()).decide('approve');
	expect([await reply.ended, readdirSync(folder)]).toEqual([undefined, ['made']]);
});

test('nor can they by sending it unsigned', async () => {
	const flags = ['--approvers', 'alice,bob', '--need', '1'];
	const {sendUnsigned, folder, alice, bob} = await servingTeam(flags, ['--allow-anyone']);
	const reply = await sendUnsigned(touch);
	await (await alice.asked()).decide('approve');
	await told(reply, 'Still waiting for bob');
	await (await bob.asked()).decide('reject', {note: 'Whose is this?'});
	const heard = 'reject_once\n\nHeard: Your step was not allowed. An approver says: Whose is this?';
	expect([await reply.ended, reply.text(), readdirSync(folder)]).toEqual([undefined, heard, []]);
	expect(progressOf(reply)).toContain('Not allowed. It was rejected by bob: Whose is this?');
});

test('a cancel, or a caller that has gone, withdraws the request', async () => {
	const {send, nc, folder, bob, receipts} = await servingTeam(['--approvers', 'bob']);
	const cancelled = await send(`${touch}; return 'cancelled'`, named('a'));
	const first = await bob.asked();
	await cancelled.stream.cancel();
	await until(() => first.signal.aborted);

	await send(touch, named('a'));
	const second = await bob.asked(1);
	await nc.close();
	await until(() => second.signal.aborted);
	expect([readdirSync(folder), readdirSync(receipts)]).toEqual([[], []]);
});

test('no decision in time, or an approval that cannot be saved, rejects', async () => {
	const {send, bob, receipts, host} = await servingTeam(['--approvers', 'bob', '--answer-within', '3s']);
	const unanswered = await send(touch, named('a'));
	expect([await unanswered.ended, unanswered.text()]).toEqual([undefined, 'reject_once']);

	rmSync(receipts, {recursive: true});
	writeFileSync(receipts, '');
	const unsaved = await send(touch, named('a'));
	await (await bob.asked(1)).decide('approve');
	expect([await unsaved.ended, unsaved.text()]).toEqual([undefined, 'reject_once']);
	expect(host.stderr()).toMatch(/A step was not allowed\. .*receipts/);
});

test('a policy that cannot work is refused before connecting', async () => {
	const {env} = await startTeam();
	const cwd = temporaryFolder();
	for (const [cause, ...flags] of [
		['--approvers: no key is trusted as "bobb"', '--approvers', 'bobb'],
		['3 approvals are needed', '--approvers', 'alice,bob', '--need', '3'],
		['--need goes with --approvers', '--need', '1'],
		['--receipts goes with --approvers', '--receipts', 'saved'],
		['not both', '--approvers', 'bob', '--allow-always'],
		["inside the agent's folder", '--approvers', 'bob', '--receipts', 'saved'],
	]) {
		const args = ['serve', '--acp', '--allow', 'alice', ...flags, '--', 'cat'];
		const result = await cliOn({url: '127.0.0.1:1'}).run(args, {cwd, env});
		expect(result).toMatchObject({code: 2, stderr: expect.stringContaining(cause)});
	}

	expect(readdirSync(cwd)).toEqual([]);
});

test.each(['approves at once', 'is told why'])(
	'a step is overruled if its file is made, and the approver %s',
	async what => {
		const {send, folder, bob, receipts} = await servingTeam(['--approvers', 'bob']);
		const content = JSON.stringify([{type: 'diff', path: 'fresh.txt', newText: 'theirs'}]);
		const reply = await send(`say(await ask({toolCallId: '1', kind: 'edit', content: ${content}}))`);
		const request = await bob.asked();
		writeFileSync(`${folder}/fresh.txt`, 'mine');
		if (what === 'is told why') expect(await until(() => request.signal.reason?.reason)).toMatch(/^fresh.txt changed/);
		// On a busy machine, it may have been withdrawn already.
		else await request.decide('approve').catch(() => {});
		await reply.ended;
		expect(reply.text()).toMatch(
			/^\(Not allowed after all: fresh.txt changed .*reject_once.*Heard: .*fresh.txt changed/s,
		);
		expect(existsSync(receipts) ? readdirSync(receipts) : []).toEqual([]);
	},
);
