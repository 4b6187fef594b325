import {readFileSync} from 'node:fs';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {Login} from '../../../source/library/connection/login.js';
import {ReplyDigest, sha256} from '../../../source/library/identity/reply-digest.js';
import {Failure, openReceipt, signerFromSeed, signReceipt, verifyReceipt} from '../../../source/library/index.js';
import {check} from '../../support/property.js';
import {newUser} from '../../support/secure-servers.js';
import {hasShared, sharedPath} from '../../support/shared.js';

const facts = {
	subject: 'agents.prompt.human.alice.laptop',
	from: null,
	request: sha256('request'),
	reply: sha256('yes'),
	files: [{filename: 'a', sha256: sha256('a')}],
	questions: [{prompt: sha256('q'), answer: null}],
	error: null,
};
const signed = (signer = newUser().signer) =>
	signReceipt(signer, {...facts, at: '2026-01-01T00:00:00Z', decision: 'approve'});

test.skipIf(!hasShared)('gives the known answers', () => {
	const {seed, cases} = JSON.parse(readFileSync(sharedPath('vectors/receipt.json'), 'utf8'));
	for (const {valid, request, reply, files = [], questions = [], subject, claims, envelope} of cases) {
		const attachments = files.map(({filename, text}) => ({filename, content: Buffer.from(text)}));
		const digest = new ReplyDigest().add(reply, attachments);
		for (const {prompt, answer} of questions) digest.ask(prompt)(answer);
		const known = {...digest.hashes, subject, request: sha256(request), from: null, error: null};
		if (valid) {
			expect(verifyReceipt(envelope, known).claims).toEqual(claims);
			expect(signReceipt(signerFromSeed(seed), claims).envelope).toEqual(envelope);
		} else expect(() => verifyReceipt(envelope, known)).toThrow('final newline');
	}
});

test.each([
	{request: sha256('another')},
	{reply: sha256('no')},
	{files: []},
	{files: [{filename: 'b', sha256: sha256('a')}]},
	{questions: [{prompt: sha256('q'), answer: sha256('yes')}]},
	{subject: 'agents.prompt.human.bob.laptop'},
	{error: 500},
])('refuses a receipt for other facts: %j', change => {
	expect(() => verifyReceipt(signed().envelope, {...facts, ...change})).toThrow(Object.keys(change)[0]);
});

test('`from` may be missing, and never another key', () => {
	const [{signer}, us, other] = [newUser(), newUser(), newUser()];
	expect(verifyReceipt(signed().envelope, {...facts, from: us.user}).claims.from).toBeNull();
	const {envelope} = signReceipt(signer, {...signed().claims, from: other.user});
	expect(() => verifyReceipt(envelope, {...facts, from: us.user})).toThrow('"from"');
});

test('`by` names the key, whatever `keyid` says', () => {
	const [real, forged] = [signed().envelope, signed().envelope];
	// A signature or a payload that has passed before must not pass with another.
	for (const good of [real, forged]) openReceipt(good);
	expect(() => openReceipt({...real, signatures: forged.signatures})).toThrow('bad signature');
	expect(openReceipt({...real, signatures: [{...real.signatures[0], keyid: 'x'}]}).envelope).toEqual(real);
});

test('a login nonce shaped like a receipt yields no receipt', () => {
	const {signer} = newUser();
	const {claims, envelope} = signed(signer);
	const login = new Login(() => ({signer}));
	const nonceFor = payload =>
		`DSSEv1 ${envelope.payloadType.length} ${envelope.payloadType} ${payload.length} ${payload}`;
	const payload = JSON.stringify(claims);
	expect(login.answer(nonceFor(`${payload}\n`)).sig).toBeUndefined();
	const sig = Buffer.from(login.answer(nonceFor(payload)).sig, 'base64url').toString('base64');
	expect(() => openReceipt({...envelope, payload: btoa(payload), signatures: [{sig}]})).toThrow('final newline');
});

test('no change to a byte of the payload passes, and junk is refused with a Failure', () => {
	const {envelope} = signed();
	check(
		fc.property(fc.nat(), fc.integer({min: 1, max: 255}), (index, flip) => {
			const bytes = Buffer.from(envelope.payload, 'base64');
			bytes[index % bytes.length] ^= flip;
			expect(() => openReceipt({...envelope, payload: bytes.toString('base64')})).toThrow(Failure);
		}),
	);
	check(
		fc.property(fc.constantFrom(...Object.keys(envelope)), fc.jsonValue(), (field, junk) => {
			for (const value of [junk, {...envelope, [field]: junk}]) expect(() => openReceipt(value)).toThrow(Failure);
		}),
	);
});

test('a reply hashes the same however it is cut, even within a character', () => {
	check(
		fc.property(fc.string({unit: 'grapheme'}), fc.nat(), (text, cut) => {
			const at = cut % (text.length + 1);
			expect(new ReplyDigest().add(text.slice(0, at), []).add(text.slice(at), []).hashes.reply).toBe(sha256(text));
		}),
	);
});
