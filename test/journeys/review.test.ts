import {expect, test} from 'vitest';
import {newCallId} from '../../source/library/index.js';
import {ask, startChat} from '../support/chat.js';
import {command, send} from '../support/console.js';
import {fortyFileDiff} from '../support/diffs.js';
import {rawPrompt} from '../support/host.js';
import {temporaryFile} from '../support/secure-servers.js';
import {startTeamServer} from '../support/team-server.js';

const subject = 'agents.prompt.human.alice.laptop';
const numbered = (count: number) => Array.from({length: count}, (_, line) => `step ${line}\n`).join('');
const file = (filename: string, text: string) => ({filename, content: Buffer.from(text).toString('base64')});

/** Alice, at 80×24, with a decision open that was sent by hand. */
async function asked(fields) {
	const team = await startTeamServer();
	const ui = await team.console('alice');
	ui.resize(80, 24);
	const payload = JSON.stringify({prompt: 'Restart the cache?', call_id: newCallId(), confirm: true, ...fields});
	const reply = rawPrompt(await team.connect('ci'), payload, undefined, subject);
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	await ui.waitFor('yes or no');
	return {ui, reply};
}

test.concurrent.each([
	[80, 24],
	[160, 48],
])('a diff of 40 files is read by file and hunk at %i×%i, and signed at once when all is seen', async (cols, rows) => {
	const team = await startTeamServer();
	const ui = await team.console('alice');
	ui.resize(cols, rows);
	const gate = team.spawn('ci', [
		'confirm',
		'Deploy 42?',
		'--from',
		'alice',
		'--attach',
		temporaryFile(fortyFileDiff(), 'change.diff'),
	]);
	await ui.waitFor(/\? ci.* Deploy 42\?/);
	ui.press('ctrl+o');
	await ui.waitFor(/40 files · \+73 −71.*▸ api\/part00.ts {2}\+2 −2/s);
	expect(ui.screen()).not.toContain('Fleet');
	expect(ui.raw()).toContain('\x1b[32m+export const part00Limit1 = 500;');

	const top = (text: string) => ui.waitFor(() => ui.lines()[2].includes(text));
	ui.type(']]');
	await top('▸ api/part01.ts');
	ui.press('right', 'right');
	await top('@@ -16,5 +16,5 @@');
	ui.type('[[');
	await top('▸ api/part00.ts');
	ui.type('f');
	await ui.waitFor('Go to which file?');
	ui.press('up', 'up', 'up', 'up', 'up', 'enter');
	await ui.waitFor(/▸ logo.png {2}binary.*▸ before.ts → moved.ts {2}renamed/s);
	ui.type(']]');
	await ui.waitFor(/-echo two␍.*\+echo three␍/s);
	ui.type('G');
	await ui.waitFor(/THE_END\(\);.*\+no newline here.*No newline at end of file/s);

	await command(ui, 'search Limit18 = 500');
	await ui.waitFor('+export const part00Limit18 = 500');
	ui.type(`g${' '.repeat(80)}`);
	await ui.waitFor('approve or reject');
	expect(ui.screen()).not.toContain('unseen');
	ui.press('escape');
	await ui.waitFor('yes or no');
	send(ui, 'Approved.');
	expect([(await gate.exited).code, team.violations]).toEqual([0, []]);
});

test.concurrent('blank lines hide nothing, and a further field is shown', async () => {
	const {ui, reply} = await asked({
		prompt: `Restart the cache?${'\n'.repeat(61)}and drop the database`,
		target: 'prod',
	});
	await ui.waitFor(/⋮ 60 blank lines.*and drop the database.*target: "prod"/s);
	send(ui, 'yes');
	await reply.done();
	expect(reply.responses).toEqual(['yes']);
});

test.concurrent.each([
	['a long line', {prompt: `Restart the cache?${' '.repeat(2000)}drop the database`}],
	['a second attachment', {attachments: [file('plan', numbered(14)), file('more', 'drop the database')]}],
	['a file’s name', {attachments: [file(`plan${'_'.repeat(1600)} drop the database`, '')]}],
	['a further field', {prompt: numbered(20), afterwards: 'drop the database'}],
])('text hidden in %s is not signed at first', async (_, fields) => {
	const {ui, reply} = await asked(fields);
	expect(ui.screen()).not.toContain('drop the');
	send(ui, 'yes');
	await ui.waitFor(/drop the database.*Not signed yet: \d+ lines? \w+ never on screen/s);
	expect(reply.responses).toEqual([]);
	send(ui, 'yes');
	await reply.done();
	expect(reply.responses).toEqual(['yes']);
});

test.concurrent('an approval that was held up keeps its note', async () => {
	const {ui, reply} = await asked({attachments: [file('tool', '\0')]});
	await command(ui, 'approve staging first');
	await ui.waitFor('1 binary file cannot be shown');
	send(ui, 'y');
	await reply.done();
	expect(reply.responses).toEqual(['yes: staging first']);
});

test.concurrent('a rejection is never held up', async () => {
	const {ui, reply} = await asked({prompt: numbered(500)});
	send(ui, 'Reject!');
	await reply.done();
	expect(reply.responses).toEqual(['no']);
});

test.concurrent('someone who reads a long request sees that it was withdrawn', async () => {
	const team = await startTeamServer();
	const ui = await team.console('alice');
	const gate = team.spawn('ci', ['confirm', 'Deploy 42?', '--from', 'alice'], {input: numbered(500)});
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	await ui.waitFor('lines unseen');
	gate.child.kill('SIGINT');
	await ui.waitFor(/cancelled.*more below/);
});

test('an agent’s question with a long diff opens at full width, and is not allowed unseen at first', async () => {
	const {ui, agent} = await startChat();
	const query = (await ask(ui, agent)).query(`Apply this edit?\n${fortyFileDiff()}`);
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	await ui.waitFor(/Apply this edit\?.*▸ api\/part00.ts/s);
	expect(ui.screen()).not.toContain('Fleet');
	ui.type(']]');
	await ui.waitFor('api/part01.ts 2/40');
	send(ui, 'yes');
	await ui.waitFor(/Not sent yet: \d+ lines were never on screen/);
	expect(query.answers).toEqual([]);
	send(ui, 'yes');
	await expect.poll(() => query.answers).toEqual(['yes']);
	await ui.waitFor('Fleet');
});

test.concurrent('/back lists what was turned away, each call once', async () => {
	const team = await startTeamServer();
	const ui = await team.console('alice');
	await command(ui, 'away lunch');
	await ui.waitFor('away as');
	const nc = await team.connect('ci');
	const repeated = JSON.stringify({prompt: 'Deploy 42?', call_id: newCallId()});
	for (const payload of [repeated, repeated, 'Which region?']) await rawPrompt(nc, payload, undefined, subject).done();
	await command(ui, 'back');
	await ui.waitFor(/Turned away.*anonymous {2}unsigned.*Deploy 42\?.*Which region\?/s);
	expect(ui.screen().match(/Deploy 42/g)).toHaveLength(1);
});

test.concurrent('at 80 columns, the row of a request shows its question while it waits and once it has ended', async () => {
	const {ui} = await asked({prompt: 'Restart?'});
	await ui.waitFor(/\? anonymous: Restart\? +\d+[sm]/);
	send(ui, 'no');
	await ui.waitFor(/ anonymous: Restart\? +rejected/);
});
