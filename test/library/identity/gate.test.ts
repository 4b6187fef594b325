import {afterEach, describe, expect, test, vi} from 'vitest';
import {request as ask, toNatsHeaders} from '../../../source/library/connection/messages.js';
import {SenderGate} from '../../../source/library/identity/gate.js';
import {newUserSeed, signerFromSeed} from '../../../source/library/identity/keys.js';
import {NonceCache} from '../../../source/library/identity/nonces.js';
import {signSender, timestamp} from '../../../source/library/identity/sender-header.js';
import {toBytes, toText} from '../../../source/library/protocol/json.js';
import {startServer} from '../../support/nats.js';
import {connectWith, newUser} from '../../support/secure-servers.js';

const signer = signerFromSeed(newUserSeed());
const id = {account: 'ACME', user: signer.user};
const subject = 'agents.prompt.a.b.c';
const data = toBytes('hello');
const withHeader = (value: string, more = {}) => ({subject, data, headers: {'Agent-Sender': [value], ...more}});
const signed = (changes = {}, more = {}) =>
	withHeader(signSender({signer, account: 'ACME', name: 'Al'}, {sub: subject, payload: data, ...changes}), more);
const claimed = withHeader(JSON.stringify({v: 1, ...id}));
const absent = {subject, data};

const outcome = (gate: SenderGate, request: Parameters<SenderGate['admit']>[0]) =>
	gate.admit(request).then(
		sender => sender.trust,
		error => `${error.code} ${error.message}`,
	);
const outcomes = (gate: SenderGate, ...requests: Parameters<SenderGate['admit']>[0][]) =>
	Promise.all(requests.map(request => outcome(gate, request)));
const rejected = '401 sender rejected';
const required = '401 signature required';

afterEach(() => void vi.useRealTimers());

test('classes senders, and takes a malformed header for an error', async () => {
	const requests = [signed(), claimed, absent, withHeader('{"v":2}'), withHeader('{')];
	const malformed = '400 malformed Agent-Sender header';
	expect(await outcomes(new SenderGate(), ...requests)).toEqual([
		'verified',
		'claimed',
		'unsigned',
		'unsigned',
		malformed,
	]);
	const strict = new SenderGate({minSenderTrust: 'signed'});
	expect(await outcomes(strict, ...requests)).toEqual(['verified', required, required, required, malformed]);
});

test.each([
	['another payload', () => ({payload: toBytes('other')})],
	['another subject', () => ({sub: 'agents.prompt.a.b.d'})],
	['a pattern', () => ({sub: 'agents.>'})],
	['the past', () => ({ts: timestamp(Date.now() - 31_000)})],
	['the future', () => ({ts: timestamp(Date.now() + 40_000)})],
])('a signature for %s is refused, not downgraded', async (_, changes) => {
	expect(await outcome(new SenderGate(), signed(changes()))).toBe(rejected);
});

describe('nonces', () => {
	test('admit one of two copies that arrive together, even behind a slow hook', async () => {
		const request = signed();
		expect(await outcomes(new SenderGate({acceptSender: async () => true}), request, request)).toEqual([
			'verified',
			rejected,
		]);
	});

	test('are not used up by a forgery or by another user', async () => {
		const other = {signer: signerFromSeed(newUserSeed()), account: 'ACME'};
		const others = withHeader(signSender(other, {sub: subject, payload: data, nonce: 'n'}));
		const forged = signed({nonce: 'n', payload: toBytes('other')});
		expect(await outcomes(new SenderGate(), forged, others, signed({nonce: 'n'}))).toEqual([
			rejected,
			'verified',
			'verified',
		]);
	});

	test('last until ts plus the window, not arrival plus the window', async () => {
		vi.useFakeTimers({now: 1_800_000_000_000});
		const gate = new SenderGate();
		const early = signed({nonce: 'n', ts: timestamp(Date.now() + 30_000)});
		expect(await outcome(gate, early)).toBe('verified');
		vi.advanceTimersByTime(60_000);
		expect(await outcome(gate, early)).toBe(rejected);
		vi.advanceTimersByTime(1000);
		expect(await outcome(gate, signed({nonce: 'n'}))).toBe('verified');
	});

	test('beyond 100,000 lose the soonest to expire, with one warning', () => {
		const warn = vi.fn();
		const cache = new NonceCache(warn);
		for (let index = 0; index < 99_998; index++) cache.add(`late${index}`, 9000);
		for (const key of ['soon1', 'soon2']) cache.add(key, 2000);
		expect(warn).not.toHaveBeenCalled();
		for (const key of ['new1', 'new2']) cache.add(key, 5000);
		expect(['soon1', 'soon2', 'late0', 'new1', 'new2'].filter(key => cache.has(key, 0))).toEqual([
			'late0',
			'new1',
			'new2',
		]);
		expect(warn).toHaveBeenCalledOnce();
	});
});

test('a hook refuses with 403 or 401, and its exception stays private', async () => {
	const refusing = new SenderGate({acceptSender: async () => false});
	expect(await outcomes(refusing, signed(), claimed, absent)).toEqual(['403 sender rejected', required, required]);
	const onError = vi.fn();
	const broken = new SenderGate({acceptSender: () => Promise.reject(new Error('secret')), onError});
	expect(await outcome(broken, signed())).toBe('500 server error');
	expect(onError).toHaveBeenCalledWith(new Error('secret'));
});

test('status is classed, never refused, and shares its nonces', async () => {
	const acceptSender = vi.fn();
	const gate = new SenderGate({minSenderTrust: 'signed', acceptSender});
	const request = signed();
	const trusts = [request, request, claimed, withHeader('{')].map(each => gate.classify(each).trust);
	expect(trusts).toEqual(['verified', 'unsigned', 'claimed', 'unsigned']);
	expect(await outcome(gate, request)).toBe(rejected);
	expect(acceptSender).not.toHaveBeenCalled();
});

test('only a verified sender resolves to an agent', async () => {
	const gate = new SenderGate({resolveAgent: async found => `agent of ${found.account}`});
	const addresses = [signed(), claimed, absent].map(request => gate.classify(request).resolve());
	expect(await Promise.all(addresses)).toEqual(['agent of ACME', undefined, undefined]);
});

test('the token at the account position must be the account', async () => {
	const at = (arrived: string, sub = 'ask.me') => ({...signed({sub}), subject: arrived});
	const requests = [at('ask.ACME.me'), at('ask.ACME.me', 'ask.ACME.me'), at('ask.OTHER.me'), at('ask', 'ask')];
	const gate = new SenderGate({accountTokenPosition: 2});
	expect(await outcomes(gate, ...requests)).toEqual(['verified', 'verified', rejected, rejected]);
	expect(() => new SenderGate({accountTokenPosition: 0})).toThrow('accountTokenPosition');
});

test("the operator's stamp counts only in attested mode", async () => {
	const stamped = (...values: string[]) => signed({}, {'Nats-Request-Info': values});
	const good = '{"acc":"ACME"}';
	const gate = new SenderGate({operatorAttested: true});
	expect(await gate.admit(stamped(good))).toMatchObject({id, name: 'Al', isAttested: true});
	expect(await gate.admit(signed())).toMatchObject({isAttested: false});
	for (const values of [['{"acc":"OTHER"}'], ['{"acc":"ACME","user":"bob"}'], ['{'], [good, good]]) {
		expect(await outcome(gate, stamped(...values))).toBe(rejected);
		expect(await new SenderGate().admit(stamped(...values))).toMatchObject({isAttested: false});
	}

	expect(await new SenderGate().admit(stamped(good))).toMatchObject({isAttested: false});
});

test('takes nats.js headers', async () => {
	const headers = toNatsHeaders({'Agent-Sender': signed().headers['Agent-Sender'].join()});
	expect(await outcome(new SenderGate(), {subject, data, headers})).toBe('verified');
});

test('verifies across accounts, behind a renamed import with an account token', async () => {
	const [host, caller] = [newUser(), newUser()];
	const {url} = await startServer(`accounts {
		HOST: {users: [{nkey: ${host.user}}], exports: [{service: "ask.*.me", account_token_position: 2}]}
		APP: {
			users: [{nkey: ${caller.user}}]
			imports: [{service: {account: HOST, subject: "ask.APP.me"}, to: "local.ask", share: true}]
		}
	}`);
	const gate = new SenderGate({accountTokenPosition: 2, operatorAttested: true});
	const hosting = await connectWith({server: url, nkey: host.nkey});
	hosting.subscribe('ask.*.me', {
		callback: (_, message) => void message.respond(JSON.stringify(gate.classify(message))),
	});
	await hosting.flush();
	const nc = await connectWith({server: url, nkey: caller.nkey});
	async function send(identity: Parameters<typeof signSender>[0], sub: string) {
		const headers = {'Agent-Sender': signSender(identity, {sub, payload: data})};
		const reply = await ask(nc, 'local.ask', {data, headers, timeoutMs: 5000});
		return reply && JSON.parse(toText(reply.data));
	}

	const own = {signer: caller.signer, account: 'APP'};
	expect(await send(own, 'ask.me')).toMatchObject({trust: 'verified', isAttested: true});
	expect(await send(own, 'local.ask')).toEqual({trust: 'unsigned'});
	expect(await send({...own, account: 'HOST'}, 'ask.me')).toEqual({trust: 'unsigned'});
	expect(await send({...own, signer}, 'ask.me')).toEqual({trust: 'unsigned'});
});
