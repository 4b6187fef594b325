import {execFileSync} from 'node:child_process';
import {mkdirSync, realpathSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {setTimeout as sleep} from 'node:timers/promises';
import {root} from '../../scripts/root.js';
import {askBackground, projectFoldersOf, stopBackground} from '../../test/support/background.js';
import {now} from './numbers.js';
import {openTerminal} from './terminal.js';

const script = path.join(root, 'test/support/scripted-acp-agent.js');

/** Sends a prompt or a command, and gives the time of its Enter. */
export async function send(terminal, text) {
	terminal.write(text[0]);
	await sleep(50);
	terminal.write(`\x1b[200~${text.slice(1)}\x1b[201~`);
	// An Enter that comes soon after the last is taken for a held key.
	await sleep(800);
	await terminal.catchUp();
	terminal.write('\r');
	return now();
}

/** Opens a console on a new repository with this many files. `quirks` are the scripted agent's. */
export async function projectOf(workspace, defer, files, quirks = {}) {
	const env = {...workspace.freshEnv(), AGENT_CONSOLE_NATS_SERVER: workspace.serverBinary};
	const folder = path.join(realpathSync(env.HOME), 'project');
	const git = (cwd, ...args) => execFileSync('git', args, {cwd, env, encoding: 'utf8', stdio: 'pipe'});
	for (let number = 0; number < files; number++) {
		const parent = path.join(folder, `part-${Math.floor(number / 1000)}/unit-${Math.floor(number / 20)}`);
		mkdirSync(parent, {recursive: true});
		writeFileSync(path.join(parent, `${number}.txt`), `A line of file ${number}.\n`.repeat(40));
	}

	git(folder, 'init');
	git(folder, 'add', '-A');
	const settings = {'user.name': 'Bench', 'user.email': 'bench@example.com', 'gc.auto': '0'};
	for (const setting of Object.entries(settings)) git(folder, 'config', ...setting);
	git(folder, 'commit', '-qm', 'Start');
	git(folder, 'gc', '--quiet');
	defer(() => stopBackground(env));
	const agent = ['--acp', '--', process.execPath, script, JSON.stringify(quirks)];
	const open = () => openTerminal(defer, [...workspace.program('run'), 'run', ...agent], env, {cwd: folder});
	const terminal = open();
	await terminal.shows(/works in/);
	const status = () => askBackground(projectFoldersOf(env)[0], {type: 'status'});
	return {folder, env, agent, git, open, terminal, status};
}
