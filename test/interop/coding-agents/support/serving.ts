import {cliOn} from '../../../support/cli.js';
import {startServer} from '../../../support/nats.js';
import {startServe} from '../../../support/serving.js';
import {type AgentName, codingAgents, hang, readFile, shell, writeFile} from './index.js';

export const token = 'token-of-the-bus';
export const inOne = {conversation: 'one-conversation-for-all'};

/** A real agent that `serve()` puts on a bus. Its model obeys prompts such as `run: <command>`. */
export async function workspaceFor(name: AgentName, flags: string[] = [], mcpServers = {}) {
	const workspace = await codingAgents({mcpServers});
	const {model, folder, env} = workspace;
	const server = await startServer(`authorization {token: "${token}"}`);
	model.on(/run: (.+)/, ({match}) => shell(match[1], {escalate: true}));
	model.on(/plainly: (.+)/, ({match}) => shell(match[1]));
	model.on(/read: (.+)/, ({match}) => readFile(match[1]));
	model.on(/write: (.+)/, ({match}) => writeFile(match[1], 'written\n'));
	model.on(/say: (.+)/, ({match}) => match[1]);
	model.on('hang:', hang);
	const options = () => ({cwd: folder, env: {...env, NATS_TOKEN: token}, login: {token}});
	const args = [name, '--allow-anyone', ...flags];
	return {
		...workspace,
		serve: (...more: string[]) => startServe(server, [...args, ...more], options()),
		/** For a start that is refused. */
		tryServe: (...more: string[]) => cliOn(server).run(['serve', ...args, ...more], options()),
	};
}
