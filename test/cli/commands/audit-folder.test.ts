import {execFileSync} from 'node:child_process';
import {mkdirSync, readFileSync, symlinkSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {pathsIn} from '../../../source/core/approvals/receipt-folder.js';
import {writeReceiptFile} from '../../../source/library/approvals/receipt-file.js';
import {readRequest} from '../../../source/library/approvals/request.js';
import {signReceipt} from '../../../source/library/identity/receipt.js';
import {sha256} from '../../../source/library/identity/reply-digest.js';
import {newCallId} from '../../../source/library/index.js';
import {temporaryFolder} from '../../support/cleanup.js';
import {hostile, liveControl} from '../../support/cli.js';
import {runCli} from '../../support/pty.js';
import {newUser, temporaryFile} from '../../support/secure-servers.js';

function newLog() {
	const keys = {alice: newUser(), bob: newUser(), ci: newUser(), mallory: newUser()};
	const list = `${['alice', 'bob', 'ci'].map(name => `${name} ${keys[name].user}\n`).join('')}@prod 2 of alice bob\n`;
	const env = {AGENT_CONSOLE_TRUSTED_KEYS: temporaryFile(list)};
	const folder = temporaryFolder();
	return {
		keys,
		env,
		folder,
		audit: (args = [], more = {}) => runCli(['audit', folder, ...args], {env: {...env, ...more}}),
		/** Each of `by` is a name, with a leading `-` for a rejection. */
		add(name, prompt, by: string[], {at = '2026-01-31T12:00:00Z', ...fields} = {}) {
			const terms = {from: by.map(each => each.replace('-', '')), need: by.length};
			const request = readRequest(
				Buffer.from(JSON.stringify({prompt, call_id: newCallId(), confirm: true, terms, ...fields})),
			);
			const evidence = by.map(each => {
				const [who, decision, reply] = each.startsWith('-')
					? [each.slice(1), 'reject', 'no']
					: [each, 'approve', 'yes'];
				const facts = {
					subject: `agents.prompt.human.${who}.laptop`,
					from: keys.ci.user,
					request: request.digest,
					error: null,
				};
				const texts = {files: [], questions: []};
				return {
					receipt: signReceipt(keys[who].signer, {...facts, ...texts, at, decision, reply: sha256(reply)}),
					...texts,
					reply,
				};
			});
			writeFileSync(path.join(folder, name), writeReceiptFile(request, evidence));
			return request.digest;
		},
		edit(name, from, to) {
			const file = path.join(folder, name);
			writeFileSync(file, readFileSync(file, 'utf8').replace(from, to));
		},
	};
}

const findings = (stdout: string) =>
	stdout
		.trimEnd()
		.split('\n')
		.map(line => line.replace(/^\S+ {2}\w{8} {2}/, '').replace(/U\w{3}…\w{4}/, 'KEY'));

test.concurrent('each request has a line, and only --from holds it to more than its own terms', async () => {
	const {add, edit, audit, folder, keys} = newLog();
	const id = add('1.json', 'Deploy 1?', ['alice', 'bob'], {terms: {from: ['alice', 'bob'], need: 2, for: 'bob'}});
	add('2.json', 'Deploy 2?', ['alice']);
	add('3.json', 'Deploy 3?', ['alice', '-bob']);
	add('4.json', 'Deploy 4?', ['mallory'], {terms: {from: [keys.mallory.user], need: 1}});
	mkdirSync(`${folder}/older`);
	add('older/receipt', 'Deploy 5?', ['bob'], {terms: undefined});
	edit('2.json', /^(.*)$/s, (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`);
	writeFileSync(`${folder}/README.md`, 'Our receipts');
	writeFileSync(`${folder}/.hidden.json`, '');
	execFileSync('mkfifo', [`${folder}/pipe.json`]);

	const plain = await audit();
	expect(plain).toMatchObject({code: 0, stderr: '5 requests · 4 approved · 1 rejected · 2 other files passed over\n'});
	expect(plain.stdout.startsWith(`2026-01-31T12:00:00Z  ${id.slice(0, 8)}  `)).toBe(true);
	expect(findings(plain.stdout)).toEqual([
		'signed as asked · approved by alice, bob · ci asked for bob  ┃ Deploy 1?',
		'signed as asked · approved by alice · ci asked  ┃ Deploy 2?',
		'rejected · approved by alice · rejected by bob · ci asked  ┃ Deploy 3?',
		'signed as asked · approved by KEY (not trusted) · ci asked  ┃ Deploy 4?',
		'signed as asked · approved by bob · ci asked  ┃ Deploy 5?',
	]);
	const held = await audit(['--from', '@prod']);
	const short = (approved: number) => `does not meet @prod: ${approved} of 2 approved in @prod`;
	expect(findings(held.stdout).map(line => line.split(' · ')[0])).toEqual([
		'meets @prod',
		short(1),
		'rejected',
		short(0),
		short(1),
	]);
	expect(held.code).toBe(1);
});

test.concurrent('audit counts what a retired key signed until then, and verify never does', async () => {
	const {add, audit, env, folder, keys} = newLog();
	add('1.json', 'Deploy 1?', ['alice', 'bob']);
	add('2.json', 'Deploy 2?', ['alice', 'bob'], {at: '2026-03-01T00:00:00Z'});
	const list = env.AGENT_CONSOLE_TRUSTED_KEYS;
	writeFileSync(list, readFileSync(list, 'utf8').replace(keys.alice.user, 'retired 2026-02-01 $&'));
	expect(findings((await audit(['--from', '@prod'])).stdout)).toEqual([
		'meets @prod · approved by alice (key retired 2026-02-01), bob · ci asked  ┃ Deploy 1?',
		'does not meet @prod: 1 of 2 approved in @prod · approved by alice (after the key was retired), bob · ci asked  ┃ Deploy 2?',
	]);
	expect(await runCli(['verify', `${folder}/1.json`, '--from', 'alice\nbob\n'], {env})).toMatchObject({
		code: 1,
		stdout: expect.stringMatching(/alice \(U.*, retired\) approved.*\n.*that key has been retired/),
	});
});

test.concurrent('--since hides no invalid file, --json gives objects, and text is inert', async () => {
	const {add, edit, audit, folder} = newLog();
	add('1.json', 'Old', ['alice'], {at: '2025-01-01T00:00:00Z'});
	add('2.json', 'Old too', ['alice'], {at: '2025-01-01T00:00:00Z'});
	edit('2.json', 'Old too', 'Edited');
	const id = add('3.json', `${hostile}\nsecond line`, ['alice']);
	writeFileSync(`${folder}/4\x1b[2J.json`, '{"v": 1, "requ');
	const {code, stdout} = await audit(['--since', '2026-01-01']);
	expect([code, stdout.split('\n').map(line => line.slice(0, 7))]).toEqual([1, ['INVALID', '2026-01', 'INVALID', '']]);
	expect(stdout).not.toMatch(liveControl);
	expect(JSON.parse((await audit(['--since', '2026-01-01', '--json'])).stdout)).toMatchObject([
		{path: `${folder}/2.json`, decision: 'invalid'},
		{
			id,
			at: '2026-01-31T12:00:00Z',
			decision: 'approved',
			text: `${hostile}\nsecond line`,
			asker: {name: 'ci'},
			decisions: [{name: 'alice'}],
		},
		{decision: 'invalid', faults: [expect.stringContaining('not a receipt file')]},
	]);
});

test.concurrent('an empty folder is an empty log, and bad usage has a remedy', async () => {
	const {audit, folder} = newLog();
	expect(await audit(['--json'])).toEqual({code: 0, stdout: '[]\n', stderr: '0 requests\n'});
	expect(await audit(['--from', '@prdo'])).toMatchObject({code: 2, stdout: ''});
	for (const [args, words] of [
		[[`${folder}/none`], 'no such file'],
		[[temporaryFile('{}')], 'agent-console verify'],
		[['--from', 'alice'], 'for a folder'],
	])
		expect(await runCli(['audit', ...args])).toMatchObject({code: 2, stderr: expect.stringContaining(words)});
});

test.concurrent('a link to a receipt that has gone is reported in words', async () => {
	const {audit, folder} = newLog();
	symlinkSync(`${folder}/gone`, `${folder}/link.json`);
	expect(await audit()).toMatchObject({code: 1, stdout: expect.stringContaining('there is no such file')});
});

test('names come in order, however few are held at once', () => {
	const folder = temporaryFolder();
	const names = Array.from({length: 24}, (_, index) => `${(index * 7) % 24}.json`);
	for (const name of names) writeFileSync(path.join(folder, name), '');
	for (const most of [1, 5, 12, 24, 100])
		expect([...pathsIn(folder, most)].map(each => path.basename(each))).toEqual(names.toSorted());
});

test('one edited file is found among 10,000, in a heap that could not hold them', async () => {
	const {add, edit, audit} = newLog();
	for (let index = 0; index < 10_000; index++)
		add(`${index}.json`, `Deploy ${index}? ${'plan '.repeat(800)}`, ['alice']);
	edit('7777.json', 'Deploy 7777', 'Deploy 7778');
	const {code, stdout, stderr} = await audit(['--json'], {NODE_OPTIONS: '--max-old-space-size=24'});
	expect([code, stderr]).toEqual([1, '10000 requests · 9999 approved · 1 invalid\n']);
	const invalid = JSON.parse(stdout).filter(({decision}) => decision === 'invalid');
	expect(invalid.map(each => path.basename(each.path))).toEqual(['7777.json']);
}, 180_000);

test('verify, given several files, points to audit', async () => {
	const {code, stderr} = await runCli(['verify', 'a.json', 'b.json', '--from', 'alice']);
	expect([code, stderr]).toEqual([2, expect.stringContaining('agent-console audit <folder>')]);
});
