import {readFileSync, statSync} from 'node:fs';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {KeyList} from '../../source/library/approvals/key-list.js';
import {Failure, signerFromSeed} from '../../source/library/index.js';
import {temporaryFolder} from '../support/cleanup.js';
import {reservePort} from '../support/ports.js';
import {check} from '../support/property.js';
import {runCli} from '../support/pty.js';
import {newUser, temporaryFile} from '../support/secure-servers.js';

test.concurrent('keygen writes a private seed once, and prints only the public key', async () => {
	const file = `${temporaryFolder()}/keys/me.nk`;
	const {stdout, stderr} = await runCli(['keygen', file]);
	const seed = readFileSync(file, 'utf8');
	expect([stdout, statSync(file).mode & 0o777]).toEqual([`${signerFromSeed(seed).user}\n`, 0o600]);
	expect(stderr).not.toContain(seed.trim());
	expect([(await runCli(['keygen', file])).code, readFileSync(file, 'utf8')]).toEqual([2, seed]);
});

test.concurrent('trust adds, lists and removes, and leaves the rest of the file as it was', async () => {
	const [alice, bob] = [newUser(), newUser()];
	const original = `\ufeff# the team\r\n\r\nalice\t${alice.user}\tlaptop`;
	const bytes = Buffer.concat([Buffer.from(original), Buffer.from('\r\n# Jos\xe9', 'latin1')]);
	const file = temporaryFile(bytes);
	const trust = (...args) => runCli(['trust', '--trusted-keys', file, ...args]);
	for (const _twice of [1, 2]) expect((await trust('bob', bob.user)).code).toBe(0);
	expect((await trust()).stdout).toBe(`alice  ${alice.user}  laptop\nbob    ${bob.user}\n`);
	for (const args of [
		['carol', bob.user],
		['carol', alice.seed],
		[alice.seed, alice.user],
		['--remove', 'carol'],
	]) {
		const {code, stderr} = await trust(...args);
		expect([code, stderr.includes(alice.seed)]).toEqual([2, false]);
	}

	await trust('--remove', 'bob');
	expect(readFileSync(file, 'latin1')).toBe(`${bytes.toString('latin1')}\r\n`);
});

test.concurrent('a bad line is named, and no gate runs on the rest', async () => {
	const {user} = newUser();
	const file = temporaryFile(`alice ${user}\nbob ${user.slice(0, 55)}\n`);
	const result = await runCli([
		'confirm',
		'Deploy?',
		'--from',
		'alice',
		'--trusted-keys',
		file,
		'-s',
		`127.0.0.1:${await reservePort()}`,
	]);
	expect(result).toMatchObject({code: 2, stderr: expect.stringContaining('Line 2 of')});
});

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

test.concurrent.each(['2026-02-31', '2026-13-01', 'yesterday'])('audit refuses --since %s', async since => {
	expect(await runCli(['audit', '--since', since])).toMatchObject({
		code: 2,
		stderr: expect.stringContaining('--since must be'),
	});
});
