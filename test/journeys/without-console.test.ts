import {appendFileSync, readFileSync, writeFileSync} from 'node:fs';
import {setTimeout as sleep} from 'node:timers/promises';
import {expect, test} from 'vitest';
import {sha256} from '../../source/library/identity/reply-digest.js';
import {discover, newCallId} from '../../source/library/index.js';
import {temporaryFolder} from '../support/cleanup.js';
import {hostile, liveControl} from '../support/cli.js';
import {send} from '../support/console.js';
import {fortyFileDiff} from '../support/diffs.js';
import {rawPrompt} from '../support/host.js';
import {runCli} from '../support/pty.js';
import {connectWith, newUser, temporaryFile} from '../support/secure-servers.js';
import {startSlowLink} from '../support/slow-link.js';
import {startTeam} from '../support/team.js';
import {startTeamServer} from '../support/team-server.js';
import {until} from '../support/wait.js';

/** A gate that waits, and the hash that Bob's `inbox` gives for it. */
async function waiting(...flags: string[]) {
	const team = await startTeam();
	const gate = await team.waitingGate(...flags);
	const bob = team.approver('bob');
	const [{id}] = JSON.parse(await bob.inbox('--json'));
	return {team, gate, bob, id, short: id.slice(0, 8)};
}

/** A caller that asks each visitor, with no receipts to forward, as an older release does. */
async function askVisitors(team, payloads: string[], delayMs = 0) {
	const nc = await connectWith({server: team.server.url});
	nc.subscribe('agents.hb.human.bob.*', {
		async callback(_error, {subject}) {
			await sleep(delayMs);
			for (const payload of payloads) rawPrompt(nc, payload, undefined, subject.replace('.hb.', '.prompt.'));
		},
	});
	await nc.flush();
}

const numbered = (count: number) => Array.from({length: count}, (_, line) => `step ${line}\n`).join('');

const decision = (fields = {}) => JSON.stringify({prompt: 'Restart?', call_id: newCallId(), confirm: true, ...fields});

test.concurrent('Alice approves in her console, Bob sees it, and approves by command with his console open', async () => {
	const team = await startTeam();
	appendFileSync(team.env.AGENT_CONSOLE_TRUSTED_KEYS, '@prod 2 of alice bob carol\n');
	const [alice, bobs] = await Promise.all([team.console('alice'), team.console('bob')]);
	bobs.resize(160, 48);
	const gate = await team.waitingGate('--from', '@prod', '--within', '103m');
	for (const ui of [alice, bobs]) {
		await ui.waitFor('1 waiting');
		ui.press('ctrl+o');
		await ui.waitFor('needs 2 of @prod (alice, bob, carol)');
	}

	send(alice, 'yes');
	await bobs.waitFor(/anonymous asks.* unsigned · 2 of @prod · alice approved · 1h 4\dm left/);
	bobs.resize(80, 24);
	await bobs.waitFor(/╭ anonymous asks {2}unsigned · 1 approved.*waiting \S+ · alice approved/s);

	const bob = team.approver('bob');
	const stdout = await bob.inbox();
	expect(stdout).toMatch(
		/^\w{8} {2}anonymous asks · unsigned · 2 of @prod · alice approved · .* left\n {2}┃ Deploy 42\?\n$/,
	);
	expect(bobs.screen()).toContain('1 waiting');
	expect(bobs.screen()).not.toContain('inbox-');

	const home = temporaryFolder();
	const terminal = bob.terminal(['approve', stdout.slice(0, 8), 'staging first'], {HOME: home});
	await terminal.waitFor(/Deploy 42\?.*with your note\? \(yes\/no\)/s);
	expect(bobs.screen()).toContain('1 waiting');
	terminal.type('yes\r');
	expect((await terminal.exited).exitCode).toBe(0);
	const ended = await gate.exited;
	expect(ended).toMatchObject({code: 0, stdout: 'approved by alice, bob\n'});
	expect(ended.stderr).not.toMatch(/inbox-|Asking again/);
	await bobs.waitFor('cancelled · approved by alice, bob');
	expect((await runCli(['audit'], {env: {HOME: home}})).stdout).toMatch(/approved.*Deploy 42.*staging first/s);
});

test.concurrent('a request that Bob looked at and left is still decided in his console', async () => {
	const {team, gate, bob, short} = await waiting('--from', 'bob');
	const ui = await team.console('bob');
	const terminal = bob.terminal(['approve', short]);
	await terminal.waitFor('(yes/no)');
	expect((await discover(await connectWith({server: team.server.url}))).map(({name}) => name)).toEqual(['laptop']);
	terminal.type('no\r');
	expect((await terminal.exited).exitCode).toBe(4);
	expect(terminal.screen()).toContain('Nothing was signed');
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	await ui.waitFor('yes or no');
	send(ui, 'yes');
	expect((await gate.exited).code).toBe(0);
});

test.concurrent('a caller stops asking a visitor that has left', async () => {
	const team = await startTeam();
	const nc = await connectWith({server: team.server.url});
	await team.waitingGate('--from', 'bob');
	const inboxes = [];
	const listening = nc.subscribe('agents.prompt.human.bob.*', {
		callback: (_error, {reply}) => void inboxes.push(reply),
	});
	await team.approver('bob').inbox();
	listening.unsubscribe();
	const isClosed = () => nc.request(inboxes[0], 'anyone?', {timeout: 50}).catch(error => error.isNoResponders?.());
	await expect.poll(isClosed, {timeout: 20_000}).toBe(true);
});

test.concurrent('inbox waits for a large request that is still on its way over a slow link', async () => {
	const team = await startTeam();
	await askVisitors(team, [decision(), decision({prompt: 'x'.repeat(600_000)})]);
	const {port} = await startSlowLink(team.server.port, 300_000);
	const flags = ['-s', `127.0.0.1:${port}`, '--owner', 'bob'];
	expect(JSON.parse((await runCli(['inbox', '--json', ...flags])).stdout)).toHaveLength(2);
});

test.concurrent('inbox gives a slow caller the whole timeout, however fast the others are', async () => {
	const team = await startTeam();
	await askVisitors(team, [decision()]);
	await askVisitors(team, [decision()], 1500);
	expect(JSON.parse((await team.run('inbox', '--json', '--owner', 'bob', '--timeout', '5s')).stdout)).toHaveLength(2);
});

test.concurrent('reject signs at once, for a person who is asked by key', async () => {
	const team = await startTeam();
	const gate = await team.waitingGate('--from', team.keys.bob.user);
	const bob = team.approver('bob');
	const id = (await bob.inbox()).slice(0, 8);
	const rejected = await bob.run(['reject', id.toUpperCase(), 'needs a test'], {CLAUDECODE: '1'});
	expect(rejected).toMatchObject({code: 0, stdout: `rejected ${id}\n`});
	expect(await gate.exited).toMatchObject({code: 1, stderr: expect.stringContaining('needs a test')});
});

test.concurrent('inbox gives a request whole: as JSON, as plain text, and in a pager', async () => {
	const diff = fortyFileDiff();
	const {bob, id, short} = await waiting('--from', 'bob', '--attach', temporaryFile(diff, 'change.diff'));
	const paged = `${temporaryFolder()}/paged`;
	const [json, text] = await Promise.all([
		bob.run(['inbox', id, '--json']),
		bob.run(['inbox', short]),
		bob.terminal(['inbox', short], {PAGER: `cat > ${paged}`}).exited,
	]);
	expect(JSON.parse(json.stdout)).toMatchObject({
		id,
		from: null,
		text: 'Deploy 42?',
		terms: {from: ['bob'], need: 1},
		files: [{filename: 'change.diff', sha256: sha256(diff), content: Buffer.from(diff).toString('base64')}],
	});
	expect(text.stdout).toMatch(/┃ Deploy 42\?\n\+ needs bob.*▤ change.diff.*x{4990}THE_END.*\+no newline here/s);
	expect(readFileSync(paged, 'utf8')).toContain('\x1b[32m+no newline here');
});

test.concurrent('approve starts at the top, takes nothing typed ahead, and signs at once when all was shown', async () => {
	const {gate, bob, short} = await waiting('--from', 'bob', '--attach', temporaryFile(numbered(70)));
	const terminal = bob.terminal(['approve', short]);
	terminal.type('yes\r');
	await terminal.waitFor(/anonymous asks.*Deploy 42\?.*step 25\s+30\/74 rows, Enter for more/s);
	terminal.type('\r');
	await terminal.waitFor(/step 26.*step 55\s+60\/74 rows/s);
	terminal.type('\r');
	await terminal.waitFor(/step 55\s+│ step 56.*step 69\s+Approve/s);
	terminal.type('yes\r');
	expect((await gate.exited).code).toBe(0);
});

test.concurrent.each([
	[numbered(70), '44 rows were never on screen'],
	['\0', '1 binary file cannot be shown'],
])('approve holds up the first approval of what was not all shown (%#)', async (content, missed) => {
	const {gate, bob, short} = await waiting('--from', 'bob', '--attach', temporaryFile(content));
	const terminal = bob.terminal(['approve', short]);
	await terminal.waitFor('(yes/no)');
	terminal.type('yes\r');
	await terminal.waitFor(new RegExp(`Not signed yet: ${missed}.*yes/no`, 's'));
	expect(gate.child.exitCode).toBeNull();
	terminal.type('yes\r');
	expect((await gate.exited).code).toBe(0);
});

test.concurrent('approve ends if the request is withdrawn while it asks', async () => {
	const {gate, bob, short} = await waiting('--from', 'bob');
	const terminal = bob.terminal(['approve', short]);
	await terminal.waitFor('(yes/no)');
	gate.child.kill('SIGINT');
	expect((await terminal.exited).exitCode).toBe(4);
	expect(terminal.screen()).toMatch(/Nothing was signed.*cancelled/s);
});

test.concurrent('a request that was cancelled in a console can still be decided, and both sides are told so', async () => {
	const team = await startTeamServer();
	const ui = await team.console('bob');
	const gate = team.spawn('ci', ['confirm', 'Deploy 42?', '--from', 'bob']);
	await ui.waitFor('1 waiting');
	const [call] = JSON.parse((await team.run('bob', 'ps', '--json')).stdout);
	const cancelled = await team.run('bob', 'cancel', call.id);
	expect(cancelled).toMatchObject({code: 0, stderr: expect.stringContaining('goes on waiting')});
	const [, id] = await until(() => /cancelled by bob.*approve (\w+)/.exec(gate.stderr()));
	await team.run('bob', 'reject', id, '--timeout', '20s');
	expect([(await gate.exited).code, team.violations]).toEqual([1, []]);
});

test.concurrent('with no terminal, approve needs the whole hash and a key that its own flags name', async () => {
	const {team, gate, bob, id, short} = await waiting('--from', 'bob');
	const env = {...team.env, AGENT_CONSOLE_SIGNING_KEY: team.keys.bob.nkey};
	const refusals = await Promise.all([
		bob.run(['approve', short]),
		team.cli.run(['approve', id, '--owner', 'bob'], {env}),
		team.cli.run(['approve', id, '--owner', 'bob', '--nkey', newUser().nkey], {env}),
	]);
	for (const each of refusals) expect(each).toMatchObject({code: 2, stderr: expect.stringContaining('whole hash')});

	const underAgent = bob.terminal(['approve', id], {GEMINI_CLI: '1'});
	expect((await underAgent.exited).exitCode).toBe(2);
	expect(underAgent.screen()).toContain('Only a person may approve');

	const {code, stdout} = await bob.run(['approve', id, '--json']);
	expect([code, JSON.parse(stdout)]).toEqual([0, {id, decision: 'approve', by: team.keys.bob.user, confirmed: true}]);
	expect((await gate.exited).code).toBe(0);
});

test.concurrent('an approval that cannot be stored is not sent, and a rejection is', async () => {
	const {gate, bob, id} = await waiting('--from', 'bob');
	const state = temporaryFolder();
	writeFileSync(`${state}/agent-console`, 'a file, where the folder should be');
	const env = {XDG_STATE_HOME: state};
	expect(await bob.run(['approve', id], env)).toMatchObject({
		code: 2,
		stderr: expect.stringContaining('Nothing was sent'),
	});
	expect(await bob.run(['reject', id], env)).toMatchObject({code: 0, stderr: expect.stringContaining('not recorded')});
	expect((await gate.exited).code).toBe(1);
});

test.concurrent('a decision that the caller does not confirm exits 4, and does not keep the request from a console', async () => {
	const {team, gate, id} = await waiting('--from', 'bob');
	const home = temporaryFolder();
	const flags = ['--owner', 'bob', '--signing-key', newUser().nkey, '--timeout', '5s'];
	const {code, stdout} = await team.cli.run(['approve', id, ...flags], {env: {HOME: home}});
	expect([code, stdout]).toEqual([4, `signed, not confirmed: ${id.slice(0, 8)}\n`]);
	await (await team.console('bob', {home})).waitFor('1 waiting');
	expect(gate.child.exitCode).toBeNull();
});

test.concurrent('an ID that is unknown or ambiguous signs nothing, and text is inert', async () => {
	const team = await startTeam();
	const byStart = new Map<string, string>();
	let twin: string;
	while (!twin) {
		const payload = decision({prompt: `Restart?${hostile}`});
		if (byStart.has(sha256(payload).slice(0, 4))) twin = payload;
		else byStart.set(sha256(payload).slice(0, 4), payload);
	}

	const start = sha256(twin).slice(0, 4);
	await askVisitors(team, [twin, twin, byStart.get(start), 'A question, and no decision']);
	const bob = team.approver('bob');
	const [listed, whole, ambiguous, unknown, malformed] = await Promise.all([
		bob.inbox(),
		bob.run(['inbox', sha256(twin)]),
		bob.run(['reject', start]),
		team.cli.run(['reject', 'f'.repeat(20), '--owner', 'bob', '--signing-key', team.keys.bob.nkey]),
		bob.run(['reject', 'all']),
	]);
	expect(listed.match(/asks/g)).toHaveLength(2);
	expect(whole.stdout).toContain('Restart?');
	expect(listed + whole.stdout).not.toMatch(liveControl);
	expect(ambiguous).toMatchObject({code: 4, stdout: '', stderr: expect.stringContaining(sha256(twin))});
	expect(unknown).toMatchObject({code: 4, stderr: expect.stringContaining('waits for bob')});
	expect(malformed.code).toBe(2);
});
