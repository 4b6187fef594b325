import {jetstreamManager} from '@nats-io/jetstream';
import {afterEach, describe, expect, test, vi} from 'vitest';
import {request as ask, toNatsHeaders} from '../../../source/library/connection/messages.js';
import {SenderGate} from '../../../source/library/identity/gate.js';
import {newUserSeed, signerFromSeed} from '../../../source/library/identity/keys.js';
import {NonceCache} from '../../../source/library/identity/nonces.js';
import {formatSender, verifySender} from '../../../source/library/identity/sender.js';
import {signSender, timestamp} from '../../../source/library/identity/sender-header.js';
import {toBytes, toText} from '../../../source/library/protocol/json.js';
import {temporaryFolder} from '../../support/cleanup.js';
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

	test('can be shared by gates, unless the cache would forget within their window', async () => {
		const [nonceCache, request] = [new NonceCache(), signed()];
		const twice = [0, 1].map(() => outcome(new SenderGate({nonceCache}), request));
		expect(await Promise.all(twice)).toEqual(['verified', rejected]);
		expect(() => new SenderGate({nonceCache, replayWindowMs: 60_000})).toThrow('forget too soon');
	});

	test('are not recorded without a time, which would let every replay pass', () => {
		for (const time of [undefined, timestamp()])
			expect(() => new NonceCache().record('u', 'n', time)).toThrow('signedAt');
	});

	test('beyond 100,000 lose the soonest to expire, with one warning', () => {
		const warn = vi.fn();
		const cache = new NonceCache({onError: warn});
		for (let index = 0; index < 99_998; index++) cache.record('u', `late${index}`, 9000, 0);
		for (const nonce of ['soon1', 'soon2']) cache.record('u', nonce, 2000, 0);
		expect(warn).not.toHaveBeenCalled();
		expect(['new1', 'new2', 'new2'].map(nonce => cache.record('u', nonce, 5000, 0))).toEqual([true, true, false]);
		const kept = ['soon1', 'soon2', 'late0', 'new1', 'new2'].filter(nonce => cache.has('u', nonce, 0));
		expect([kept, cache.size]).toEqual([['late0', 'new1', 'new2'], 100_000]);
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

test('a misspelt option is refused, and so is signing with no account', () => {
	expect(() => new SenderGate({acceptSenders: () => false})).toThrow('no option "acceptSenders"');
	expect(() => signSender({signer}, {sub: subject, payload: data})).toThrow('{signer, account}');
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
	const gate = new SenderGate({resolveAgent: async found => ({owner: found.account})});
	const agents = [signed(), claimed, absent].map(request => gate.classify(request).resolve());
	expect(await Promise.all(agents)).toEqual([{owner: 'ACME'}, undefined, undefined]);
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

describe('verifySender', () => {
	const old = () => signed({ts: timestamp(0), nonce: 'n'});

	test('keeps no state, and minds age and replay only in a live message', () => {
		const request = signed();
		expect([0, 1].map(() => verifySender(request, 'live').trust)).toEqual(['verified', 'verified']);
		expect(() => verifySender(request, 'live', {nonceSeen: () => true})).toThrow('sender rejected');
		expect(() => verifySender(old(), 'live')).toThrow('sender rejected');
		expect(verifySender(old(), 'stored', {nonceSeen: () => true})).toMatchObject({id, nonce: 'n', signedAt: 0});
		for (const change of [{subject: 'other'}, {data: toBytes('other')}]) {
			expect(() => verifySender({...old(), ...change}, 'stored')).toThrow('sender rejected');
		}

		expect(() => verifySender(old())).toThrow('"live" or "stored"');
	});

	test('takes a message from a JetStream consumer, or from the stream', async () => {
		const nc = await connectWith({server: (await startServer(`jetstream {store_dir: "${temporaryFolder()}"}`)).url});
		await nc.request('$JS.API.STREAM.CREATE.log', JSON.stringify({name: 'log', subjects: [subject]}));
		await nc.request(subject, data, {headers: toNatsHeaders({'Agent-Sender': old().headers['Agent-Sender'][0]})});
		const delivered = nc.subscribe('deliver')[Symbol.asyncIterator]();
		const config = {deliver_subject: 'deliver', ack_policy: 'none'};
		await nc.request('$JS.API.CONSUMER.CREATE.log', JSON.stringify({stream_name: 'log', config}));
		expect(verifySender((await delivered.next()).value, 'stored')).toMatchObject({trust: 'verified', id});
		const stored = await (await jetstreamManager(nc)).streams.getMessage('log', {seq: 1});
		expect(verifySender(stored, 'stored')).toMatchObject({trust: 'verified', id});
	});
});

test('a formatted sender always says what it proves', () => {
	const requests = [signed({}, {'Nats-Request-Info': ['{"acc":"ACME"}']}), signed(), claimed, absent];
	expect(requests.map(each => formatSender(verifySender(each, 'live', {operatorAttested: true})))).toEqual([
		`ACME.${id.user} (verified)`,
		`ACME.${id.user} (verified user, claimed account)`,
		`ACME.${id.user} (claimed)`,
		'(no sender)',
	]);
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
