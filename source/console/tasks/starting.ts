import {setImmediate} from 'node:timers/promises';
import {commandOf} from '../../core/background/commands.js';
import type {Outgoing} from '../../core/calls/source.js';
import {agentNames} from '../../core/coding-agents/agents/known.js';
import {makeTask, planTasks, whatStaysBehind} from '../../core/tasks/starting.js';
import {addressOf} from '../../core/tasks/task.js';
import {Failure} from '../../library/protocol/failure.js';
import type {App} from '../state/app.js';
import type {ProjectState} from '../state/project.js';

/** Splits `claude,codex make it fast`. A first word that names no agent belongs to the prompt. */
export function parseTask(argument: string, running: readonly {name: string}[]): {names: string[]; text: string} {
	const known = [...new Set([...agentNames, ...running.map(({name}) => name)])];
	const [, first = '', rest = ''] = /^(\S+)\s*(.*)$/s.exec(argument) ?? [];
	const names = first.split(',');
	if (!names.some(name => known.includes(name))) return {names: [], text: argument};
	if (rest !== '' && names.every(name => known.includes(name))) return {names, text: rest};
	throw new Failure('invalid', `Name agents from ${known.join(', ')}, with commas and no spaces, and then the prompt.`);
}

/** Starts a task for each agent that is named, or else for the one in view. Rejects if it could start none. */
export async function startTasks(app: App, project: ProjectState, names: string[], outgoing: Outgoing): Promise<void> {
	const {focus, notices} = app;
	const {thread, conversation: origin} = focus;
	const inView = origin && project.sessionOf(origin.address)?.name;
	const agents = (names.length > 0 ? names : [inView]).map(name => commandOf(name, project.sessions));
	const {acts} = app;
	const tasks = await planTasks(project.attachment.project, agents, outgoing.text);
	const made = tasks.map(task => project.tasks.add(task, makeTask(project.attachment.project, task)));
	const conversations = tasks.map(task => app.fleet.conversationAt(addressOf(task)));
	for (const conversation of conversations) conversation.submit(outgoing);
	if (app.acts === acts && conversations[0]) focus.open(conversations[0]);
	const behind = tasks[0] && whatStaysBehind(tasks[0]).then(text => text && notices.say(text), notices.fail);

	const results = await Promise.allSettled([...made, behind]);
	// A prompt that waited for a task that failed returns to its draft meanwhile.
	await setImmediate();
	for (const conversation of conversations.filter((_, at) => results[at]?.status === 'rejected')) {
		thread?.draft.restore(conversation.draft.take());
		conversation.draft.save();
		if (thread && focus.thread === conversation) focus.open(thread);
		app.fleet.remove(app.fleet.row(conversation.address));
	}
}
