import {expect, test} from 'vitest';
import {connectionFlags} from '../../../source/cli/arguments/connection-flags.js';
import {spell} from '../../../source/cli/arguments/flags.js';
import {helpOn, helpTopics} from '../../../source/cli/arguments/help.js';
import {commands, tasks} from '../../../source/cli/arguments/table.js';
import {cliOn} from '../../support/cli.js';
import {mockAgent} from '../../support/mock-agent.js';
import {startServer} from '../../support/nats.js';
import {runCli, startConsole} from '../../support/pty.js';

test('the overview has every command in 40 lines, and each help fits 80 columns', () => {
	const overview = helpOn(undefined, tasks);
	expect(overview.split('\n').length).toBeLessThanOrEqual(40);
	for (const {name, summary} of commands) expect(overview).toMatch(new RegExp(`\n  ${name}.*  ${summary}\n`));
	for (const topic of [undefined, ...helpTopics(commands)]) expect(helpOn(topic, tasks)).not.toMatch(/.{81}/);
});

test("a command's help has its own flags, and the connection's are written out once", () => {
	for (const {name, flags} of commands) {
		const help = helpOn(name || 'console', tasks);
		for (const flag of Object.keys(flags).filter(each => !['help', 'version'].includes(each)))
			expect(flag in connectionFlags ? helpOn('connection', tasks) : help).toContain(`${spell(flag)} `);
		expect(help).not.toContain('--tlscert');
	}
});

test.concurrent.each([
	['lst', 'list'],
	['lsit api --stats', 'list'],
	['list --jsno', '--json'],
	['ls', 'list'],
	['version', '--version'],
	['ps -json', '--json'],
	['list --Stats', '--stats'],
	['help promt', 'prompt'],
])('"%s" suggests %s', async (line, meant) => {
	const {code, stderr} = await cliOn(await startServer()).run(line.split(' '));
	expect([code, stderr]).toEqual([2, expect.stringContaining(`Did you mean \`${meant}\`?`)]);
});

test.concurrent('a word that is near a command still opens an agent that it matches', async () => {
	const server = await startServer();
	await mockAgent(server, {agent: 'lst'});
	await cliOn(server).terminal(['lst']).waitFor('lst/alice/main');
});

test.concurrent('a terminal that cannot move its cursor is refused, with the commands that need none', async () => {
	const ui = startConsole({env: {TERM: 'dumb'}});
	expect((await ui.exited).exitCode).toBe(2);
	expect(ui.screen()).toMatch(/TERM=dumb.*list, watch, prompt/s);
	expect(ui.raw()).not.toContain('\x1b');
});

test.concurrent('--help after a command is the help on it', async () => {
	expect((await runCli(['list', '--help'])).stdout).toBe(`${helpOn('list', tasks)}\n`);
});
