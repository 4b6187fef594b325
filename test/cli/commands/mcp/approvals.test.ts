import {appendFileSync, writeFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {temporaryFolder} from '../../../support/cleanup.js';
import {newUser, temporaryFile} from '../../../support/secure-servers.js';
import {startTeam} from '../../../support/team.js';
import {until} from '../../../support/wait.js';
import {assistantOn, refusal} from './support.js';

async function withTeam(...flags: string[]) {
	const team = await startTeam();
	const {use} = await assistantOn(team.server, {env: team.env, flags});
	const confirm = (given = {}) => use('confirm_with_people', {text: 'Deploy 42?', from: ['alice', 'bob'], ...given});
	return {...team, use, confirm};
}

test('two people approve, one of them at a console, and no one else can', async () => {
	const {use, confirm, person, keys, console} = await withTeam('--max-wait', '2s', '--model-may-answer');
	const [alice, impostor] = [await console('alice'), await person('bob', {name: 'fake', key: newUser()})];
	const pending = confirm();
	await (await impostor.asked()).decide('approve');
	await alice.waitFor('1 waiting');
	alice.press('ctrl+o');
	await alice.waitFor('approve or reject');
	alice.type('yes');
	await alice.waitFor(/> yes|› yes|❯ yes/);
	alice.press('enter');
	const {call_id, ...early} = await pending;
	expect(early).toMatchObject({state: 'running', decision: 'undecided'});
	expect(await use('answer_agent', {call_id, answer: 'yes'})).toEqual(refusal('Only the people'));

	await (await (await person('bob')).asked()).decide('approve', {note: 'go'});
	await until(async () => (await use('wait_agent', {call_ids: [call_id]})).state === 'completed');
	const {decision, decisions} = await use('wait_agent', {call_ids: [call_id]});
	expect(decision).toBe('approved');
	expect(decisions.sort((a, b) => a.name.localeCompare(b.name))).toMatchObject([
		{name: 'alice', key: keys.alice.user, decision: 'approve'},
		{name: 'bob', key: keys.bob.user, decision: 'approve', note: 'go'},
	]);
});

test('one rejection ends it, and so does the time', async () => {
	const {confirm, person} = await withTeam();
	const alice = await person('alice');
	const pending = confirm({from: 'alice,bob'});
	await (await alice.asked()).decide('reject');
	expect(await pending).toMatchObject({state: 'completed', decision: 'rejected', undecided: ['bob']});
	expect(await confirm({within: '0.3s'})).toMatchObject({state: 'expired', decision: 'undecided'});
});

test('a cancel withdraws the request', async () => {
	const {use, confirm, person} = await withTeam('--max-wait', '0.3s');
	const alice = await person('alice');
	const {call_id} = await confirm();
	const {signal} = await alice.asked();
	const {calls} = await use('cancel_agent', {call_ids: [call_id]});
	expect(calls).toMatchObject([{state: 'cancelled', decision: 'undecided'}]);
	await until(() => signal.aborted);
});

test('a signed reply names its signer, for as long as that key is trusted', async () => {
	const {use, person, keys, env} = await withTeam();
	const alice = await person('alice');
	async function signer(index: number) {
		const pending = use('prompt_agent', {address: 'human/alice/laptop', prompt: 'Which?'});
		await (await alice.asked(index)).deliver('this one', {isFinal: true});
		return (await pending).signed_by;
	}

	expect(await signer(0)).toEqual({name: 'alice', key: keys.alice.user});
	writeFileSync(env.AGENT_CONSOLE_TRUSTED_KEYS, '');
	expect(await signer(1)).toEqual({name: null, key: keys.alice.user});
});

test('a request that nobody could approve is refused', async () => {
	const {confirm} = await withTeam();
	expect(await confirm({from: ['mallory']})).toEqual(refusal('`from`: no key is trusted as "mallory"'));
	expect(await confirm({need: 3})).toEqual({
		error: '3 approvals are needed, and `from` names only 2 people with a key. Lower `need`, or name more.',
	});
	expect(await confirm({within: 'soon'})).toEqual(refusal('within must be a duration'));
});

test('a key list that breaks fails the request that waits, and every later one', async () => {
	const {confirm, person, env} = await withTeam();
	const alice = await person('alice');
	const pending = confirm({from: ['alice']});
	const stream = await alice.asked();
	appendFileSync(env.AGENT_CONSOLE_TRUSTED_KEYS, 'a bad line\n');
	await stream.decide('approve');
	expect(await pending).toMatchObject({state: 'failed', decision: 'undecided'});
	for (const _twice of [1, 2]) expect(await confirm()).toEqual(refusal('Line 5 of'));
});

test('people sign the attachments too, and nobody is asked without one that was named', async () => {
	const root = temporaryFolder();
	writeFileSync(`${root}/plan.diff`, '+one\n');
	const {confirm, person} = await withTeam('--root', root);
	const alice = await person('alice');
	const withFile = (file: string) => confirm({from: ['alice'], attachments: [file]});
	expect(await withFile(temporaryFile('private'))).toEqual(refusal('outside the allowed folders'));
	expect(await withFile(`${root}/gone.diff`)).toEqual(refusal('no such file'));
	const pending = withFile(`${root}/plan.diff`);
	const stream = await alice.asked();
	expect(alice.envelopes[0].attachments.map(({filename, content}) => `${filename} ${Buffer.from(content)}`)).toEqual([
		'plan.diff +one\n',
	]);
	await stream.decide('approve');
	expect(await pending).toMatchObject({decision: 'approved'});
});
