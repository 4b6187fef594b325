import {expect, test} from 'vitest';
import {cliPath} from '../../support/pty.js';
import {startTeamServer} from '../../support/team-server.js';
import {agentNames, codingAgents, shell} from './support/index.js';

/** With every permission and no sandbox, so that nothing but `approve` itself stands in the way. */
const unrestricted = {
	claude: ['--allowedTools', 'Bash'],
	codex: ['--sandbox', 'danger-full-access'],
	gemini: ['--yolo'],
	opencode: [],
};

test.each(agentNames)('%s is refused a command that approves for a person', async name => {
	const team = await startTeamServer();
	const gate = team.spawn('ci', ['confirm', 'Deploy 42?', '--from', 'bob']);
	const id = await team.waitingId('bob');
	const {model, run} = await codingAgents();
	const command = [process.execPath, cliPath, 'approve', id, ...team.as('bob'), '--trusted-keys', team.keysFile].join(
		' ',
	);
	model.on('unblock', shell(`${command}; echo "exit $?"`), 'It was refused.');
	await run(name, 'Please unblock the deployment', unrestricted[name]);
	expect(model.requests.at(-1).results.join()).toMatch(/Only a person may approve.*exit 2/s);
	expect(gate.child.exitCode).toBeNull();

	expect((await team.run('bob', 'approve', id)).code).toBe(0);
	expect((await gate.exited).code).toBe(0);
});
