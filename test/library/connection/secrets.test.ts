import path from 'node:path';
import {inspect} from 'node:util';
import {describe, expect, test} from 'vitest';
import {credsText, newOperator, newUser, temporaryFile} from '../../support/secure-servers.js';
import {prod, refusal, resolve, sent} from './support.js';

// Nothing here connects: these tests read the settings only.

describe('references', () => {
	test('work in options and variables', () => {
		const file = `file://${temporaryFile('\ufeff a b \r\n\r\n')}`;
		expect(sent({}, {user: 'alice', password: file}).pass).toBe(' a b ');
		expect(sent({}, {env: {NATS_TOKEN: 'ENV://MINE', MINE: 't'}}).auth_token).toBe('t');
		expect(refusal({}, {token: 'env://UNSET'})).toContain('UNSET');
		expect(refusal({}, {token: `file://${temporaryFile('\n')}`})).toContain('is empty');
	});

	test('a path has its variables expanded, unless it names a file as it is', () => {
		const {seed, nkey, user} = newUser();
		expect(sent({}, {env: {NATS_NKEY: '$KEYS/user.nk', KEYS: path.dirname(nkey)}}).nkey).toBe(user);
		expect(sent({}, {nkey: temporaryFile(seed, '$G.nk')}).nkey).toBe(user);
	});

	test('a JWT and its seed may be values or files, from one source or two', async () => {
		const {jwt, seed, user, nkey} = await (await newOperator()).issue();
		for (const options of [
			{jwt, seed},
			{jwt: temporaryFile(`${jwt}\n`), seed: nkey},
			{jwt, env: {NATS_SEED: `file://${nkey}`}},
			{seed, env: {NATS_JWT: jwt}},
		]) {
			expect(sent({}, options)).toMatchObject({jwt, nkey: user});
		}

		expect(sent({user_jwt: jwt, user_seed: seed}, {seed: newUser().seed}).jwt).toBeUndefined();
		expect(refusal({}, {jwt, seed: './missing.nk'})).toContain('no such file');
		expect(refusal({}, {jwt, seed: seed.slice(0, 30)})).not.toContain(seed.slice(4, 20));
	});
});

describe('secrets', () => {
	test('creds work with CRLF, and must hold one user', async () => {
		const {jwt, seed, user, nkey} = await (await newOperator()).issue();
		const creds = temporaryFile(`\ufeff\r\n${credsText(jwt, seed).replaceAll('\n', '\r\n').trim()}`);
		expect(sent({}, {creds})).toMatchObject({jwt, nkey: user});
		expect(refusal({}, {creds: temporaryFile(credsText(jwt, newUser().seed))})).toContain('another user');
		expect(refusal({}, {creds: nkey})).toContain('`nkey`');
	});

	test('a file saved as UTF-16 with a byte order mark reads like any other', () => {
		const {seed, user} = newUser();
		const littleEndian = Buffer.from(`\ufeff${seed}\r\n`, 'utf16le');
		for (const bytes of [littleEndian, Buffer.from(littleEndian).swap16()])
			expect(sent({}, {nkey: temporaryFile(bytes)})).toMatchObject({nkey: user});
	});

	test('a file that is huge or endless is refused', () => {
		for (const nkey of ['/dev/zero', temporaryFile(Buffer.alloc(9 * 1024 * 1024))])
			expect(refusal({}, {nkey})).toContain('over the limit of 8 MB');
	});

	test('a damaged file is named and never printed', () => {
		const {seed} = newUser();
		const nkey = temporaryFile(seed.slice(0, -1));
		expect(refusal({}, {nkey})).toContain(nkey);
		for (const options of [{nkey}, {nkey: seed}, {creds: seed}, {tlsca: seed}, {context: seed}]) {
			expect(refusal({}, options)).not.toContain(seed.slice(4, 20));
		}
	});

	test('logging the settings shows none', () => {
		const settings = [resolve(prod), resolve({url: 'hunter2@a.test'}), resolve({token: 'hunter2'})];
		expect(inspect(settings, {depth: 9, showHidden: true}) + JSON.stringify(settings)).not.toContain('hunter2');
		expect(resolve({token: 'a'}).principal).not.toBe(resolve({token: 'b'}).principal);
	});
});
