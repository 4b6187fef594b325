import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {text} from 'node:stream/consumers';
import {expect} from 'vitest';
import {afterTest, temporaryFolder} from '../../../support/cleanup.js';
import {killIfRunning} from '../../../support/processes.js';
import {createWorkspace} from './workspace.js';

export {hang, readFile, shell, tool, writeFile} from './model.js';

export const agentNames = ['claude', 'codex', 'gemini', 'opencode'] as const;

export type AgentName = (typeof agentNames)[number];

export const acpCommands = {
	claude: ['claude-agent-acp'],
	codex: ['codex-acp'],
	gemini: ['gemini', '--acp'],
	opencode: ['opencode', 'acp'],
};

/** What makes each agent take one prompt and exit. */
const oneShot = {claude: '-p', codex: 'exec', gemini: '-p', opencode: 'run'};

/**
 * The four real agents and their ACP adapters, on one scripted `model`, until the test finishes. To have our program
 * start them, give it `{env, cwd: folder}`.
 */
export async function codingAgents(options: {mcpServers?: Record<string, string[]>} = {}) {
	const workspace = await createWorkspace(temporaryFolder(), options);
	afterTest(() => {
		workspace.model.stop();
		expect(workspace.model.problems, 'the model followed its script').toEqual([]);
	});

	/** Starts a command in the project's folder. It and its children end with the test. */
	function start([command, ...args]: readonly string[]) {
		const child = spawn(command, args, {cwd: workspace.folder, env: workspace.env, detached: true});
		afterTest(() => killIfRunning(-child.pid));
		return child;
	}

	/** Gives one prompt to an agent's own command line, with `flags` after it, as someone who trusts the folder there. */
	async function run(name: AgentName, prompt: string, flags: string[] = []) {
		workspace.trust(name);
		const child = start([name, oneShot[name], prompt, ...flags]);
		child.stdin.end();
		const [[code], stdout, stderr] = await Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)]);
		return {code, stdout, stderr};
	}

	return {...workspace, start, run};
}
