import {afterEach, expect, test, vi} from 'vitest';
import {signingOf} from '../../../source/library/connection/signing.js';
import {ConnectionState} from '../../../source/library/connection/state.js';
import {startServer} from '../../support/nats.js';
import {connectWith, newUser, startNkeyServer, startOperatorServer} from '../../support/secure-servers.js';

const signingWith = async (options: Parameters<typeof connectWith>[0]) => signingOf(await connectWith(options));
const as = (account: string) => ({signs: true, identity: {account}});
const unknown = (words: string) => ({signs: false, reason: 'account unknown', remedy: expect.stringContaining(words)});
const denied = 'publish: {deny: ["$SYS.>"]}';

afterEach(() => void vi.useRealTimers());

test('with no seed, or turned off, it says so without asking the server', async () => {
	const {url: server} = await startServer();
	const nc = await connectWith({server});
	expect(await signingOf(nc)).toMatchObject({reason: 'no seed', isRequired: false});
	expect(nc.stats().outMsgs).toBe(0);
	expect(await signingWith({server, senderIdentity: 'signed'})).toMatchObject({reason: 'no seed', isRequired: true});
	const off = {server, nkey: newUser().nkey, env: {NATS_SENDER_IDENTITY: 'off'}};
	expect(await signingWith(off)).toMatchObject({reason: 'turned off', isRequired: false});
});

test.each([
	[undefined, '$G'],
	['ACME', 'ACME'],
])('an NKEY user of account %s learns it from the server', async (account, expected) => {
	const {url: server, alice, bob} = await startNkeyServer({account});
	const nc = await connectWith({server, nkey: alice.nkey});
	expect(await signingOf(nc)).toMatchObject(as(expected));
	expect(await signingOf(nc, {signer: bob.signer})).toMatchObject({reason: 'wrong seed', isRequired: true});
	expect(await signingWith({server, nkey: alice.nkey, account: 'OTHER'})).toMatchObject({reason: 'wrong account'});
});

test('an account name that an ID cannot hold gives no identity', async () => {
	const {url: server, alice} = await startNkeyServer({account: 'acme+corp'});
	expect(await signingWith({server, nkey: alice.nkey})).toMatchObject({reason: 'unusable account name'});
});

test('a JWT tells the account, also when a signing key issued it', async () => {
	const {url: server, account, issue} = await startOperatorServer();
	for (const bySigningKey of [false, true]) {
		const nc = await connectWith({server, creds: (await issue({bySigningKey})).creds});
		expect(await signingOf(nc)).toMatchObject(as(account));
		expect(await signingOf(nc, {signer: newUser().signer})).toMatchObject({reason: 'wrong seed'});
		expect(nc.stats().outMsgs).toBe(0);
	}
});

test('an open server needs the account stated', async () => {
	const options = {server: (await startServer()).url, nkey: newUser().nkey};
	const nc = await connectWith(options);
	expect(await signingOf(nc, nc.identity)).toMatchObject({...unknown('`account`'), isRequired: false});
	expect(await signingWith({...options, account: 'ACME'})).toMatchObject(as('ACME'));
});

test('a denied lookup needs the account stated, and is tried again after 30 s', async () => {
	const {url: server, alice} = await startNkeyServer({permissions: denied});
	expect(await signingWith({server, nkey: alice.nkey, account: '$G'})).toMatchObject(as('$G'));
	const nc = await connectWith({server, nkey: alice.nkey, senderIdentity: 'signed'});
	expect(await signingOf(nc)).toMatchObject({...unknown('may not publish to $SYS.REQ.USER.INFO'), isRequired: true});
	await signingOf(nc);
	expect(nc.stats().outMsgs).toBe(1);
	vi.useFakeTimers({toFake: ['Date'], now: Date.now() + 30_001});
	await signingOf(nc);
	expect(nc.stats().outMsgs).toBe(2);
});

test('a server that does not offer the lookup needs the account stated', async () => {
	const {user, nkey} = newUser();
	const {url: server} = await startServer(`no_sys_acc: true\nauthorization {users: [{nkey: ${user}}]}`);
	expect(await signingWith({server, nkey})).toMatchObject(unknown('2.10'));
});

test('a token login cannot sign, and its token is not shown', async () => {
	const {url: server} = await startServer('authorization {token: sesame}');
	const signing = await signingOf(await connectWith({server, token: 'sesame'}), {signer: newUser().signer});
	expect(signing).toMatchObject({reason: 'wrong seed', isRequired: true});
	expect(JSON.stringify(signing)).not.toContain('sesame');
});

test('one lookup serves everyone until a reconnect', async () => {
	const {server, alice} = await startNkeyServer({account: 'OLD'});
	const nc = await connectWith({server: server.url, nkey: alice.nkey});
	await Promise.all([signingOf(nc), signingOf(nc)]);
	expect(await signingOf(nc)).toMatchObject(as('OLD'));
	expect(nc.stats().outMsgs).toBe(1);

	await server.stop();
	await expect.poll(() => ConnectionState.of(nc).isUp).toBe(false);
	expect(await signingOf(nc)).toMatchObject({reason: 'not connected'});
	await startServer(`accounts {NEW: {users: [{nkey: ${alice.user}}]}}`, {port: server.port});
	await expect.poll(() => ConnectionState.of(nc).isUp).toBe(true);
	expect(await signingOf(nc)).toMatchObject(as('NEW'));
});
