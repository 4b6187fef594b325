import {readdirSync} from 'node:fs';
import {expect, test} from 'vitest';
import {formatSender, newCallId, type PromptHandler, RequestRejectedError} from '../../source/library/index.js';
import {servingAgent} from '../cli/commands/serve/coding-agents/support.js';
import {send} from '../support/console.js';
import {host} from '../support/host.js';
import {hostAddress, startHostingConsole} from '../support/hosting-console.js';
import {startServer} from '../support/nats.js';
import {connectWith, startNkeyServer} from '../support/secure-servers.js';
import {startAccounts} from './accounts.js';
import {pythonCaller} from './peers.js';

const handler: PromptHandler = async ({prompt, attachments}, stream) => {
	if (prompt === 'who') return stream.send(formatSender(stream.sender));
	if (prompt === 'ask') return stream.send(`answer: ${(await stream.ask('Go on?')).prompt}`);
	if (prompt === 'long') return stream.send('世🙂'.repeat(200_000));
	await stream.status('working');
	await stream.send({text: prompt, attachments});
	if (prompt === 'fail') throw new RequestRejectedError(409, 'no room\nleft');
};

const turnsOf = (...prompts: string[]) => prompts.map(prompt => ({prompt, answer: 'yes'}));

test('it streams, answers, attaches, and hears our errors', async () => {
	const {url} = await startServer();
	const {errors} = await host(await connectWith({server: url}), {heartbeatSeconds: 1}, handler);
	const files = [['é.bin', '00fffe3e']];
	const turns = [{prompt: 'héllo', files}, ...turnsOf('ask', 'fail', 'long')];
	expect(await pythonCaller({url, examine: true, turns})).toMatchObject({
		address: 'echo/me/main',
		id: null,
		beatSender: '(no sender)',
		isOnline: true,
		answersPing: true,
		intervalSeconds: 1,
		replies: [
			{text: 'héllo', statuses: ['working'], files, error: null},
			{text: 'answer: yes', questions: ['Go on?'], error: null},
			{text: 'fail', error: 'ProtocolError: service error 409: no room left'},
			{text: '世🙂'.repeat(200_000), error: null},
		],
	});
	expect(errors).toEqual([]);
});

test("each side verifies the other's signatures", async () => {
	const {url, alice, bob} = await startNkeyServer({account: 'ACME'});
	const nc = await connectWith({server: url, nkey: alice.nkey});
	const {service} = await host(nc, {identity: nc.identity, heartbeatSeconds: 1}, handler);
	expect(await pythonCaller({url, nkey: bob.nkey, examine: true, turns: turnsOf('who', 'ask')})).toMatchObject({
		id: `ACME.${alice.user}`,
		isVerified: true,
		beatSender: `ACME.${alice.user} (verified user, claimed account)`,
		resolvesTo: service.instanceId,
		replies: [{text: `ACME.${bob.user} (verified user, claimed account)`}, {text: 'answer: yes'}],
	});
	const claiming = await pythonCaller({url, nkey: bob.nkey, identity: 'claimed', turns: turnsOf('who')});
	expect(claiming.replies[0].text).toBe(`ACME.${bob.user} (claimed)`);
});

test('it understands our refusals, and a key that we only name', async () => {
	const {url, alice, bob} = await startNkeyServer();
	const options = {identity: {}, minSenderTrust: 'signed', acceptSender: () => false, attachmentsOk: false} as const;
	await host(await connectWith({server: url, nkey: alice.nkey}), options);
	const turns = [{prompt: 'x'}, {prompt: 'x', files: [['a', '00']]}];
	expect(await pythonCaller({url, nkey: bob.nkey, turns})).toMatchObject({
		id: `$G.${alice.user}`,
		isVerified: false,
		replies: [{error: expect.stringContaining('403: sender rejected')}, {error: expect.stringMatching(/^Attachments/)}],
	});
	const {replies} = await pythonCaller({url, nkey: bob.nkey, identity: 'off', turns: turnsOf('x')});
	expect(replies[0].error).toMatch(/^SenderSignatureRequiredError/);
});

test.each([false, true])('we attest it from another account, with an account token: %s', async hasToken => {
	const {url, hoster, caller} = await startAccounts({hasToken});
	const nc = await connectWith({server: url, nkey: hoster.nkey});
	await host(nc, {identity: nc.identity, operatorAttested: true, ...(hasToken && {accountTokenPosition: 2})}, handler);
	expect(await pythonCaller({url, nkey: caller.nkey, turns: turnsOf('who', 'ask')})).toMatchObject({
		isVerified: true,
		replies: [{text: `PEOPLE.${caller.user} (verified)`}, {text: 'answer: yes'}],
	});
});

test('it passes over our extensions, even when its envelope opts in to them', async () => {
	const {url, alice, bob} = await startNkeyServer();
	const nc = await connectWith({server: url, nkey: alice.nkey});
	const streams = [];
	await host(nc, {identity: nc.identity}, (envelope, stream) => streams.push(stream) && handler(envelope, stream));
	const turns = [{prompt: 'plain'}, {prompt: 'opted', extras: {call_id: newCallId()}}];
	expect((await pythonCaller({url, nkey: bob.nkey, turns})).replies).toMatchObject([
		{text: 'plain', statuses: ['working'], error: null},
		{text: 'opted', statuses: ['working'], error: null},
	]);
	expect(streams.map(({receipt}) => receipt?.claims.from)).toEqual([undefined, bob.user]);
});

test('it prompts a person in host mode, who asks back, replies and declines', async () => {
	const {server, url, alice, bob} = await startNkeyServer();
	const ui = await startHostingConsole(server, ['--nkey', alice.nkey]);
	async function open(turn: {prompt: string; answer?: string}) {
		await ui.waitForGone('1 waiting');
		const calling = pythonCaller({url, nkey: bob.nkey, turns: [turn]});
		await ui.waitFor('1 waiting');
		ui.press('ctrl+o');
		await ui.waitFor(turn.prompt);
		return {calling};
	}

	const first = await open({prompt: 'May I deploy?', answer: 'To staging.'});
	send(ui, '/ask Where to?');
	await ui.waitFor('To staging.');
	send(ui, 'Go ahead.');
	expect(await first.calling).toMatchObject({
		address: hostAddress,
		isVerified: true,
		replies: [{text: 'Go ahead.', questions: ['Where to?'], statuses: [], error: null}],
	});

	const second = await open({prompt: 'And to production?'});
	send(ui, '/decline Not today.');
	expect((await second.calling).replies).toMatchObject([{text: '', error: expect.stringContaining('Not today.')}]);
});

test("it answers a coding agent's own question", async () => {
	const {server} = await servingAgent({quirks: {hasControls: true}});
	const prompt = `say((await form('Which?', {db: {type: 'string', enum: ['Postgres', 'SQLite']}})).content.db)`;
	expect((await pythonCaller({url: server.url, turns: [{prompt, answer: '2'}]})).replies).toMatchObject([
		{text: 'SQLite', questions: [expect.stringContaining('2. SQLite')], error: null},
	]);
});

test('it drives a coding agent, whose steps only its plain yes allows', async () => {
	const {server, folder} = await servingAgent();
	const turns = [
		{prompt: `say(await touch('refused'))`, answer: 'yes but wait'},
		{prompt: `session.memory.word = 'plum'; say(await touch('made'))`, answer: 'yes'},
		{prompt: 'say(session.memory.word + " " + fs.readFileSync(new URL(blocks[0].uri)))', files: [['a.txt', '6869']]},
		{prompt: `return 'refusal'`},
	];
	expect((await pythonCaller({url: server.url, turns})).replies).toMatchObject([
		{
			text: 'reject_once\n\nHeard: Your step was not allowed. The user says: yes but wait',
			questions: [expect.stringContaining('touch refused')],
			error: null,
		},
		{text: 'allow_once', statuses: [expect.stringMatching(/^tool_use:/), expect.stringMatching(/^tool_result:/)]},
		{text: 'undefined hi', error: null},
		{error: expect.stringContaining('500: the agent stopped, as its model refused')},
	]);
	expect(readdirSync(folder)).toEqual(['made']);
});
