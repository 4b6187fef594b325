import {expect, test} from 'vitest';
import {ask, startChat} from '../../support/chat.js';
import {startServer} from '../../support/nats.js';
import {cliPath, startConsole} from '../../support/pty.js';

test.concurrent('works as usual with CI=true', async () => {
	const {agent, ui} = await startChat({env: {CI: 'true', CONTINUOUS_INTEGRATION: 'true'}});
	const turn = await ask(ui, agent);
	turn.text('drawn while streaming');
	await ui.waitFor('drawn while streaming');
	ui.type('and typing');
	await ui.waitFor('> and typing');
});

test.concurrent.each([
	['input', 'echo hello | run'],
	['output', 'run | cat'],
	['input and output', 'echo hello | run 2>&1 | cat'],
])('with piped %s, says what to use instead and exits', async (_, pipeline) => {
	const server = await startServer();
	const script = `run() { "$@"; echo "status $?"; }; ${pipeline.replace('run', 'run "$@"')}; read _`;
	const ui = startConsole({
		command: ['/bin/sh', '-c', script, 'sh', process.execPath, cliPath],
		args: ['-s', server.url],
	});
	await ui.waitFor('status 2');
	expect(ui.screen()).toMatch(/needs a terminal.*list, watch, prompt/s);
	expect(ui.raw()).not.toContain('\x1b[?');
});

test.concurrent('with no server, a target is not said to be looked for, and the first steps are offered', async () => {
	const server = await startServer();
	await server.stop();
	await startConsole({args: ['api', '-s', server.url]}).waitFor(/There is no connection.*agent-console run/s);
});
