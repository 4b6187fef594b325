import {expect, test} from 'vitest';
import {signerFromCreds, signHeartbeat, verifySenderHeader} from '../../../source/library/index.js';
import {credsText, newUser} from '../../support/secure-servers.js';

const {user, seed, signer} = newUser();
const jwt = `eyJ0.${Buffer.from(JSON.stringify({iss: 'ACME', sub: user})).toString('base64url')}.sig`;

test('a creds file gives a signer and its account, unless its two halves differ', () => {
	expect(signerFromCreds(credsText(jwt, seed).replaceAll('\n', '\r\n'))).toMatchObject({user, account: 'ACME'});
	expect(() => signerFromCreds(credsText(jwt, newUser().seed))).toThrow('belongs to another user');
	expect(() => signerFromCreds(seed)).toThrow('use signerFromSeed()');
});

test('a heartbeat is signed with its own time, and a header verifies apart from its message', () => {
	const [subject, ts] = ['agents.hb.echo.me.main', '2026-01-31T12:00:00Z'];
	const data = Buffer.from(JSON.stringify({ts}));
	const header = signHeartbeat({signer, account: 'ACME'}, subject, data);
	expect(verifySenderHeader(header, {subject, data}, 'stored')).toMatchObject({
		trust: 'verified',
		signedAt: Date.parse(ts),
	});
	expect(() => verifySenderHeader(header, {subject, data: Buffer.from('{}')}, 'stored')).toThrow('sender rejected');
	expect(() => signHeartbeat({signer, account: 'ACME'}, subject, Buffer.from('{}'))).toThrow('"ts"');
});
