import fc from 'fast-check';
import {expect, test} from 'vitest';
import {KeyList} from '../../../source/library/approvals/key-list.js';
import {verifyBytes} from '../../../source/library/identity/keys.js';
import {encodeKey} from '../../../source/library/identity/nkey-codec.js';
import {Failure} from '../../../source/library/protocol/failure.js';
import {check} from '../../support/property.js';
import {newUser} from '../../support/secure-servers.js';
import {signers, keys as team} from './support.js';

test('a key list reads the same however it is spaced, and junk yields no key that it does not hold', () => {
	const keys = [newUser().user, newUser().user];
	const entry = fc.record({
		name: fc.constantFrom('alice', 'zoë', 'ci/ops/prod'),
		key: fc.constantFrom(...keys),
		comment: fc.constantFrom('', '# x', 'a b'),
	});
	const space = fc.constantFrom(' ', '\t', ' \t ', '\u00a0');
	check(
		fc.property(
			fc.array(entry),
			space,
			fc.constantFrom('\n', '\r\n', '\r', '\n\n# note\n'),
			(entries, gap, newline) => {
				const text = entries.map(({name, key, comment}) => ['', name, key, comment].join(gap) + newline).join('');
				expect(KeyList.parse(text).entries).toEqual(entries);
			},
		),
	);
	check(
		fc.property(fc.array(fc.oneof(fc.string(), fc.constantFrom(...keys, ' ', '\n', '#', 'bob'))), pieces => {
			let found = [];
			try {
				found = KeyList.parse(pieces.join('')).entries;
			} catch (error) {
				expect(error).toBeInstanceOf(Failure);
			}

			expect(keys).toEqual(expect.arrayContaining(found.map(({key}) => key)));
		}),
	);
});

test('a group admits any member, and a key stands for itself', () => {
	const admitted = (...whos) => Object.keys(signers).filter(name => team.admits(whos, signers[name].user));
	expect(admitted('@prod')).toEqual(['alice', 'aliceDesktop', 'bob', 'carol']);
	expect(admitted('erin', signers.stranger.user)).toEqual(['erin', 'stranger']);
	expect([admitted('dave'), admitted('@nobody'), admitted()]).toEqual([[], [], []]);
});

test.each(['@g 0 of a', '@g 2 a b', '@g two of a b', '@g a @h', `@g a ${signers.bob.user}`, '@ a', '@g a\n@g b'])(
	'the group %j fails the list',
	text => expect(() => KeyList.parse(text)).toThrow(/^Line \d of the key list/),
);

test.each([
	`01${'00'.repeat(31)}`,
	'00'.repeat(32),
	`${'00'.repeat(31)}80`,
	`ec${'ff'.repeat(30)}7f`,
	`ee${'ff'.repeat(30)}7f`,
	'26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05',
	'c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac03fa',
])('the point of small order %s is never trusted, and verifies nothing', point => {
	const key = encodeKey('user', Buffer.from(point, 'hex'));
	expect(() => KeyList.parse(`alice ${key}`)).toThrow('Anyone can make signatures');
	const neutral = Buffer.from(`01${'00'.repeat(63)}`, 'hex');
	expect([...'abcdefghijklmnop'].filter(text => verifyBytes(key, Buffer.from(text), neutral))).toEqual([]);
});

test.each(['retired', 'retired 2026-02-31', 'retired yesterday', 'retired 2026-01-31T12:00'])(
	'"alice %s <key>" fails the list',
	words => expect(() => KeyList.parse(`alice ${words} ${signers.alice.user}`)).toThrow('A retired key has a UTC time'),
);

test('a name is the same however its accents are composed', () => {
	const forms = ['NFC', 'NFD'].map(form => 'josé'.normalize(form));
	const by = signers.alice.user;
	for (const [written, typed] of [forms, forms.toReversed()]) {
		const list = KeyList.parse(`${written} ${by}\necho/${written}/main ${by}\n@team ${typed}`);
		for (const who of [typed, '@team', `human/${typed}/laptop`]) expect(list.keysOf(who)).toEqual([by]);
		expect(list.signerOf({by, subject: `agents.prompt.echo.${typed}.main`})).toBe('echo/josé/main');
	}
});

test('a name in another encoding is refused with its line, and a comment in one is not', () => {
	const parse = (text: string) => KeyList.parse(Buffer.from(text, 'latin1').toString());
	expect(parse(`jo ${signers.alice.user} Büro`).names).toEqual(['jo']);
	for (const line of [`josé ${signers.alice.user}`, '@team josé'])
		expect(() => parse(`# Team\n${line}`)).toThrow(/^Line 2 .* Save the file as UTF-8/);
});
