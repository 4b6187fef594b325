// The demo's second part: the real `run`, with scripted coding agents, in a repository that goes when it ends.
import {mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import path from 'node:path';
import {setTimeout as sleep} from 'node:timers/promises';
import type {App} from '../../console/state/app.js';
import {startTasks} from '../../console/tasks/starting.js';
import {stopIn} from '../../core/background/requests.js';
import {kindOf} from '../../core/coding-agents/agents/known.js';
import {Project} from '../../core/coding-agents/project.js';
import {Git} from '../../core/git/git.js';
import {runAgents} from '../commands/run.js';
import {coderNames, shopCode, shopFile} from './coder.js';

const prompt = 'Count the quantity in the total';

async function makeShop(folder: string): Promise<void> {
	const git = new Git(folder);
	mkdirSync(folder);
	writeFileSync(path.join(folder, shopFile), shopCode);
	await git.text(['init', '--initial-branch=main']);
	await git.text(['config', 'user.name', 'You']);
	await git.text(['config', 'user.email', 'you@example.com']);
	await git.text(['add', shopFile]);
	await git.text(['commit', '--message', 'Add up a basket']);
}

async function tellStory(app: App): Promise<void> {
	const {project, notices} = app;
	if (!project) return;
	await startTasks(app, project, coderNames, {text: prompt, files: []});
	notices.say(`As if you had typed: /task ${coderNames.join(',')} ${prompt}`);
	while (project.tasks.all.size > 0) await sleep(200, undefined, {ref: false});
	notices.say('That is the tour. Ctrl+C quits. For your own agents, run this in a repository: agent-console run');
}

/** `server` is the path of a nats-server. It changes this process's folder and variables for good. */
export async function showTasks(server: string): Promise<number> {
	const root = realpathSync(mkdtempSync(path.join(tmpdir(), 'demo-')));
	const [folder, script] = [path.join(root, 'shop'), process.argv[1] ?? ''];
	const ownPlaces = {
		XDG_STATE_HOME: root,
		XDG_DATA_HOME: root,
		GIT_CONFIG_GLOBAL: '/dev/null',
		GIT_CONFIG_NOSYSTEM: '1',
	};
	Object.assign(process.env, ownPlaces, {AGENT_CONSOLE_NATS_SERVER: path.resolve(server)});
	try {
		await makeShop(folder);
		process.chdir(folder);
		const agents = coderNames.map(name => {
			// An agent goes by the name of its program.
			symlinkSync(process.execPath, path.join(root, name));
			return {kind: kindOf([path.join(root, name), script, 'demo-coder', name]), folder};
		});
		return await runAgents(agents, {onOpen: app => void tellStory(app).catch(app.notices.fail)});
	} finally {
		await stopIn(new Project(folder, process.env).historyFolder).catch(() => {});
		rmSync(root, {recursive: true, force: true, maxRetries: 3});
	}
}
