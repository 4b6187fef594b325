import {execFileSync} from 'node:child_process';
import {existsSync, readFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {temporaryFolder} from '../../../support/cleanup.js';
import {cliPath, runCli, startConsole} from '../../../support/pty.js';
import {temporaryFile} from '../../../support/secure-servers.js';
import {startTeam} from '../../../support/team.js';

const bytes = Buffer.from('\xef\xbb\xbf+a\r\n\xff', 'latin1');

/** Runs a line of bash, in which `gate` asks alice, and `$FILE` holds some bytes that are not text. */
function inShell(team, line: string) {
	const gate = `gate() { "${process.execPath}" "${cliPath}" confirm 'Apply?' -s ${team.server.url} --from alice "$@"; }`;
	const env = {...team.env, FILE: temporaryFile(bytes), RECEIPT: team.receiptFile};
	return startConsole({command: ['/bin/bash', '-c', `${gate}; ${line}`], env, cols: 200});
}

test.concurrent.each([
	['cat "$FILE" | gate --receipt "$RECEIPT"', ['stdin']],
	['gate --receipt "$RECEIPT" --attach - < "$FILE"', ['stdin']],
	['gate --receipt "$RECEIPT" --attach <(sleep 0.5; cat "$FILE")', [expect.stringMatching(/^pipe-\d+$/)]],
	['cat "$FILE" | gate --receipt "$RECEIPT" --attach /dev/fd/0', ['stdin']],
	[': | gate --receipt "$RECEIPT"', []],
	['cat "$FILE" | { gate --receipt "$RECEIPT" --no-stdin && cmp - "$FILE"; }', []],
])('people sign exactly what is piped: %s', async (line, names) => {
	const team = await startTeam();
	const alice = await team.person('alice');
	const shell = inShell(team, line);
	await (await alice.asked()).decide('approve');
	expect((await shell.exited).exitCode).toBe(0);
	const {attachments = []} = JSON.parse(JSON.parse(readFileSync(team.receiptFile, 'utf8')).request);
	expect(attachments).toEqual(names.map(filename => ({filename, content: bytes.toString('base64')})));
	const verify = ['verify', team.receiptFile, '--from', 'alice', '--attach', '-'];
	expect((await runCli(verify, {env: team.env, input: bytes})).code).toBe(names.length > 0 ? 0 : 1);
});

test.concurrent.each([
	[': | gate --attach -', 2, 'it is empty'],
	['gate --attach <(false)', 2, 'it is empty'],
	['yes | gate', 2, 'over the limit'],
	['gate --within 1s < <(sleep 5)', 4, 'had not ended in time'],
])('nobody is asked by: %s', async (line, code, message) => {
	const team = await startTeam();
	const alice = await team.person('alice');
	const shell = inShell(team, line);
	expect([(await shell.exited).exitCode, alice.streams]).toEqual([code, []]);
	await shell.waitFor(message);
});

test.concurrent('a named pipe that nobody writes to is given up at the deadline', async () => {
	const team = await startTeam();
	const pipe = `${temporaryFolder()}/pipe`;
	execFileSync('mkfifo', [pipe]);
	expect((await team.confirm('--from', 'alice', '--attach', pipe, '--within', '1s').exited).code).toBe(4);
});

test.concurrent('input that comes after people were asked withdraws the request', async () => {
	const team = await startTeam();
	const alice = await team.person('alice');
	const gate = team.confirm('--from', 'alice', '--receipt', team.receiptFile);
	const {signal} = await alice.asked();
	gate.child.stdin.end('the diff');
	expect(await gate.exited).toMatchObject({code: 2, stderr: expect.stringContaining('--attach -')});
	expect([signal.reason.reason, existsSync(team.receiptFile)]).toEqual(['input came too late to be attached', false]);
});
