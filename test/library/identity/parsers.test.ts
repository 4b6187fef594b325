import {inspect} from 'node:util';
import {createAccount, fromSeed} from '@nats-io/nkeys';
import fc from 'fast-check';
import {describe, expect, test} from 'vitest';
import {formatAgentId, parseAgentId} from '../../../source/library/identity/agent-id.js';
import {isUserKey, newUserSeed, shortKey, signerFromSeed} from '../../../source/library/identity/keys.js';
import {decodeKey, encodeKey} from '../../../source/library/identity/nkey-codec.js';
import {claimedId, registrationMetadata, registrationTrust} from '../../../source/library/identity/registration.js';
import {hasGoodSignature, readSenderHeader, signSender} from '../../../source/library/identity/sender-header.js';
import {Failure, ProtocolError} from '../../../source/library/protocol/failure.js';
import {toBytes, toText} from '../../../source/library/protocol/json.js';
import {check} from '../../support/property.js';

const seed = newUserSeed();
const signer = signerFromSeed(seed);
const {user} = signer;
const identity = {signer, account: 'ACME'};
const keyBytes = fc.uint8Array({minLength: 32, maxLength: 32});
const damage = (text: string, at: number) => text.slice(0, at) + (text[at] === 'B' ? 'C' : 'B') + text.slice(at + 1);

describe('keys', () => {
	test('agree with the nkeys package', () => {
		const theirs = fromSeed(toBytes(seed));
		expect(user).toBe(theirs.getPublicKey());
		expect([...signer.sign(toBytes('text'))]).toEqual([...theirs.sign(toBytes('text'))]);
		expect(shortKey(user)).toBe(`${user.slice(0, 4)}…${user.slice(52)}`);
	});

	test('round-trip, and any one wrong character shows', () => {
		check(
			fc.property(keyBytes, fc.nat(55), (bytes, at) => {
				expect(decodeKey('user', encodeKey('user', bytes))).toEqual(bytes);
				expect(isUserKey(damage(encodeKey('user', bytes), at))).toBe(false);
			}),
		);
	});

	test('a seed is found however it was saved', () => {
		const padding = fc.string({unit: fc.constantFrom(' ', '\t', '\n', '\r\n', '\ufeff')});
		const forms = fc.constantFrom(seed, `-----BEGIN USER NKEY SEED-----\r\n${seed}\r\n------END USER NKEY SEED------`);
		const property = fc.property(padding, forms, padding, (...parts) => signerFromSeed(parts.join('')).user === user);
		check(property, 50);
	});

	test('a damaged seed is refused and not quoted', () => {
		check(
			fc.property(fc.nat(57), fc.boolean(), (at, isCut) => {
				const read = () => signerFromSeed(isCut ? seed.slice(0, at) : damage(seed, at));
				expect(read).toThrow(Failure);
				expect(read).not.toThrow(/[A-Z2-7]{8}/);
			}),
		);
	});

	test('the wrong kind of key is named', () => {
		expect(() => signerFromSeed(user)).toThrow('public key');
		expect(() => signerFromSeed(toText(createAccount().getSeed()))).toThrow("account's");
	});

	test('a signer does not show its seed', () => {
		expect(inspect(signer, {showHidden: true, depth: 9}) + JSON.stringify(signer)).not.toContain(seed.slice(4, 20));
	});
});

test('an agent ID parses only as exactly itself', () => {
	const account = fc.oneof(
		fc.stringMatching(/^[\w-]{1,20}$/),
		fc.constant('$G'),
		keyBytes.map(bytes => encodeKey('account', bytes)),
	);
	check(
		fc.property(account, fc.string({unit: 'binary-ascii', minLength: 1}), (name, noise) => {
			expect(parseAgentId(formatAgentId({account: name, user}))).toEqual({account: name, user});
			expect(parseAgentId(`${name}.${user}${noise}`)).toBeUndefined();
			expect(parseAgentId(`${noise}.${user}`) !== undefined).toBe(/^(?:[\w-]+|\$G)$/.test(noise));
		}),
	);
});

describe('the sender header', () => {
	const payload = toBytes('hello');
	const good = JSON.parse(signSender({...identity, name: 'Alice'}, {sub: 'a.b', payload}));
	const read = (...values: string[]) => readSenderHeader({'Agent-Sender': values});
	const readWith = (changes: object) => read(JSON.stringify({...good, ...changes}));

	test.each([
		{v: '1'},
		{v: undefined},
		{account: undefined},
		{account: 'a b'},
		{user: damage(user, 9)},
		{name: 'x'.repeat(65)},
		{name: 'a\u009b'},
		{name: '\ud800'},
		{name: null},
		{sub: undefined},
		{sub: 'a\nb'},
		{ts: undefined},
		{ts: '2026-01-01T00:00:00+00:00'},
		{ts: '2026-02-30T00:00:00Z'},
		{nonce: undefined},
		{nonce: 'n'.repeat(65)},
		{sig: `${good.sig}==`},
	])('is malformed with change %#', changes => expect(() => readWith(changes)).toThrow(ProtocolError));

	test('is malformed when doubled or over 2,048 bytes', () => {
		expect(() => read(JSON.stringify(good), JSON.stringify(good))).toThrow(ProtocolError);
		expect(() => readWith({extra: 'é'.repeat(1000)})).toThrow(ProtocolError);
	});

	test('is absent in another version or capitalisation', () => {
		expect(read('{"v":2}')).toBeUndefined();
		expect(readSenderHeader({'agent-sender': [JSON.stringify(good)]})).toBeUndefined();
	});

	test('may have unknown fields and fractions of a second', () => {
		expect(readWith({extra: [], ts: '2026-01-01T00:00:00.123456789Z'})?.proof).toBeDefined();
	});

	test('is not written if it could not be read', () => {
		expect(() => signSender({...identity, name: 'a\nb'}, {sub: 'a', payload})).toThrow(Failure);
		expect(() => signSender(identity, {sub: 'a'.repeat(2000), payload})).toThrow(Failure);
	});

	test('never verifies once a signed field is changed, and fails in one way only', () => {
		const field = fc.constantFrom('v', 'account', 'user', 'sub', 'ts', 'nonce', 'sig');
		const changed = fc
			.tuple(field, fc.oneof(fc.jsonValue(), fc.string()))
			.filter(([name, value]) => good[name] !== value)
			.map(([name, value]) => JSON.stringify({...good, [name]: value}));
		check(
			fc.property(fc.oneof(changed, fc.json(), fc.string()), text => {
				try {
					const header = read(text);
					return !header || !hasGoodSignature(header, payload);
				} catch (error) {
					return error instanceof ProtocolError;
				}
			}),
			1000,
		);
	});
});

test('a registration is verified, claimed or unsigned', () => {
	const names = {agent: 'pi', owner: 'alice'};
	const metadata = {...names, ...registrationMetadata(identity, {...names, promptSubject: 'a.b'})};
	expect(claimedId(metadata)).toEqual({account: 'ACME', user});
	expect(registrationTrust(metadata, 'a.b')).toBe('verified');
	expect(registrationTrust(metadata, 'a.c')).toBe('claimed');
	for (const field of ['agent', 'owner', 'account', 'id_sig']) {
		expect(registrationTrust({...metadata, [field]: 'other'}, 'a.b')).toBe('claimed');
	}

	expect(registrationTrust(names, 'a.b')).toBe('unsigned');
});
