import {spawnSync} from 'node:child_process';
import {appendFileSync, existsSync, readFileSync, statSync} from 'node:fs';
import {expect, test} from 'vitest';
import {SignedLog} from '../../../source/core/history/signed.js';
import {sha256} from '../../../source/library/identity/reply-digest.js';
import {signerFromSeed, signReceipt} from '../../../source/library/index.js';
import {temporaryFolder} from '../../support/cleanup.js';
import {reservePort} from '../../support/ports.js';
import {cliPath, runCli} from '../../support/pty.js';
import {newUser, temporaryFile} from '../../support/secure-servers.js';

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

test.concurrent('ten trust commands at once lose no key', async () => {
	const file = `${temporaryFolder()}/new/trusted-keys`;
	const lines = Array.from({length: 10}, (_, index) => `person${index} ${newUser().user}`);
	const results = await Promise.all(lines.map(line => runCli(['trust', '--trusted-keys', file, ...line.split(' ')])));
	expect(results.map(({code}) => code)).toEqual(lines.map(() => 0));
	expect(readFileSync(file, 'utf8').trim().split('\n').sort()).toEqual(lines);
});

test.concurrent('trust replaces a lost key, and keeps groups', async () => {
	const [lost, fresh, bob] = [newUser().user, newUser().user, newUser().user];
	const file = temporaryFile(`alice ${lost}\nbob ${bob}\n`);
	const trust = (...args) => runCli(['trust', '--trusted-keys', file, ...args]);
	expect((await trust('alice', fresh)).stderr).toMatch(new RegExp(`still counts.*trust --retire ${lost}`));
	expect((await trust('--remove', lost)).code).toBe(0);
	expect((await trust('dave', '-')).code).toBe(0);
	expect((await trust('@prod', '2', 'of', 'alice', 'bob')).code).toBe(0);
	expect((await trust('--remove', 'bob')).stderr).toContain('Too few remain in @prod');
	expect((await trust()).stdout).toBe(`alice  ${fresh}\ndave   -\n@prod  2 of alice\n`);
});

test.concurrent('trust --retire dates a key under all its names, and the server forgets it', async () => {
	const [lost, fresh] = [newUser().user, newUser().user];
	const file = temporaryFile(`alice ${lost} old laptop\r\necho/alice/main ${lost}\r\nalice ${fresh}\r\n`);
	const trust = (...args) => runCli(['trust', '--trusted-keys', file, ...args]);
	expect(await trust('--retire', 'alice')).toMatchObject({
		code: 2,
		stderr: expect.stringContaining(`--retire ${lost}`),
	});
	expect((await trust('--retire', lost)).code).toBe(0);
	expect(readFileSync(file, 'utf8').replaceAll(/\d{4}-\S+Z/g, 'TIME')).toBe(
		`alice retired TIME ${lost} old laptop\r\necho/alice/main retired TIME ${lost}\r\nalice ${fresh}\r\n`,
	);
	expect((await trust('--server-config')).stdout.match(/nkey: \w+/g)).toEqual([`nkey: ${fresh}`]);
	expect(await trust('bob', lost)).toMatchObject({code: 2, stderr: expect.stringContaining('retired')});
	expect((await trust('--remove', lost)).code).toBe(0);
	expect(readFileSync(file, 'utf8')).toBe(`alice ${fresh}\r\n`);
});

test('keygen leaves no file behind if it cannot write the seed', () => {
	const file = `${temporaryFolder()}/key.nk`;
	const noRoom = ['-c', `trap '' XFSZ; ulimit -f 0; exec "$@"`, 'sh', process.execPath, cliPath, 'keygen', file];
	expect(spawnSync('/bin/sh', noRoom, {encoding: 'utf8'})).toMatchObject({status: 2, stdout: ''});
	expect(existsSync(file)).toBe(false);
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

test.concurrent.each(['2026-02-31', '2026-13-01', 'yesterday'])('audit refuses --since %s', async since => {
	expect(await runCli(['audit', '--since', since])).toMatchObject({
		code: 2,
		stderr: expect.stringContaining('--since must be a duration such as 7d, or a date'),
	});
});

test('audit stops checking once its reader has gone', () => {
	const HOME = temporaryFolder();
	const log = new SignedLog(`${HOME}/.local/state/agent-console/bus`);
	const hashes = {request: sha256(''), reply: sha256('yes'), files: [], questions: []};
	const claims = {...hashes, at: '2026-01-31T12:00:00Z', subject: 's', from: null, decision: null, error: null};
	const signed = {text: 'long '.repeat(60), files: [], from: {trust: 'unsigned'}, reply: 'yes'};
	const receipt = signReceipt(newUser().signer, claims);
	log.unwritten.push(...Array(2000).fill({...signed, receipt}));
	log.flush();
	appendFileSync(log.file, 'damaged\n');
	const stderrBefore = (reader: string) =>
		spawnSync('sh', ['-c', `"$0" "$1" audit | ${reader}`, process.execPath, cliPath], {
			env: {HOME, PATH: process.env.PATH},
			encoding: 'utf8',
		}).stderr;
	// The damaged lines are counted only at the end.
	expect(stderrBefore('tail -1')).toContain('1 damaged line');
	expect(stderrBefore('true')).toBe('');
});
