// `run --task`, which leaves a task with the background process and needs no terminal.
import {settingsOn} from '../../../core/background/attachment.js';
import {commandOf} from '../../../core/background/commands.js';
import type {AgentSpec} from '../../../core/background/messages.js';
import {statusIn} from '../../../core/background/requests.js';
import {type BusConnection, track} from '../../../core/bus/bus.js';
import {agentFor, findRecipient} from '../../../core/bus/targets.js';
import {withUpdates} from '../../../core/calls/controls.js';
import {sendPrompt} from '../../../core/calls/source.js';
import {Project, realFolder} from '../../../core/coding-agents/project.js';
import {repositoryOf} from '../../../core/git/repository.js';
import {withoutSecrets} from '../../../core/programs/environment.js';
import {makeTask, planTasks, whatStaysBehind} from '../../../core/tasks/starting.js';
import {addressOf, type Task, TaskFiles, workFolderOf} from '../../../core/tasks/task.js';
import {TrustedKeys} from '../../../core/trust/trusted-keys.js';
import {closeConnection, dial} from '../../../library/connection/connect.js';
import type {Env} from '../../../library/connection/options.js';
import {newConversationName} from '../../../library/protocol/conversation.js';
import {Failure} from '../../../library/protocol/failure.js';
import {note, print} from '../../script/output.js';
import {candidatesFor, type WantedAgent} from './choose.js';
import {join} from './join.js';

/** Those that are named, or else the first that is running here, or else the first that is installed. */
async function agentsFor(project: Project, wanted: readonly WantedAgent[], env: Env): Promise<AgentSpec[]> {
	const running = wanted.length > 0 ? [] : ((await statusIn(project.historyFolder))?.sessions ?? []);
	if (running.length > 0) return [{...commandOf(undefined, running), folder: project.folder}];
	const all = candidatesFor(wanted, env);
	const ready = all.filter(({problems}) => problems.length === 0);
	if (ready.length < Math.max(1, wanted.length && all.length)) {
		throw new Failure('invalid', all.flatMap(({problems}) => problems).join('\n'));
	}

	return ready.slice(0, wanted.length || 1).map(({kind: {command}, mode}) => ({command, mode, folder: project.folder}));
}

/** Resolves once the task's host has the prompt. The private stream keeps the reply for the next console. */
async function leavePrompt(connection: BusConnection, task: Task, text: string): Promise<void> {
	const agent = agentFor(connection.tracker, await findRecipient(connection, addressOf(task)), new TrustedKeys());
	const options = {conversation: newConversationName(), mustKeep: true};
	const {reply} = await sendPrompt(connection, agent, {text, files: [], controls: withUpdates(agent)}, options);
	for await (const {type} of reply) if (type === 'status') break;
}

export async function keepSetUp(command: string): Promise<void> {
	const project = new Project(realFolder('.'), process.env);
	await repositoryOf(project.folder);
	new TaskFiles(project).setUp = command.trim();
	note(command.trim() ? 'That command will run in each new task of this project.' : 'New tasks will have no setup.');
}

export async function runTask(wanted: readonly WantedAgent[], text: string, notify?: string): Promise<number> {
	if (wanted.some(({folder}) => folder !== '.')) {
		throw new Failure(
			'invalid',
			'A task gets a folder of its own. Name only the agent, and run this in the repository.',
		);
	}

	const env = withoutSecrets(process.env, {noContext: true});
	const project = new Project(realFolder('.'), env);
	const agents = await agentsFor(project, wanted, env);
	const tasks = await planTasks(project, agents, text);
	// Joining comes first, so that no worktree is left behind by a process that cannot start.
	const joined = await join(project, {agents, env, notify, isConsole: false});
	try {
		await Promise.all(tasks.map(task => makeTask(project, task)));
		const specs = tasks.map(task => ({command: task.command, mode: task.mode, folder: workFolderOf(task)}));
		const {channel, problems} = await join(project, {agents: specs, env, isConsole: false});
		channel.close();
		if (problems.length > 0) throw new Failure('invalid', problems.join('\n'));
		const connection = track(await dial(settingsOn(joined)));
		await Promise.all(tasks.map(task => leavePrompt(connection, task, text))).finally(() => {
			connection.tracker.stop();
			return closeConnection(connection.nc);
		});
	} finally {
		joined.channel.close();
	}

	const behind = tasks[0] && (await whatStaysBehind(tasks[0]));
	if (behind) note(behind);
	for (const {folder} of tasks) print(`${folder}\n`);
	return 0;
}
