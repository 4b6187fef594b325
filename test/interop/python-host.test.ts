import {expect, test} from 'vitest';
import {formatSender, prompt, signSender, trustOf, verifySender} from '../../source/library/index.js';
import {follow, lookUp, talk, track} from '../support/caller.js';
import {cliOn} from '../support/cli.js';
import {consoleOn, send} from '../support/console.js';
import {host, rawPrompt} from '../support/host.js';
import {startServer} from '../support/nats.js';
import {connectWith, newUser, startNkeyServer} from '../support/secure-servers.js';
import {eventually, until} from '../support/wait.js';
import {startAccounts} from './accounts.js';
import {pythonAgent, pythonVerdicts} from './peers.js';

const address = 'python/peer/main';
const beatsOften = {heartbeat_interval_s: 1};
const patiently = ['--timeout', '60s'];

test('we stream, answer, attach, and hear its errors', async () => {
	const {url} = await startServer();
	await pythonAgent({url});
	const nc = await connectWith({server: url});
	const agent = await lookUp(nc);
	for (const text of ['héllo 世界 🙂', '{"not": "an envelope"}', ' two\nlines ']) {
		expect(await talk(nc, agent, text)).toMatchObject({text, statuses: ['spelling'], error: undefined});
	}

	const asking = follow(await prompt(nc, agent, 'ask'));
	const query = await asking.query();
	expect([query.prompt, `${Buffer.from(query.attachments[0].content)}`]).toEqual(['Go on?', 'step one']);
	expect([await query.answer('{yes}'), await asking.ended, asking.text()]).toEqual([
		'sent',
		undefined,
		'answer: {yes}',
	]);

	const attachments = [{filename: 'é.bin', content: Buffer.from([0, 255, 254, 62])}];
	const reversing = follow(await prompt(nc, agent, 'reverse', {attachments}));
	await reversing.ended;
	const [file] = reversing.of('response')[0].attachments;
	expect([file.filename, ...file.content]).toEqual(['é.bin', 62, 254, 255, 0]);

	expect(await talk(nc, agent, 'fail')).toMatchObject({text: 'so far', error: {code: 500}});
	expect((await talk(nc, agent, 'busy')).error).toMatchObject({code: 429, description: 'try later'});
});

test('its statistics count a failed reply as a request and not as an error, as the manual says', async () => {
	const server = await startServer();
	await pythonAgent({url: server.url});
	const nc = await connectWith({server: server.url});
	const agent = await lookUp(nc);
	for (const text of ['hi', 'fail', 'busy']) await talk(nc, agent, text);
	const [{stats, status}] = JSON.parse((await cliOn(server).run(['list', '--stats', '--json', ...patiently])).stdout);
	expect(stats).toMatchObject({requests: 3, errors: 0, lastError: null, averageMs: expect.any(Number)});
	expect(status.instance_id).toBe(agent.instanceId);
});

test('it takes a request for a decision as a plain prompt, which proves nothing', async () => {
	const {url} = await startServer();
	await pythonAgent({url});
	const nc = await connectWith({server: url});
	const reply = await prompt(nc, await lookUp(nc), 'yes', {confirm: true});
	expect([reply.canCancel, await reply.text(), reply.receipt]).toEqual([false, 'yes', undefined]);
});

test('the program lists it, prompts it, and answers it in the console', async () => {
	const server = await startServer();
	await pythonAgent({url: server.url});
	const {run} = cliOn(server);
	expect(JSON.parse((await run(['list', '--json', ...patiently])).stdout)).toMatchObject([
		{address, trust: 'unsigned'},
	]);
	expect(await run(['prompt', address, 'ask', '--answer', 'no', ...patiently])).toMatchObject({
		code: 0,
		stdout: 'answer: no',
	});
	const ui = consoleOn(server, [address, ...patiently]);
	await ui.waitFor('python agent main');
	send(ui, 'ask');
	await ui.waitFor('Go on?');
	ui.press('ctrl+o');
	send(ui, 'surely');
	await ui.waitFor('answer: surely');
});

test("each side verifies the other's signatures, and its death shows", async () => {
	const {url, alice, bob} = await startNkeyServer({account: 'ACME'});
	const peer = await pythonAgent({url, nkey: alice.nkey, options: beatsOften});
	const nc = await connectWith({server: url, nkey: bob.nkey});
	const {get, becomes} = await track(nc);
	const verified = {trust: 'verified', signsBeats: true, intervalMs: 1000, beatFault: undefined};
	await eventually(() => expect(get(peer)).toMatchObject(verified));
	const {agent} = get(peer);
	expect((await talk(nc, agent, 'who')).text).toBe(`ACME.${bob.user} (verified user, claimed account)`);
	const {service} = await host(nc, {identity: nc.identity});
	expect((await talk(nc, agent, 'resolve')).text).toBe(service.instanceId);
	peer.kill();
	await becomes(peer, 'offline');
});

test('it refuses the unsigned, a stranger and a replay, and may name its key without signing', async () => {
	const {url, alice, bob} = await startNkeyServer();
	await pythonAgent({
		url,
		nkey: alice.nkey,
		identity: 'claimed',
		allow: bob.user,
		options: {min_sender_trust: 'signed'},
	});
	const as = options => connectWith({server: url, ...options});
	const [nc, stranger] = [await as({nkey: bob.nkey}), await as({nkey: alice.nkey})];
	const agent = await lookUp(nc);
	expect(trustOf(agent)).toBe('claimed');
	await expect(prompt(await as({nkey: bob.nkey, senderIdentity: 'off'}), agent, 'x')).rejects.toThrow('only signed');
	expect((await talk(stranger, agent, 'x')).error).toMatchObject({code: 403});
	const sub = agent.prompt.subject;
	const header = {'Agent-Sender': signSender({signer: bob.signer, account: '$G'}, {sub, payload: Buffer.from('x')})};
	expect(await rawPrompt(nc, 'x', header, sub).done()).toContain('response x');
	expect(await rawPrompt(nc, 'x', header, sub).done()).toEqual(['401 sender rejected', 'end']);
});

test('it attests us, and asks us, from another account', async () => {
	const {url, hoster, caller} = await startAccounts();
	const peer = await pythonAgent({url, nkey: hoster.nkey, options: {...beatsOften, operator_attested: true}});
	const nc = await connectWith({server: url, nkey: caller.nkey, inboxPrefix: 'mine'});
	const {get} = await track(nc);
	const {agent} = await until(() => get(peer)?.signsBeats && get(peer));
	expect((await talk(nc, agent, 'who')).text).toBe(`PEOPLE.${caller.user} (verified)`);
	expect((await talk(nc, agent, 'ask', 'yes')).text).toBe('answer: yes');
});

test('we judge each sender header as the official SDK does', async () => {
	const identity = {signer: newUser().signer, account: 'ACME'};
	const [subject, payload] = ['a.b', 'hello'];
	const signedWith = (fields = {}) =>
		JSON.parse(signSender(identity, {sub: subject, payload: Buffer.from(payload), ...fields}));
	const good = signedWith();
	const times = ['03:04:05Z', '03:04:05.123456789Z', '03:04:05+00:00', '03:04:05z', '03:04:05', '24:00:00Z', '03:04Z'];
	const changes = {
		v: [1, 2, 1.5, '1', true, null, undefined],
		name: [
			'',
			'n'.repeat(64),
			'n'.repeat(65),
			'🙂'.repeat(32),
			'🙂'.repeat(33),
			'a\tb',
			'\u0085',
			'\u202e',
			'\ud800',
			null,
		],
		account: ['OTHER', '$G', 'a.b', '', 'A'.repeat(56), 'b'.repeat(65), 7],
		user: [newUser().user, good.user.toLowerCase(), `${good.user.slice(0, -4)}AAAA`, undefined],
		sub: ['a.c', 'a.*', 'a..b', '.a', 'a.', 'a b', 'a\u0001', 'a\u00a0b', '', undefined],
		nonce: ['n', 'n'.repeat(65), 'a.b', '', undefined],
		sig: [undefined, '', `${good.sig}==`, good.sig.slice(1), signedWith().sig, null],
		unknown: ['x', 'x'.repeat(2048)],
	};
	const headers = [
		...times.map(time => signedWith({ts: `2026-01-02T${time}`})),
		signedWith({ts: '2026-02-30T00:00:00Z'}),
		...Object.entries(changes).flatMap(([name, values]) => values.map(value => ({...good, [name]: value}))),
		[],
	].map(fields => JSON.stringify(fields));
	const ours = headers.map(header => {
		try {
			return formatSender(
				verifySender({subject, data: Buffer.from(payload), headers: {'Agent-Sender': [header]}}, 'stored'),
			);
		} catch (error) {
			return error.code;
		}
	});
	const theirs = await pythonVerdicts(headers.map(header => ({subject, payload, header})));
	const byHeader = verdicts => Object.fromEntries(headers.map((header, index) => [header, verdicts[index]]));
	expect(byHeader(ours)).toEqual(byHeader(theirs));
	expect(new Set(ours).size).toBeGreaterThan(4);
});
