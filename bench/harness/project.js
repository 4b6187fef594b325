import {execFileSync} from 'node:child_process';
import {mkdirSync, realpathSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {root} from '../../scripts/root.js';
import {askBackground, projectFoldersOf, stopBackground} from '../../test/support/background.js';
import {openTerminal} from './terminal.js';

const script = path.join(root, 'test/support/scripted-acp-agent.js');

/** Opens a console on a new repository with this many files. */
export async function projectOf(workspace, defer, files) {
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
	const settings = ['user.name=Bench', 'user.email=bench@example.com', 'gc.auto=0'];
	git(folder, ...settings.flatMap(setting => ['-c', setting]), 'commit', '-qm', 'Start');
	git(folder, 'gc', '--quiet');
	defer(() => stopBackground(env));
	const args = [...workspace.program('run'), 'run', '--acp', '--', process.execPath, script];
	const terminal = openTerminal(defer, args, env, {cwd: folder});
	await terminal.shows(/works in/);
	return {folder, git, terminal, status: () => askBackground(projectFoldersOf(env)[0], {type: 'status'})};
}
