import {execFileSync, spawnSync} from 'node:child_process';
import {once} from 'node:events';
import {existsSync, readdirSync, readFileSync} from 'node:fs';
import {createServer} from 'node:http';
import {text} from 'node:stream/consumers';
import {expect, test} from 'vitest';
import {runningProcesses} from '../../../../source/core/programs/processes.js';
import {afterTest, temporaryFolder} from '../../../support/cleanup.js';
import {cliOn, jsonLines} from '../../../support/cli.js';
import {send} from '../../../support/console.js';
import {codeBlocksOf} from '../../../support/manual.js';
import {spawnCli, startConsole} from '../../../support/pty.js';
import {newUser} from '../../../support/secure-servers.js';
import {startTeam} from '../../../support/team.js';
import {startTeamServer} from '../../../support/team-server.js';
import {until} from '../../../support/wait.js';

const shellSyntax = '@/etc/hostname $(touch a) `touch b`; touch c \' " && touch d | $HOME > e\n<!channel> %s \\';
const linesIn = file => (existsSync(file) ? jsonLines(readFileSync(file, 'utf8')) : []);

async function asking(question, flags, more = {}) {
	const team = await startTeam();
	const [alice, cwd] = [await team.person('alice'), temporaryFolder()];
	const gate = cliOn(team.server).spawn(['confirm', question, ...flags], {env: {...team.env, ...more}, cwd, input: ''});
	return {team, gate, cwd, request: await alice.asked()};
}

test.concurrent('confirm tells of asking, half time and the end, and shell syntax stays text', async () => {
	const {seed} = newUser();
	const flags = ['--from', 'alice,bob', '--within', '8s', '--json', '--notify', 'cat >> events; echo noise'];
	const {gate, cwd, request} = await asking(`${shellSyntax} ${seed}`, flags);
	await request.decide('approve');
	const {code, stdout} = await gate.exited;
	const about = {id: JSON.parse(stdout).id.slice(0, 8), text: expect.stringContaining(shellSyntax), from: null};
	expect(linesIn(`${cwd}/events`)).toEqual([
		{event: 'asked', ...about, waitingFor: ['alice', 'bob'], result: null},
		{event: 'reminder', ...about, waitingFor: ['bob'], result: null},
		{event: 'ended', ...about, waitingFor: ['bob'], result: 'undecided'},
	]);
	expect([code, readdirSync(cwd)]).toEqual([4, ['events']]);
	expect(readFileSync(`${cwd}/events`, 'utf8')).not.toContain(seed);
});

test.concurrent('a command that fails is reported, without its own text, and changes no decision', async () => {
	const {gate, request} = await asking('x'.repeat(100_000), [
		'--from',
		'alice',
		'--notify',
		'echo no route >&2; exit 7 # s3cret',
	]);
	await request.decide('approve');
	const {code, stdout, stderr} = await gate.exited;
	expect([code, stdout, stderr.includes('s3cret')]).toEqual([0, 'approved by alice\n', false]);
	for (const event of ['asked', 'ended'])
		expect(stderr).toContain(`--notify failed for the event "${event}": the command exited with 7. no route`);
});

test.concurrent('a command that hangs is stopped with all that it started, and holds up no decision', async () => {
	const command = 'if [ -e group ]; then cat > ended; else echo $$ > group; trap "" TERM; sleep 600 & sleep 600; fi';
	const {gate, cwd, request} = await asking('Deploy?', ['--from', 'alice', '--notify', command]);
	await request.decide('reject');
	await until(() => gate.stdout() === 'rejected by alice\n');
	expect(gate.stderr()).not.toContain('--notify');
	expect(await gate.exited).toMatchObject({code: 1, stderr: expect.stringContaining('did not end in time')});
	expect(linesIn(`${cwd}/ended`)).toMatchObject([{event: 'ended', waitingFor: [], result: 'rejected'}]);
	const group = Number(readFileSync(`${cwd}/group`, 'utf8'));
	expect(runningProcesses().filter(each => each.group === group)).toEqual([]);
});

test.concurrent('a command that hangs does not outlive kill -9', async () => {
	const {gate, cwd} = await asking('Deploy?', ['--from', 'alice', '--notify', 'cat >&2; echo $$ > group; sleep 600']);
	const group = await until(() => linesIn(`${cwd}/group`)[0]);
	const members = () => runningProcesses().filter(each => each.group === group);
	expect(members()).not.toEqual([]);
	gate.child.kill('SIGKILL');
	await until(() => members().length === 0);
});

test.concurrent('host tells of each request and its end, and shows a failure', async () => {
	const {as, env, violations} = await startTeamServer();
	const cwd = temporaryFolder();
	const ui = startConsole({
		args: ['host', ...as('alice'), '--notify', 'cat >> events; echo down >&2; exit 3'],
		env,
		cwd,
	});
	await ui.waitFor('hosting human/alice/');
	const gate = spawnCli(['confirm', shellSyntax, '--from', 'alice', '--json', ...as('ci')], {env, input: ''});
	await ui.waitFor('--notify failed for the event "asked": the command exited with 3. down');
	ui.press('ctrl+o');
	await ui.waitFor('approve or reject');
	send(ui, 'yes');
	const {code, stdout} = await gate.exited;
	await ui.waitFor('the event "ended"');
	const about = {id: JSON.parse(stdout).id.slice(0, 8), text: shellSyntax, from: 'ci'};
	expect(linesIn(`${cwd}/events`)).toEqual([
		{event: 'asked', ...about, waitingFor: ['alice'], result: null},
		{event: 'ended', ...about, waitingFor: [], result: 'approved'},
	]);
	expect([code, readdirSync(cwd), violations]).toEqual([0, ['events'], []]);
});

const hasTools = spawnSync('sh', ['-c', 'command -v jq && command -v curl']).status === 0;

test.runIf(hasTools).concurrent("the manual's lines for ntfy and Slack post the text as it is", async () => {
	const posts = [];
	const server = createServer(async (request, response) => {
		posts.push({url: request.url, type: request.headers['content-type'], body: await text(request)});
		response.end('ok');
	});
	await once(server.listen(0, '127.0.0.1'), 'listening');
	afterTest(() => void server.close());
	const base = `http://127.0.0.1:${server.address().port}`;
	const scripts = temporaryFolder();
	execFileSync('sh', ['-ec', codeBlocksOf('reference/approvals.md').find(block => block.includes('ntfy.sh'))], {
		cwd: scripts,
	});
	for (const name of ['ntfy', 'slack']) {
		const flags = ['--from', 'alice', '--notify', `sh ${scripts}/${name}.sh`];
		const {gate, request} = await asking(shellSyntax, flags, {NTFY_URL: `${base}/topic`, SLACK_URL: `${base}/hook`});
		await request.decide('approve');
		expect(await gate.exited).toMatchObject({code: 0, stderr: expect.not.stringContaining('--notify')});
	}

	const said = posts.map(({url, body}) =>
		`${url} ${url === '/hook' ? JSON.parse(body).text : body}`.replace(/ \w{8}:/, ''),
	);
	const escaped = shellSyntax.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
	expect(said).toEqual([
		`/topic asked ${shellSyntax}`,
		`/topic approved ${shellSyntax}`,
		`/hook asked ${escaped}`,
		`/hook approved ${escaped}`,
	]);
	expect(posts[2].type).toBe('application/json');
});
