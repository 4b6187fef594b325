import {expect, test} from 'vitest';
import {shellWord} from '../../source/core/programs/shell-word.js';
import {cliPath} from '../support/pty.js';
import {startTeamServer} from '../support/team-server.js';
import {until} from '../support/wait.js';
import {pythonPlanner, pythonRecords} from './peers.js';

const [planner, deployer] = ['planner/ops/main', 'deployer/ops/main'];

test.each([
	['confirm', 'Deploy?', '--from', 'bob'],
	['prompt', 'human/bob/laptop', 'Deploy?', '--timeout', '60s'],
])("a trace passes through the fabric's agent and a served program's %s, to a console", async (...asking) => {
	const groups = [`@official-agents ${planner}`, `@agent-callers ${planner}`];
	const team = await startTeamServer({names: ['alice', 'bob', planner, deployer], groups});
	const {keys, server} = team;
	const records = [];
	const listener = await team.connect('bob');
	listener.subscribe('TRACE.edges', {
		callback: (_error, message) =>
			void records.push({record: message.string(), header: message.headers.get('Agent-Sender')}),
	});
	const ui = await team.console('bob');
	await pythonPlanner({url: server.url, nkey: keys[planner].nkey, callee: 'deployer'});
	const program = [process.execPath, cliPath, ...team.as(deployer), ...asking, '--no-stdin'].map(shellWord).join(' ');
	const address = ['--agent', 'deployer', '--owner', 'ops', '--name', 'main'];
	const host = team.spawn(deployer, ['serve', ...address, '--allow', planner, '--', 'sh', '-c', program]);
	await until(() => host.stderr().includes('Serving'));

	const {exited} = team.spawn('alice', ['prompt', planner, 'Ship it', '--trace', '--timeout', '60s']);
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	await ui.waitFor(/chain alice\s\(claimed\) → planner\/ops\/main\s\(claimed\) → deployer\/ops\/main → you/);
	expect(ui.screen()).not.toContain('thread_id');
	ui.type('yes');
	await ui.waitFor(/[>›❯] yes/);
	ui.press('enter');
	expect(await exited).toMatchObject({code: 0, stdout: expect.stringMatching(/^(?:yes|approved by bob)/)});

	expect(await pythonRecords(records)).toEqual(
		['alice', planner, deployer].map((name, index) => ({
			trust: 'verified',
			user: keys[name].user,
			record: records[index].record,
		})),
	);
	expect(team.violations).toEqual([]);
});
