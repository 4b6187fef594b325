import {rootOf} from '../../core/coding-agents/repository.js';
import {safeLine} from '../../core/text/safe.js';
import type {App} from '../state/app.js';
import type {Conversation} from '../state/conversation.js';
import {palette} from '../state/overlay.js';
import type {ProjectState} from '../state/project.js';
import type {Chosen} from '../tasks/chosen.js';
import {type Action, type Context, on} from './action.js';

const starting = () => import('../tasks/starting.js');
const merging = () => import('../tasks/merging.js');
const takingBack = () => import('../tasks/taking-back.js');

function chosenIn(app: App): Chosen | undefined {
	const {project} = app;
	const {conversation} = app.focus;
	const task = conversation && project?.tasks.all.get(conversation.address);
	return task && project && {app, project, task, conversation};
}

/** The task is chosen before its code has loaded, since the person may go to another meanwhile. */
const withTask =
	(run: (chosen: Chosen, context: Context, argument: string) => Promise<void>): Action['run'] =>
	(context, argument) =>
		run(chosenIn(context.app) as Chosen, context, argument);

const needsRun = ({app}: Context): string | false => !app.project && 'Tasks exist only under agent-console run.';

function needsTask({app}: Context): string | false {
	const chosen = chosenIn(app);
	if (!chosen) return 'This is for a task. /task starts one, under run.';
	const work = chosen.project.tasks.workOn(chosen.conversation.address);
	return work !== undefined && `The task is still ${work}.`;
}

function needsTaskAtRest(context: Context): string | false {
	const chosen = chosenIn(context.app);
	const isAtWork = chosen?.project.isAtWorkIn(chosen.conversation) === true;
	return needsTask(context) || (isAtWork && 'Its agent is at work. Wait for it, or stop it with Ctrl+C.');
}

const isOnTask = ({app}: Context): boolean => chosenIn(app) !== undefined;

/** Whether no page is open, or only a diff that is not yet a merge's. */
const isClearOfOtherPages = ({app: {focus}}: Context): boolean =>
	!focus.page || (focus.page.diff !== undefined && !focus.page.diff.options.offer);

/** Asks before a prompt goes to an agent that shares its folder with another at work. True if it has asked. */
export function offerTask(app: App): boolean {
	const {project, focus, notices} = app;
	const {conversation} = focus;
	if (!project || !conversation || conversation.isBusy || project.sharesFolder) return false;
	const folder = project.sessionOf(conversation.address)?.folder;
	const other = project.sessions.find(
		each => each.folder === folder && app.fleet.find(each.address)?.conversation?.isBusy,
	);
	if (!other || folder !== project.folder || !rootOf(folder)) return false;
	const makeTask = (): void => {
		const outgoing = conversation.draft.take();
		starting()
			.then(({startTasks}) => startTasks(app, project, [], outgoing))
			.catch(error => {
				conversation.draft.restore(outgoing);
				notices.fail(error);
			});
	};

	const sendHere = (): void => {
		project.sharesFolder = true;
		conversation.send();
	};

	const choices = [
		{label: 'Make it a task', detail: 'in a worktree of its own, from the last commit', pick: makeTask},
		{label: 'Send it here', detail: "they may overwrite each other's changes", pick: sendHere},
	];
	focus.overlay = {type: 'picker', title: `${safeLine(other.name)} is working in this folder.`, choices, index: 0};
	return true;
}

async function startFromPalette({app}: Context, argument: string): Promise<void> {
	const {acts, focus} = app;
	const {thread} = focus;
	const project = app.project as ProjectState;
	const {parseTask, startTasks} = await starting();
	try {
		const {names, text} = parseTask(argument, project.sessions);
		await startTasks(app, project, names, {text, files: []});
	} catch (error) {
		if (app.acts === acts) focus.overlay = palette('/', `task ${argument}`);
		else thread?.draft.restore({text: argument});
		throw error;
	}
}

export const taskActions: Action[] = [
	{
		description: 'start a task, in a worktree of its own',
		command: 'task',
		argument: '<[agent,…] prompt>',
		unavailable: needsRun,
		run: startFromPalette,
	},
	{
		description: 'under run, write the prompt of a new task',
		bindings: [on('fleet', 'n')],
		hint: 'new task',
		applies: ({app}) => app.project !== undefined,
		run({app}) {
			app.focus.overlay = palette(':', 'task ');
		},
	},
	{
		description: 'under run, go to the list of agents and tasks, on an empty draft',
		bindings: [on('composer', 'left')],
		command: 'tasks',
		hint: 'tasks',
		applies: ({app: {project, focus}}) => project !== undefined && focus.draft?.isEmpty === true && !focus.review,
		isHinted: ({app}) => Boolean(app.project?.tasks.all.size),
		unavailable: needsRun,
		run: ({app}) => app.focus.toList('fleet'),
	},
	{
		description: 'review what the agent has changed, and comment on it',
		bindings: [on('fleet', 'v')],
		command: 'diff',
		argument: '[turn]',
		hint: 'diff',
		unavailable: context =>
			isOnTask(context) ? needsTask(context) : !context.app.isWithOwn && 'This is for the agents of run.',
		async run({app}, argument) {
			const conversation = app.focus.conversation as Conversation;
			await (await import('../tasks/showing.js')).showChanges(app, conversation, argument);
		},
	},
	{
		description: 'review a task, and add it to its base branch as one commit',
		bindings: [on(['fleet', 'page'], 'm')],
		command: 'merge',
		argument: '[message]',
		hint: 'merge',
		applies: context => isOnTask(context) && isClearOfOtherPages(context),
		unavailable: needsTaskAtRest,
		run: withTask(async (chosen, {shell}, message) => (await merging()).startMerge(chosen, shell, message)),
	},
	{
		description: "put a task's files back as they were before the last turn",
		command: 'undo',
		unavailable: needsTaskAtRest,
		run: withTask(async chosen => (await takingBack()).undo(chosen)),
	},
	{
		description: 'end a task, and remove its worktree',
		bindings: [on('fleet', 'x')],
		command: 'discard',
		hint: 'discard',
		applies: isOnTask,
		unavailable: needsTask,
		run: withTask(async chosen => (await takingBack()).discard(chosen)),
	},
];
